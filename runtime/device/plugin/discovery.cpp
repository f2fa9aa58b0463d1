#include "device/plugin/discovery.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "base/folder.hpp"
#include "base/host.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <utility>

namespace keel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = "keel-";
constexpr std::string_view suffix = ".so";

Result<std::vector<std::string>> search_path() {
    const std::string list = read_variable("KEEL_PLUGIN_PATH").value_or("");
    std::vector<std::string> folders;
    for (std::size_t start = 0; start < list.size();) {
        const std::size_t end = std::min(list.find(':', start), list.size());
        std::string folder = list.substr(start, end - start);
        start = end + 1;
        if (folder.empty()) continue;
        if (!folder.starts_with('/')) {
            return Status(
                StatusCode::InvalidArgument,
                fmt::format(R"(KEEL_PLUGIN_PATH="{}" has the relative folder "{}")", list, folder),
                "Plugins are never loaded from the working directory, so write it in full.");
        }
        folders.push_back(std::move(folder));
    }
    folders.push_back(plugin_folder());
    return folders;
}

// As on PATH, a folder that is missing or cannot be read holds nothing.
void add_new_names(const std::string& folder, std::vector<PluginFile>& plugins) {
    std::error_code error;
    const bool beside_library = fs::equivalent(folder, plugin_folder(), error);
    for (const std::string& file : names_in_folder(folder)) {
        if (!file.starts_with(prefix) || !file.ends_with(suffix)) continue;
        std::string name = file.substr(prefix.size(), file.size() - prefix.size() - suffix.size());
        if (std::ranges::find(plugins, name, &PluginFile::name) == plugins.end()) {
            plugins.push_back({std::move(name), in_folder(folder, file), beside_library});
        }
    }
}

}  // namespace

std::string plugin_folder() {
    return host::library_folder() + "/keel";
}

Result<std::vector<PluginFile>> find_plugins() {
    const Result<std::vector<std::string>> folders = search_path();
    KEEL_TRY(folders);
    std::vector<PluginFile> plugins;
    for (const std::string& folder : *folders) add_new_names(folder, plugins);
    std::ranges::sort(plugins, {}, &PluginFile::name);
    return plugins;
}

}  // namespace keel
