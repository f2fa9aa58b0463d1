#include "backends/opencl/registrations.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "base/folder.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <utility>

namespace keel::opencl {
namespace {

namespace fs = std::filesystem;

bool is_icd_file(std::string_view name) noexcept {
    return name.ends_with(".icd");
}

bool has_folder(std::string_view name) noexcept {
    return name.find('/') != std::string_view::npos;
}

// The application may change its working directory between listing a driver and opening it.
std::string anchored(const fs::path& path) {
    std::error_code error;
    const fs::path whole = fs::absolute(path, error);
    return error ? path : whole;
}

// A bare name is left for dlopen to search for.
std::string library_entry(const std::string& name) {
    return has_folder(name) ? anchored(name) : name;
}

std::vector<std::string> icd_files_in(const fs::path& folder) {
    std::vector<std::string> files;
    for (const std::string& name : names_in_folder(folder)) {
        std::error_code ignored;
        if (is_icd_file(name) && fs::is_regular_file(in_folder(folder, name), ignored)) {
            files.push_back(anchored(in_folder(folder, name)));
        }
    }
    return files;
}

std::vector<std::string> drivers_named_by(const std::string& vendors, const fs::path& folder) {
    std::error_code ignored;
    if (fs::is_directory(vendors, ignored)) return icd_files_in(vendors);
    if (is_icd_file(vendors) && !has_folder(vendors) &&
        fs::exists(in_folder(folder, vendors), ignored)) {
        return {anchored(in_folder(folder, vendors))};
    }
    if (!is_icd_file(vendors) && !has_folder(vendors)) return {vendors};
    if (fs::exists(vendors, ignored)) return {anchored(vendors)};
    return {};
}

// The same for two drivers that load the same file, as far as can be told without loading it.
std::string identity_of(const std::string& driver) {
    const Result<std::string> library = library_of(driver);
    if (!library) return driver;
    if (!has_folder(*library)) return *library;
    std::error_code error;
    const fs::path file = fs::canonical(*library, error);
    return error ? *library : file.native();
}

}  // namespace

Result<std::vector<std::string>> registered_drivers() {
    const std::string folder = read_variable("OPENCL_VENDOR_PATH").value_or("/etc/OpenCL/vendors");
    const std::optional<std::string> vendors = read_variable("OCL_ICD_VENDORS");
    std::vector<std::string> found =
        vendors ? drivers_named_by(*vendors, folder) : icd_files_in(folder);

    std::istringstream libraries(read_variable("OCL_ICD_FILENAMES").value_or(""));
    for (std::string name; std::getline(libraries, name, ':');) {
        if (!name.empty()) found.push_back(library_entry(name));
    }
    if (found.empty()) {
        return Status(StatusCode::Unavailable,
                      vendors ? fmt::format("OCL_ICD_VENDORS=\"{}\" names no driver", *vendors)
                              : "no driver is registered in " + folder,
                      vendors
                          ? "Unset it, or set it to an .icd file, a folder of them or a library."
                          : "Install the OpenCL driver for your GPU.");
    }

    std::ranges::sort(found, {}, [](const std::string& driver) {
        return std::pair(fs::path(driver).filename().native(), driver);
    });
    std::vector<std::string> drivers;
    std::set<std::string> seen;
    for (std::string& driver : found) {
        if (seen.insert(identity_of(driver)).second) drivers.push_back(std::move(driver));
    }
    return drivers;
}

Result<std::string> library_of(const std::string& driver) {
    if (!is_icd_file(driver)) return driver;
    std::ifstream file(driver);
    if (!file) {
        return Status(
            StatusCode::IoError,
            fmt::format("{} cannot be read: {}", driver, std::generic_category().message(errno)),
            "Check that the file is there, and that every user may read it.");
    }
    std::string line;
    std::getline(file, line);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.empty()) {
        return Status(StatusCode::InvalidData, driver + " names no library on its first line",
                      "Reinstall that driver, or remove the file.");
    }
    return line;
}

}  // namespace keel::opencl
