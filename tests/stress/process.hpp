#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

// What the kernel says that this process holds.

namespace keel::testing {

inline std::int64_t entries_of(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

inline std::int64_t open_descriptors() {
    return entries_of("/proc/self/fd");
}

inline std::int64_t running_threads() {
    return entries_of("/proc/self/task");
}

/// A figure of /proc/self/status, such as "VmRSS:".
inline std::int64_t status_bytes(const std::string& name) {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != name;) {
    }
    std::int64_t kibibytes = -1;
    status >> kibibytes;
    return kibibytes * 1024;
}

}  // namespace keel::testing
