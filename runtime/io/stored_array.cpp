#include "io/stored_array.hpp"

#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "dispatch/transfer.hpp"

#include <keel/manipulation.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

namespace keel::io {
namespace {

template <typename Word, typename Change>
void change_each(std::span<std::byte> bytes, const Change& change) noexcept {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
        Word word{};
        std::memcpy(&word, &bytes[at], sizeof word);
        word = change(word);
        std::memcpy(&bytes[at], &word, sizeof word);
    }
}

void make_native(std::span<std::byte> piece, const StoredArray& stored) noexcept {
    if (stored.dtype == bool_) {
        change_each<std::uint8_t>(piece, [](auto x) { return std::min<std::uint8_t>(x, 1); });
    }
    if (!stored.swapped) return;
    const std::int64_t width = width_of(real_dtype(stored.dtype));
    if (width == 2) change_each<std::uint16_t>(piece, [](auto x) { return __builtin_bswap16(x); });
    if (width == 4) change_each<std::uint32_t>(piece, [](auto x) { return __builtin_bswap32(x); });
    if (width == 8) change_each<std::uint64_t>(piece, [](auto x) { return __builtin_bswap64(x); });
}

}  // namespace

void check_stored_shape(const Shape& shape) {
    try {
        check_shape("its header", shape);
    } catch (const Error& error) {
        throw Error(Status(StatusCode::InvalidData, error.status().message()));
    }
}

std::uint64_t stored_bytes(DType dtype, const Shape& shape) noexcept {
    return static_cast<std::uint64_t>(element_count(shape) * width_of(dtype));
}

Array read_elements(Source& source, const StoredArray& stored, const Session& session) {
    const std::size_t bytes = stored_bytes(stored.dtype, stored.shape);
    const auto truncated = [&](std::uint64_t found) {
        fail(StatusCode::InvalidData,
             "it is truncated: shape {} of {} needs {} bytes, and {} are there", stored.shape,
             stored.dtype, bytes, found);
    };
    if (const std::uint64_t left = source.remaining().value_or(bytes); left < bytes) {
        truncated(left);
    }

    Shape shape = stored.shape;
    if (stored.fortran_order) std::ranges::reverse(shape);
    NodeRef data = graph::allocate_data(engine_of(session), stored.dtype, shape);
    std::byte* const in_place = bytes == 0 ? nullptr : graph::host_address(*data);
    std::vector<std::byte> staging(in_place ? 0 : std::min(bytes, piece_bytes));
    for (std::size_t done = 0; done < bytes; done += piece_bytes) {
        const std::span piece(in_place ? in_place + done : staging.data(),
                              std::min(piece_bytes, bytes - done));
        if (const std::size_t count = source.read(piece); count < piece.size()) {
            truncated(done + count);
        }
        make_native(piece, stored);
        if (!in_place) graph::write_data(*data, done, piece);
    }
    const Array array = to_array(std::move(data));
    return stored.fortran_order ? transpose(array) : array;
}

void write_elements(const Array& array, FunctionRef<void(std::span<const std::byte>)> write) {
    Node& node = node_of("save", array);
    const graph::Reader reader(node);
    std::vector<std::byte> buffer(std::min(node.bytes(), piece_bytes));
    for (std::size_t done = 0; done < node.bytes(); done += piece_bytes) {
        const std::span piece = std::span(buffer).first(std::min(piece_bytes, node.bytes() - done));
        reader.read(done, piece);
        write(piece);
    }
}

}  // namespace keel::io
