#include "base/folder.hpp"

#include <dirent.h>

#include <memory>
#include <string_view>

namespace keel {

std::vector<std::string> names_in_folder(const std::string& folder) {
    const auto close_listing = [](DIR* open) { closedir(open); };
    const std::unique_ptr<DIR, decltype(close_listing)> listing(opendir(folder.c_str()));
    std::vector<std::string> names;
    if (!listing) return names;
    while (const dirent* entry = readdir(listing.get())) {
        const std::string_view name = entry->d_name;
        if (name != "." && name != "..") names.emplace_back(name);
    }
    return names;
}

}  // namespace keel
