#include "device/disk_cache.hpp"

#include "session/surroundings.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace keel {
namespace {

namespace fs = std::filesystem;
using testing::ScopedVariable;

struct Folder {
    std::vector<fs::path> files() const {
        return {fs::directory_iterator(path), fs::directory_iterator()};
    }

    std::uintmax_t bytes() const {
        std::uintmax_t total = 0;
        for (const fs::path& file : files()) total += fs::file_size(file);
        return total;
    }

    /// So that no test depends on the resolution of the file system's clock.
    void let_an_hour_pass() const {
        for (const fs::path& file : files()) {
            fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
        }
    }

    testing::TemporaryFolder temporary;
    std::string path = temporary.path();
};

std::string read_file(const fs::path& path) {
    std::string bytes(fs::file_size(path), '\0');
    std::ifstream(path).read(bytes.data(), std::ssize(bytes));
    return bytes;
}

TEST_CASE("the disk cache gives a value back under its own key alone, in a private folder") {
    const Folder folder;
    const std::string inner = folder.path + "/made/on/demand";
    const std::string binary("a\0b\xff", 4);
    CHECK_FALSE(DiskCache(inner).load("key"));
    CHECK(folder.files().empty());

    DiskCache(inner).store("key", "old");
    DiskCache(inner).store("key", binary);
    CHECK(DiskCache(inner).load("key") == binary);
    CHECK_FALSE(DiskCache(inner).load("ke"));
    CHECK(fs::status(inner).permissions() == fs::perms::owner_all);
}

TEST_CASE("a cache entry with any byte changed, missing or added is not loaded") {
    const Folder folder;
    DiskCache cache(folder.path);
    cache.store("key", "value");
    const fs::path entry = folder.files().at(0);
    const std::string whole = read_file(entry);
    const auto loads = [&](const std::string& bytes) {
        std::ofstream(entry) << bytes;
        return cache.load("key").has_value();
    };
    for (std::size_t i = 0; i < whole.size(); ++i) {
        CAPTURE(i);
        std::string changed = whole;
        changed[i] ^= 1;
        CHECK_FALSE(loads(changed));
        CHECK_FALSE(loads(whole.substr(0, i)));
    }
    CHECK_FALSE(loads(whole + '\0'));
    CHECK(loads(whole));
}

TEST_CASE("what lies in a cache entry's place is not loaded unless it is that entry, and private") {
    const Folder folder;
    DiskCache cache(folder.path);
    cache.store("key", "value");
    const fs::path entry = folder.files().at(0);

    SECTION("the entry of a longer key, as when two hashes collide") {
        REQUIRE(fs::remove(entry));
        cache.store("keyv", "alue");
        fs::rename(folder.files().at(0), entry);
    }
    SECTION("a file that others may write") {
        REQUIRE(chmod(entry.c_str(), S_IRUSR | S_IWUSR | S_IWOTH) == 0);
    }
    SECTION("a pipe") {
        fs::remove(entry);
        REQUIRE(mkfifo(entry.c_str(), S_IRWXU) == 0);
    }
    CHECK_FALSE(cache.load("key"));
    cache.store("key", "value");
    CHECK(cache.load("key") == "value");
}

TEST_CASE("the disk cache stays within its bound, and drops what was used longest ago") {
    constexpr std::uint64_t bound = 16'000;
    const Folder folder;
    const std::string value(900, 'x');
    std::ofstream(folder.path + "/notes.txt").flush();
    std::ofstream(folder.path + "/0123456789abcdef.kernel.draft0") << value;

    // One process that stores many entries, or many that store one each.
    const bool one_process = GENERATE(true, false);
    DiskCache cache(folder.path, bound);
    for (int i = 0; i < 50; ++i) {
        folder.let_an_hour_pass();
        DiskCache another(folder.path, bound);
        (one_process ? cache : another).store(std::to_string(i), value);
        REQUIRE(cache.load("0") == value);
        REQUIRE(folder.bytes() <= bound);
    }
    CHECK_FALSE(cache.load("1"));
    for (int i = 40; i < 50; ++i) CHECK(cache.load(std::to_string(i)) == value);
    CHECK(fs::exists(folder.path + "/notes.txt"));
    CHECK_FALSE(fs::exists(folder.path + "/0123456789abcdef.kernel.draft0"));

    cache.store("large", std::string(bound / 2, 'x'));
    CHECK_FALSE(cache.load("large"));
    CHECK(cache.load("49") == value);
}

TEST_CASE("a reader of the disk cache always finds a whole entry while others replace it") {
    const Folder folder;
    const std::vector<std::string> values{std::string(30'000, 'a'), std::string(50'000, 'b')};
    DiskCache(folder.path).store("key", values[0]);

    std::atomic<int> writing = 2;
    const auto write = [&](const std::string& value) {
        DiskCache cache(folder.path);
        for (int i = 0; i < 100; ++i) cache.store("key", value);
        --writing;
    };
    std::thread first(write, values[0]);
    std::thread second(write, values[1]);
    int misses = 0;
    while (writing > 0) {
        const std::optional<std::string> found = DiskCache(folder.path).load("key");
        misses += found == values[0] || found == values[1] ? 0 : 1;
    }
    first.join();
    second.join();
    CHECK(misses == 0);
    CHECK(folder.files().size() == 1);
}

TEST_CASE("a disk cache that cannot be written gives up") {
    const Folder folder;
    SECTION("its folder cannot be made") {
        std::ofstream(folder.path + "/file").flush();
        DiskCache cache(folder.path + "/file/kernels");
        CHECK(cache.is_writable());
        cache.store("key", "value");
        CHECK_FALSE(cache.is_writable());
    }
    SECTION("the process may not write so large a file") {
        DiskCache cache(folder.path);
        rlimit old{};
        REQUIRE(getrlimit(RLIMIT_FSIZE, &old) == 0);
        const rlimit low{1 << 20, old.rlim_max};
        REQUIRE(setrlimit(RLIMIT_FSIZE, &low) == 0);
        cache.store("key", std::string(2 << 20, 'x'));
        setrlimit(RLIMIT_FSIZE, &old);
        CHECK_FALSE(cache.is_writable());
        CHECK(folder.files().empty());
    }
    SECTION("it has no folder") {
        CHECK_FALSE(DiskCache("").is_writable());
    }
}

TEST_CASE("the disk cache is under KEEL_CACHE_DIR, else XDG_CACHE_HOME, else HOME") {
    const auto folder_for = [](const char* own, const char* caches, const char* home) {
        const ScopedVariable first("KEEL_CACHE_DIR", own);
        const ScopedVariable second("XDG_CACHE_HOME", caches);
        const ScopedVariable third("HOME", home);
        return DiskCache::default_folder();
    };
    CHECK(folder_for("/own", "/caches", "/home") == "/own/kernels");
    CHECK(folder_for("own", nullptr, nullptr) == (fs::current_path() / "own/kernels").native());
    CHECK(folder_for("", "/caches", "/home") == "/caches/keel/kernels");
    CHECK(folder_for(nullptr, "relative", "/home") == "/home/.cache/keel/kernels");
    CHECK(folder_for(nullptr, nullptr, "") == "");
    CHECK(folder_for(nullptr, nullptr, nullptr) == "");
}

}  // namespace
}  // namespace keel
