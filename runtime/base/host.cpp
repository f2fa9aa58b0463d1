#include "base/host.hpp"

#include "base/folder.hpp"
#include "base/shape_rules.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace keel::host {
namespace {

namespace fs = std::filesystem;

// The whole CPUs that one control group allows, in the files of version 2 or of version 1.
std::int64_t quota_of(const std::string& group) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(in_folder(group, "cpu.max")) >> quota >> period)) {
        std::ifstream(in_folder(group, "cpu.cfs_quota_us")) >> quota;
        std::ifstream(in_folder(group, "cpu.cfs_period_us")) >> period;
    }
    return quota > 0 && period > 0 ? divide_rounding_up(quota, period) : INT_MAX;
}

std::int64_t container_quota(const std::string& system) {
    std::int64_t quota = INT_MAX;
    std::ifstream groups(in_folder(system, "proc/self/cgroup"));
    for (std::string line; std::getline(groups, line);) {
        // Each line is "number:controllers:path", and version 2 names no controller.
        const std::size_t first = line.find(':') + 1;
        const std::size_t second = line.find(':', first);
        const std::string controllers = line.substr(first, second - first);
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
            continue;
        }
        const std::string root = in_folder(system, "sys/fs/cgroup/" + controllers);
        fs::path group = fs::path(line.substr(second + 1)).relative_path();
        for (; !group.empty(); group = group.parent_path()) {
            quota = std::min(quota, quota_of(in_folder(root, group)));
        }
        quota = std::min(quota, quota_of(root));
    }
    return quota;
}

}  // namespace

std::string processor_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line) && !line.empty();) {
        const std::size_t separator = line.find(": ");
        if (line.starts_with("model name") && separator != std::string::npos) {
            return line.substr(separator + 2);
        }
    }
    return "CPU";
}

std::uint64_t memory_bytes() noexcept {
    return static_cast<std::uint64_t>(std::max(0L, sysconf(_SC_PHYS_PAGES)) * getpagesize());
}

int available_threads(const std::string& root) {
    cpu_set_t mask;
    const std::int64_t cores = sched_getaffinity(0, sizeof(mask), &mask) == 0
                                   ? CPU_COUNT(&mask)
                                   : sysconf(_SC_NPROCESSORS_ONLN);
    return static_cast<int>(std::max<std::int64_t>(1, std::min(cores, container_quota(root))));
}

std::string library_folder() {
    static const char anchor = 0;
    Dl_info info;
    void* object = nullptr;
    if (dladdr1(&anchor, &info, &object, RTLD_DL_LINKMAP) != 0 &&
        *static_cast<const link_map*>(object)->l_name != '\0') {
        // Unlike the file name, the origin stays right after the working directory has changed.
        std::array<char, PATH_MAX> origin{};
        if (dlinfo(object, RTLD_DI_ORIGIN, origin.data()) == 0) return origin.data();
    }
    // Keel's objects were linked into the program itself.
    std::error_code error;
    return fs::read_symlink("/proc/self/exe", error).parent_path();
}

}  // namespace keel::host
