#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/visit_dtype.hpp"
#include "dispatch/transfer.hpp"
#include "io/file.hpp"
#include "io/npy_header.hpp"

#include <keel/io.hpp>
#include <keel/manipulation.hpp>

#include <algorithm>
#include <string_view>
#include <vector>

namespace keel {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
// Data passes through a buffer of this size, which stays in the cache and saves a second copy.
constexpr std::size_t piece_bytes = std::size_t{256} << 10;

std::string read_text(io::InputFile& file, std::size_t size) {
    std::string text(size, '\0');
    text.resize(file.read(std::as_writable_bytes(std::span(text))));
    return text;
}

std::string read_header_part(io::InputFile& file, std::size_t size) {
    std::string text = read_text(file, size);
    if (text.size() < size) fail(StatusCode::InvalidData, "it is truncated within its header");
    return text;
}

io::NpyHeader read_header(io::InputFile& file) {
    const std::string start = read_text(file, magic.size());
    if (start.empty()) fail(StatusCode::InvalidData, "it is empty");
    if (start.starts_with("PK")) {
        fail(StatusCode::InvalidData, "it is a zip archive, such as a .npz, not a .npy file");
    }
    if (!magic.starts_with(start)) fail(StatusCode::InvalidData, "it is not a .npy file");

    const std::string version = read_header_part(file, 2);
    const auto byte = [](char c) { return std::size_t{static_cast<unsigned char>(c)}; };
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        fail(StatusCode::Unsupported, "it has format version {}.{}, and Keel reads 1.0 to 3.0",
             byte(version[0]), byte(version[1]));
    }
    const std::string length = read_header_part(file, version[0] == 1 ? 2 : 4);
    std::size_t size = 0;
    for (std::size_t i = 0; i < length.size(); ++i) size |= byte(length[i]) << (8 * i);
    if (size > max_header_bytes) {
        fail(StatusCode::InvalidData, "its header claims {}, and the limit is {}",
             format_bytes(size), format_bytes(max_header_bytes));
    }
    return io::parse_npy_header(read_header_part(file, size));
}

void swap_bytes(std::span<std::byte> elements, DType dtype) noexcept {
    visit_dtype(unsigned_dtype(real_dtype(dtype)), [&]<typename T>() {
        for (auto element = elements.begin(); element != elements.end(); element += sizeof(T)) {
            std::reverse(element, element + sizeof(T));
        }
    });
}

Array read_array(const std::string& path, const std::shared_ptr<graph::Engine>& engine) {
    io::InputFile file(path);
    const io::NpyHeader header = read_header(file);
    const auto bytes =
        static_cast<std::size_t>(element_count(header.shape) * width_of(header.dtype));
    const auto truncated = [&](std::uint64_t found) {
        fail(StatusCode::InvalidData,
             "it is truncated: shape {} of {} needs {} bytes, and {} are there", header.shape,
             header.dtype, bytes, found);
    };
    if (const std::uint64_t left = file.remaining().value_or(bytes); left < bytes) truncated(left);

    Shape stored = header.shape;
    if (header.fortran_order) std::ranges::reverse(stored);
    NodeRef data = graph::allocate_data(engine, header.dtype, stored);
    std::vector<std::byte> buffer(std::min(bytes, piece_bytes));
    for (std::size_t done = 0; done < bytes; done += piece_bytes) {
        const std::span piece = std::span(buffer).first(std::min(piece_bytes, bytes - done));
        if (const std::size_t count = file.read(piece); count < piece.size())
            truncated(done + count);
        if (header.swapped) swap_bytes(piece, header.dtype);
        graph::write_data(*data, done, piece);
    }
    const Array array = to_array(std::move(data));
    return header.fortran_order ? transpose(array) : array;
}

// Version 1.0, padded so that the data starts at a multiple of 64 bytes.
std::string file_header(const Node& node) {
    std::string text = io::format_npy_header(node.dtype(), node.shape());
    const std::size_t unpadded = magic.size() + 4 + text.size() + 1;
    text.append((64 - (unpadded % 64)) % 64, ' ');
    text += '\n';
    return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() & 0xFF) +
           static_cast<char>(text.size() >> 8) + text;
}

void write_array(const std::string& path, Node& node) {
    const std::string header = file_header(node);
    const graph::Reader reader(node);
    io::OutputFile file(path);
    file.write(std::as_bytes(std::span(header)));
    std::vector<std::byte> buffer(std::min(node.bytes(), piece_bytes));
    for (std::size_t done = 0; done < node.bytes(); done += piece_bytes) {
        const std::span piece = std::span(buffer).first(std::min(piece_bytes, node.bytes() - done));
        reader.read(done, piece);
        file.write(piece);
    }
    file.commit();
}

template <typename Work>
auto naming_the_file(std::string_view function, const std::string& path, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(in_context(fmt::format("{}: \"{}\"", function, path), error.status()));
    }
}

}  // namespace

Array load(const std::string& path, OptionalSession session) {
    const std::shared_ptr<graph::Engine> engine = engine_of(session);
    return naming_the_file("load", path, [&] { return read_array(path, engine); });
}

void save(const std::string& path, const Array& array) {
    Node& node = node_of("save", array);
    naming_the_file("save", path, [&] { write_array(path, node); });
}

}  // namespace keel
