#pragma once

#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

#include <keel/keel.hpp>

#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <utility>

// Files for the tests of binary formats, made byte by byte.

namespace keel::files {

namespace fs = std::filesystem;

using Names = std::vector<std::string>;

inline constexpr std::array all_dtypes{bool_,   int8,    int16,    int32,     int64,
                                       uint8,   uint16,  uint32,   uint64,    float16,
                                       float32, float64, bfloat16, complex64, complex128};

/// A temporary folder. Its functions take the name of a file in it, and have a default one.
class Folder {
public:
    explicit Folder(std::string usual = "a.npy") : usual_(std::move(usual)) {}

    std::string file() const { return file(usual_); }
    std::string file(const std::string& name) const { return folder_.path() / name; }

    std::string holding(const std::string& bytes) const { return holding(bytes, usual_); }
    std::string holding(const std::string& bytes, const std::string& name) const {
        fs::remove(file(name));
        std::ofstream(file(name), std::ios::binary) << bytes;
        return file(name);
    }

    std::set<std::string> entries() const {
        std::set<std::string> names;
        for (const auto& entry : fs::directory_iterator(folder_.path()))
            names.insert(entry.path().filename());
        return names;
    }

private:
    testing::TemporaryFolder folder_;
    std::string usual_;
};

/// While it lives, a write beyond this size fails, as on a full disk.
class SizeLimit {
public:
    explicit SizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &usual_);
        const rlimit small{bytes, usual_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &small);
    }
    SizeLimit(const SizeLimit&) = delete;
    SizeLimit& operator=(const SizeLimit&) = delete;
    ~SizeLimit() {
        setrlimit(RLIMIT_FSIZE, &usual_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit usual_{};
};

/// What `work` throws.
template <typename Work>
Status failure_of(const Work& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.status();
    }
    return {};
}

inline std::string contents(const std::string& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

inline std::string little_endian(std::uint64_t value, int bytes) {
    std::string text;
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
    return text;
}

inline std::string npy(const std::string& header, const std::string& data, char version = 1) {
    return std::string("\x93NUMPY") + version + '\0' +
           little_endian(header.size(), version == 1 ? 2 : 4) + header + data;
}

inline std::string header(const std::string& descr, const std::string& shape,
                          const char* fortran = "False") {
    return "{'descr': '" + descr + "', 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

inline std::string safetensors(const std::string& json, const std::string& data = "") {
    return little_endian(json.size(), 8) + json + data;
}

inline Array sample(DType dtype, const Shape& shape) {
    return astype(floor(random::uniform(1, shape) * 100), dtype);
}

inline bool same(const Array& a, const Array& b) {
    return a.dtype() == b.dtype() && a.shape() == b.shape() && all(a == b).item<bool>();
}

/// Arrays of each dtype but one, in shapes with no axes, no elements, and many pieces of data.
inline NamedArrays samples_without(DType lacking) {
    NamedArrays arrays;
    for (const DType dtype : all_dtypes) {
        if (dtype == lacking) continue;
        for (const Shape& shape : {Shape{}, Shape{0, 3}, Shape{7}, Shape{3, 2, 12'007}}) {
            arrays.emplace_back(std::string(to_string(dtype)) + "/é " + to_string(shape),
                                sample(dtype, shape));
        }
    }
    return arrays;
}

inline void check_holds(const Archive& archive, const NamedArrays& arrays) {
    Names names;
    for (const auto& [name, array] : arrays) {
        names.push_back(name);
        INFO(name);
        CHECK(archive.dtype(name) == array.dtype());
        CHECK(archive.shape(name) == array.shape());
        CHECK(same(archive.load(name), array));
    }
    CHECK(archive.names() == names);
}

}  // namespace keel::files
