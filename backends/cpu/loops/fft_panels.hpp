#pragma once

#include "backends/cpu/loops/fft_points.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

// Loading and storing panels.

namespace keel::cpu::fft {

template <typename T>
using Square = std::array<Vector<T>, lanes<T>>;

/// Swaps the blocks of `Size` that lie off the diagonals, and goes on with smaller ones.
template <typename T, int Size = lanes<T> / 2>
[[gnu::always_inline]] inline void transpose(Square<T>& square) noexcept {
    constexpr auto upper = [](int i) { return (i & Size) == 0 ? i : lanes<T> + i - Size; };
    constexpr auto lower = [](int i) { return (i & Size) == 0 ? i + Size : lanes<T> + i; };
#pragma GCC unroll 16
    for (int i = 0; i < lanes<T>; ++i) {
        if ((i & Size) != 0) continue;
        const Vector<T> above = square[i];
        square[i] = shuffle<T, upper>(above, square[i + Size]);
        square[i + Size] = shuffle<T, lower>(above, square[i + Size]);
    }
    if constexpr (Size > 1) transpose<T, Size / 2>(square);
}

/// Starts to fetch `bytes` that lie `distance` numbers further on, and need not exist: panels jump
/// about too much for the processor to see them coming. They go to the second cache, since they
/// often fall into the same few sets of the first.
template <typename T>
[[gnu::always_inline]] inline void fetch_ahead(const Complex<T>* numbers, std::int64_t distance,
                                               int bytes) noexcept {
    const std::uintptr_t ahead =
        reinterpret_cast<std::uintptr_t>(numbers) + distance * sizeof(Complex<T>);
    for (int byte = 0; byte < bytes; byte += cache_line_bytes) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte), 0, 2);
    }
}

// A vector from each row makes a square, whose transpose is this many points.
template <typename T>
inline constexpr int square_points = lanes<T> / 2;

template <typename T>
void load_rows(const Panel<T> panel, const Signals<const Complex<T>> rows,
               Direction direction) noexcept {
    const int real = real_half<T>(direction);
    for (std::int64_t first = 0; first < panel.length; first += square_points<T>) {
        const auto count =
            static_cast<int>(std::min<std::int64_t>(panel.length - first, square_points<T>));
        Square<T> square{};
#pragma GCC unroll 16
        for (int row = 0; row < lanes<T>; ++row) {
            if (row >= rows.count) break;
            const Complex<T>* from = rows.first + row * rows.stride + first;
            fetch_ahead(from, lanes<T> * rows.stride, vector_bytes);
            square[row] = load_up_to(&from->real, 2 * count);
        }
        transpose<T>(square);
#pragma GCC unroll 8
        for (int i = 0; i < square_points<T>; ++i) {
            if (i >= count) break;
            store_point(panel.points + panel.places[first + i] * point_size<T>,
                        {square[2 * i], square[2 * i + 1]}, real);
        }
    }
}

template <typename T>
void store_rows(const Signals<Complex<T>> rows, const Panel<T> panel, Direction direction,
                const Twist<T> twist) noexcept {
    const int real = real_half<T>(direction);
    for (std::int64_t first = 0; first < panel.length; first += square_points<T>) {
        const auto count =
            static_cast<int>(std::min<std::int64_t>(panel.length - first, square_points<T>));
        Square<T> square;
#pragma GCC unroll 8
        for (int i = 0; i < square_points<T>; ++i) {
            const std::int64_t k = first + std::min(i, count - 1);
            Point<T> value = load_point(panel.points + k * point_size<T>, real);
            if (twist.of_points != nullptr) {
                value = value * (load_point(twist.of_lanes + k * point_size<T>) *
                                 in_every_lane(twist.of_points[k]));
            }
            square[2 * i] = value.real;
            square[2 * i + 1] = value.imag;
        }
        transpose<T>(square);
#pragma GCC unroll 16
        for (int row = 0; row < lanes<T>; ++row) {
            if (row >= rows.count) break;
            Complex<T>* to = rows.first + row * rows.stride + first;
            fetch_ahead(to, lanes<T> * rows.stride, vector_bytes);
            store_up_to(&to->real, square[row], 2 * count);
        }
    }
}

/// How far below its own row a column is fetched. From a small matrix, that is into the next one.
inline std::int64_t rows_ahead(std::int64_t height) noexcept {
    return height <= 64 ? height : 16;
}

template <typename T>
void load_columns(const Panel<T> panel, const Signals<const Complex<T>> columns,
                  Direction direction) noexcept {
    const int real = real_half<T>(direction);
    for (std::int64_t row = 0; row < panel.length; ++row) {
        const Complex<T>* from = columns.first + row * columns.stride;
        T* point = panel.points + panel.places[row] * point_size<T>;
        std::int64_t left = columns.count;
        for (; left >= lanes<T>; left -= lanes<T>) {
            fetch_ahead(from, rows_ahead(panel.length) * columns.stride, 2 * vector_bytes);
            store_point(point, load_numbers(from), real);
            from += lanes<T>;
            point += panel.length * point_size<T>;
        }
        if (left > 0) store_point(point, load_numbers(from, left), real);
    }
}

template <typename T>
void store_columns(const Signals<Complex<T>> columns, const Panel<T> panel,
                   Direction direction) noexcept {
    const int real = real_half<T>(direction);
    for (std::int64_t row = 0; row < panel.length; ++row) {
        Complex<T>* to = columns.first + row * columns.stride;
        const T* point = panel.points + row * point_size<T>;
        std::int64_t left = columns.count;
        for (; left >= lanes<T>; left -= lanes<T>) {
            fetch_ahead(to, rows_ahead(panel.length) * columns.stride, 2 * vector_bytes);
            store_numbers(to, load_point(point, real));
            to += lanes<T>;
            point += panel.length * point_size<T>;
        }
        if (left > 0) store_numbers(to, load_point(point, real), left);
    }
}

}  // namespace keel::cpu::fft
