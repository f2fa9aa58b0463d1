#include "io/npy/npy.hpp"

#include "base/failure.hpp"
#include "io/npy/header.hpp"

#include <span>

namespace keel::io {
namespace {

constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

std::string read_text(Source& source, std::size_t size) {
    std::string text(size, '\0');
    text.resize(source.read(std::as_writable_bytes(std::span(text))));
    return text;
}

std::string read_header_part(Source& source, std::size_t size) {
    std::string text = read_text(source, size);
    if (text.size() < size) fail(StatusCode::InvalidData, "it is truncated within its header");
    return text;
}

}  // namespace

StoredArray read_npy_start(Source& source) {
    const std::string start = read_text(source, npy_magic.size());
    if (start.empty()) fail(StatusCode::InvalidData, "it is empty");
    if (!npy_magic.starts_with(start)) fail(StatusCode::InvalidData, "it is not a .npy file");

    const std::string version = read_header_part(source, 2);
    const auto byte = [](char c) { return std::size_t{static_cast<unsigned char>(c)}; };
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        fail(StatusCode::Unsupported, "it has format version {}.{}, and Keel reads 1.0 to 3.0",
             byte(version[0]), byte(version[1]));
    }
    const std::string length = read_header_part(source, version[0] == 1 ? 2 : 4);
    std::size_t size = 0;
    for (std::size_t i = 0; i < length.size(); ++i) size |= byte(length[i]) << (8 * i);
    if (size > max_header_bytes) {
        fail(StatusCode::InvalidData, "its header claims {}, and the limit is {}",
             format_bytes(size), format_bytes(max_header_bytes));
    }
    return parse_npy_header(read_header_part(source, size));
}

std::string npy_start(DType dtype, const Shape& shape) {
    std::string text = format_npy_header(dtype, shape);
    const std::size_t unpadded = npy_magic.size() + 4 + text.size() + 1;
    text.append((64 - (unpadded % 64)) % 64, ' ');
    text += '\n';
    return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size() & 0xFF) +
           static_cast<char>(text.size() >> 8) + text;
}

}  // namespace keel::io
