#include "backends/cpu/loops/copy_loops.hpp"

#include "backends/cpu/loops/shuffle.hpp"
#include "backends/cpu/loops/simd.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace keel::cpu {
namespace {

// Transposes a square of as many vectors as there are lanes, by interleaving its two halves again
// and again.
template <typename T>
void transpose_square(T* to, std::int64_t to_stride, const T* from,
                      std::int64_t from_stride) noexcept {
    constexpr int size = lanes<T>;
    std::array<Vector<T>, size> square;
    for (int i = 0; i < size; ++i) square[i] = load(from + (i * from_stride));
#pragma GCC unroll 4
    for (int round = 1; round < size; round *= 2) {
        const std::array<Vector<T>, size> old = square;
        for (int i = 0; i < size; i += 2) {
            square[i] = interleave<T, 0>(old[i / 2], old[(i + size) / 2]);
            square[i + 1] = interleave<T, 1>(old[i / 2], old[(i + size) / 2]);
        }
    }
    for (int i = 0; i < size; ++i) store(to + (i * to_stride), square[i]);
}

template <typename T>
void copy_row(T* to, std::int64_t to_stride, const T* from, std::int64_t from_stride,
              std::int64_t count) noexcept {
    // Constant strides let the compiler use vectors.
    const auto copy = [&](auto to_step, auto from_step) {
#pragma omp simd
        for (std::int64_t i = 0; i < count; ++i) to[i * to_step] = from[i * from_step];
    };
    if (to_stride != 1) {
        copy(to_stride, from_stride);
        return;
    }
    switch (from_stride) {
        case 0: std::fill_n(to, count, *from); break;
        case 1: copy(1, 1); break;
        case -1: copy(1, -1); break;
        case 2: copy(1, 2); break;
        case 3: copy(1, 3); break;
        case 4: copy(1, 4); break;
        default: copy(1, from_stride);
    }
}

struct Strides {
    std::int64_t row;
    std::int64_t column;
};

// For rows that are contiguous or hold one value, and so short that setting up a loop would show.
template <typename T>
void copy_short_rows(T* to, std::int64_t to_stride, const T* from, Strides from_strides,
                     std::int64_t rows, std::int64_t columns) noexcept {
    const auto down_each_strip = [&](const auto& read, const auto& read_first) {
        std::int64_t at = 0;
        for (; at + lanes<T> <= columns; at += lanes<T>) {
            for (std::int64_t row = 0; row < rows; ++row) {
                store(to + (row * to_stride) + at, read(from + (row * from_strides.row), at));
            }
        }
        const auto rest = static_cast<int>(columns - at);
        for (std::int64_t row = 0; rest > 0 && row < rows; ++row) {
            store_first(to + (row * to_stride) + at,
                        read_first(from + (row * from_strides.row), at, rest), rest);
        }
    };
    if (from_strides.column == 0) {
        const auto repeat = [](const T* row, auto...) { return splat(*row); };
        down_each_strip(repeat, repeat);
    } else {
        down_each_strip(
            [](const T* row, std::int64_t at) { return load(row + at); },
            [](const T* row, std::int64_t at, int n) { return load_first(row + at, n); });
    }
}

template <typename T>
void copy_patch(T* to, Strides to_strides, const T* from, Strides from_strides, std::int64_t rows,
                std::int64_t columns) noexcept {
    if constexpr (sizeof(T) >= 4 && vector_bytes > 16) {
        if (rows > 1 && columns > 2 && columns <= 8 * lanes<T> && to_strides.column == 1 &&
            (from_strides.column == 0 || from_strides.column == 1)) {
            copy_short_rows(to, to_strides.row, from, from_strides, rows, columns);
            return;
        }
    }
    if (columns < 8 && rows > columns) {  // The longer side makes the better inner loop.
        std::swap(rows, columns);
        std::swap(to_strides.row, to_strides.column);
        std::swap(from_strides.row, from_strides.column);
    }
    for (std::int64_t row = 0; row < rows; ++row) {
        copy_row(to + (row * to_strides.row), to_strides.column, from + (row * from_strides.row),
                 from_strides.column, columns);
    }
}

// Fills each row of a tile with one value. Whole vectors are stored even for short rows, since the
// next row overwrites what they spill, as long as that stays within the tile.
template <typename T>
void spread(T* to, const T* from, const Patch& patch) noexcept {
    const std::int64_t columns = patch.columns;
    const T* const end = to + (patch.rows * columns);
    for (; end - to >= columns + lanes<T>; to += columns, from += patch.row_stride) {
        const Vector<T> value = splat(*from);
        for (std::int64_t i = 0; i < columns; i += lanes<T>) store(to + i, value);
    }
    for (; to < end; to += columns, from += patch.row_stride) std::fill_n(to, columns, *from);
}

template <typename T>
void gather(void* tile, const void* operand, const Patch& patch) noexcept {
    auto* to = static_cast<T*>(tile);
    const auto* from = static_cast<const T*>(operand);
    if (patch.column_stride == 0 && patch.columns > 1) {
        spread(to, from, patch);
        return;
    }
    if constexpr (sizeof(T) >= 4) {
        if (patch.row_stride == 1 && patch.rows % lanes<T> == 0 && patch.columns % lanes<T> == 0) {
            for (std::int64_t column = 0; column < patch.columns; column += lanes<T>) {
                for (std::int64_t row = 0; row < patch.rows; row += lanes<T>) {
                    transpose_square(to + (row * patch.columns) + column, patch.columns,
                                     from + (column * patch.column_stride) + row,
                                     patch.column_stride);
                }
            }
            return;
        }
    }
    copy_patch(to, {patch.columns, 1}, from, {patch.row_stride, patch.column_stride}, patch.rows,
               patch.columns);
}

template <typename T>
void scatter(void* operand, const void* tile, const Patch& patch) noexcept {
    copy_patch(static_cast<T*>(operand), {patch.row_stride, patch.column_stride},
               static_cast<const T*>(tile), {patch.columns, 1}, patch.rows, patch.columns);
}

#ifdef __x86_64__
void stream_vector(std::uint8_t* to, Vector<std::uint8_t> vector) noexcept {
#ifdef __AVX512F__
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), __m512i(vector));
#elif defined(__AVX2__)
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to), __m256i(vector));
#else
    _mm_stream_si128(reinterpret_cast<__m128i*>(to), __m128i(vector));
#endif
}

// Only whole cache lines go past the cache.
void stream_bytes(std::uint8_t* to, const std::uint8_t* from, std::size_t count) noexcept {
    std::size_t at = std::min(count, -reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes);
    if (at > 0) std::memcpy(to, from, at);
    const std::size_t end = count - ((count - at) % cache_line_bytes);
    for (; at < end; at += vector_bytes) stream_vector(to + at, load(from + at));
    if (at < count) std::memcpy(to + at, from + at, count - at);
}

void fence() noexcept {
    _mm_sfence();
}
#else
void stream_bytes(std::uint8_t* to, const std::uint8_t* from, std::size_t count) noexcept {
    std::memcpy(to, from, count);
}

void fence() noexcept {}
#endif

template <typename T>
void stream(void* operand, const void* tile, const Patch& patch) noexcept {
    constexpr auto width = static_cast<std::int64_t>(sizeof(T));
    for (std::int64_t row = 0; row < patch.rows; ++row) {
        stream_bytes(static_cast<std::uint8_t*>(operand) + (row * patch.row_stride * width),
                     static_cast<const std::uint8_t*>(tile) + (row * patch.columns * width),
                     static_cast<std::size_t>(patch.columns * width));
    }
}

void positions(void* tile, std::int64_t origin, const Patch& patch) noexcept {
    const auto [rows, columns, row_stride, column_stride] = patch;
    for (std::int64_t row = 0; row < rows; ++row) {
        std::int64_t* out = static_cast<std::int64_t*>(tile) + (row * columns);
        std::int64_t position = origin + (row * row_stride);
        for (std::int64_t i = 0; i < columns; ++i, position += column_stride) out[i] = position;
    }
}

template <typename T>
constexpr CopyLoops loops_for{gather<T>, scatter<T>, positions, stream<T>, fence};

}  // namespace

CopyLoops find_copy_loops(std::size_t element_bytes) noexcept {
    switch (element_bytes) {
        case 1: return loops_for<std::uint8_t>;
        case 2: return loops_for<std::uint16_t>;
        case 4: return loops_for<std::uint32_t>;
        default: return loops_for<std::uint64_t>;
    }
}

}  // namespace keel::cpu
