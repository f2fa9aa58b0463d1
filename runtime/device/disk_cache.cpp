#include "device/disk_cache.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "base/folder.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

namespace keel {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view entry_suffix = ".kernel";

/// An entry is this, its key and its value. The whole key is there so that two keys with one hash
/// cannot be taken for each other.
struct Header {
    std::array<char, 8> format{'k', 'e', 'e', 'l', 'k', 'r', 'n', '1'};
    std::uint64_t key_bytes = 0;
    std::uint64_t value_bytes = 0;
    std::uint64_t checksum = 0;

    friend bool operator==(const Header&, const Header&) = default;
};

// FNV-1a.
std::uint64_t hash(std::string_view bytes, std::uint64_t state = 0xcbf29ce484222325) noexcept {
    for (const char byte : bytes)
        state = (state ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return state;
}

Header header_for(std::string_view key, std::string_view value) noexcept {
    return {
        .key_bytes = key.size(), .value_bytes = value.size(), .checksum = hash(value, hash(key))};
}

struct Close {
    void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

File adopt(int descriptor, const char* mode) noexcept {
    File file(descriptor < 0 ? nullptr : fdopen(descriptor, mode));
    if (descriptor >= 0 && !file) close(descriptor);
    return file;
}

Status system_failure() {
    return io_failure(errno);
}

std::optional<std::string> read_entry(const std::string& path, std::string_view key,
                                      std::uint64_t max_bytes) {
    const File file = adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), "r");
    struct stat facts{};
    if (!file || fstat(fileno(file.get()), &facts) != 0) return std::nullopt;
    // An entry is code that this process will run.
    if (facts.st_uid != geteuid() || (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0)
        return std::nullopt;
    const auto size = static_cast<std::uint64_t>(facts.st_size);
    if (size < sizeof(Header) + key.size() || size > max_bytes) return std::nullopt;

    Header header;
    std::string rest(size - sizeof(header), '\0');
    if (std::fread(&header, sizeof(header), 1, file.get()) != 1 ||
        std::fread(rest.data(), 1, rest.size(), file.get()) != rest.size() ||
        !rest.starts_with(key)) {
        return std::nullopt;
    }
    rest.erase(0, key.size());
    if (header != header_for(key, rest)) return std::nullopt;
    futimens(fileno(file.get()), nullptr);  // Its age decides what is removed first.
    return rest;
}

Status make_private_folder(const fs::path& folder) {
    if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST) return {};
    if (errno != ENOENT || folder.parent_path() == folder) return system_failure();
    KEEL_TRY(make_private_folder(folder.parent_path()));
    return mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST ? Status() : system_failure();
}

// A reader sees the old entry or the new one. What a power cut leaves fails its checksum.
Status write_entry(const std::string& path, std::string_view key, std::string_view value) {
    const Header header = header_for(key, value);
    std::string bytes(sizeof(header), '\0');
    std::memcpy(bytes.data(), &header, sizeof(header));
    bytes.append(key).append(value);
    // Writing past this limit would raise a signal that ends the process.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
        return {StatusCode::IoError, "the limit on the size of files is too low"};
    }

    std::string draft = path + ".XXXXXX";
    File file = adopt(mkostemp(draft.data(), O_CLOEXEC), "w");
    if (!file) return system_failure();
    if (std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1 &&
        std::fclose(file.release()) == 0 && std::rename(draft.c_str(), path.c_str()) == 0) {
        return {};
    }
    Status status = system_failure();
    unlink(draft.c_str());
    return status;
}

// Drafts count too, so that those of a process that was killed do not stay for ever.
void shrink(const fs::path& folder, std::uint64_t keep) {
    std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
    std::uint64_t total = 0;
    std::error_code error;
    for (const std::string& name : names_in_folder(folder)) {
        if (name.find(entry_suffix) == std::string::npos) continue;
        const fs::path file = in_folder(folder, name);
        const std::uint64_t size = fs::file_size(file, error);
        if (error) continue;
        entries.emplace_back(fs::last_write_time(file, error), size, file);
        total += size;
    }
    std::ranges::sort(entries);
    for (const auto& [time, size, path] : entries) {
        if (total <= keep) break;
        fs::remove(path, error);
        total -= size;
    }
}

}  // namespace

std::string DiskCache::default_folder() {
    fs::path root;
    if (const std::optional<std::string> own = read_variable("KEEL_CACHE_DIR")) {
        root = *own;
    } else if (const std::optional<std::string> caches = read_variable("XDG_CACHE_HOME");
               caches && caches->starts_with('/')) {
        root = in_folder(*caches, "keel");
    } else if (const std::optional<std::string> home = read_variable("HOME")) {
        root = in_folder(*home, ".cache/keel");
    } else {
        return {};
    }
    std::error_code error;
    return fs::absolute(in_folder(root, "kernels"), error);
}

DiskCache::DiskCache(std::string folder, std::uint64_t max_bytes)
    : folder_(std::move(folder)), max_bytes_(max_bytes), writable_(!folder_.empty()) {}

std::string DiskCache::path_of(std::string_view key) const {
    return fmt::format("{}/{:016x}{}", folder_, hash(key), entry_suffix);
}

std::optional<std::string> DiskCache::load(std::string_view key) const noexcept {
    if (folder_.empty()) return std::nullopt;
    std::optional<std::string> value;
    std::ignore = catching([&] {
        value = read_entry(path_of(key), key, max_bytes_);
        return Status();
    });
    return value;
}

void DiskCache::store(std::string_view key, std::string_view value) noexcept {
    // The folder is measured only once for each eighth of its bound that is written.
    const auto step = static_cast<std::int64_t>(max_bytes_ / 8);
    const auto size = static_cast<std::int64_t>(sizeof(Header) + key.size() + value.size());
    if (!writable_ || size > step) return;

    const Status status = catching([&] {
        KEEL_TRY(make_private_folder(folder_));
        if (room_.fetch_sub(size) < size) {
            shrink(folder_, max_bytes_ - static_cast<std::uint64_t>(step));
            room_ = step - size;
        }
        return write_entry(path_of(key), key, value);
    });
    if (status.ok() || !writable_.exchange(false)) return;
    std::ignore = catching([&] {
        write_log(LogLevel::Info,
                  "compiled kernels cannot be kept in {}: {}. Set KEEL_CACHE_DIR to a folder that "
                  "can be written.",
                  folder_, status.message());
        return Status();
    });
}

}  // namespace keel
