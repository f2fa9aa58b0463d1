#pragma once

#include <keel/keel.hpp>

#include <zlib.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace models {

/// An array of bytes in MNIST's format, which may be gzipped.
inline keel::Array load_idx(const std::string& path) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
    if (!file) throw std::runtime_error("cannot open " + path);
    std::vector<std::uint8_t> bytes;
    std::array<std::uint8_t, 1 << 16> piece{};
    for (int got = 0; (got = gzread(file.get(), piece.data(), piece.size())) != 0;) {
        if (got < 0) throw std::runtime_error(path + " is damaged");
        bytes.insert(bytes.end(), piece.begin(), piece.begin() + got);
    }

    // Two zeros, the type, the rank, and then each size in four bytes, the highest first.
    const std::size_t header = bytes.size() < 4 ? 4 : 4 + (4 * std::size_t{bytes[3]});
    if (bytes.size() < header || bytes[0] != 0 || bytes[1] != 0 || bytes[2] != 8 || bytes[3] == 0) {
        throw std::runtime_error(path + " is not an IDX file of bytes");
    }
    keel::Shape shape;
    double count = 1;
    for (std::size_t at = 4; at < header; at += 4) {
        shape.push_back(0);
        for (std::size_t i = 0; i < 4; ++i) shape.back() = (shape.back() << 8) | bytes[at + i];
        count *= static_cast<double>(shape.back());
    }
    if (count == 0 || count != static_cast<double>(bytes.size() - header)) {
        throw std::runtime_error(path +
                                 " is empty, or has too few or too many bytes for its shape " +
                                 keel::to_string(shape));
    }
    return keel::asarray(keel::HostView{&bytes[header], keel::uint8, shape});
}

}  // namespace models
