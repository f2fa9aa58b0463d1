#pragma once

#include <string>
#include <vector>

// Where memory runs out, GCC 12's directory_iterator ends the process, and so does its `/` after a
// path that ends in a slash. These throw.

namespace keel {

inline std::string in_folder(const std::string& folder, const std::string& name) {
    return folder + (folder.empty() || folder.ends_with('/') ? "" : "/") + name;
}

/// The names in a folder, in no order, or none if it cannot be read.
std::vector<std::string> names_in_folder(const std::string& folder);

}  // namespace keel
