#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/loops/gemm_packets.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

// The packing loops of GemmLoops. Each reads its source in the order in which it lies. They only
// move bits, so those for floats serve the integers of the same width too.

namespace keel::cpu::gemm {

/// A block's pieces of the source's rows are too short for the processor to see the next coming.
inline constexpr std::int64_t rows_fetched_ahead = 8;

template <typename T, int Width>
void interleave_adjacent(T* panels, Lines source, std::int64_t count, std::int64_t depth) noexcept {
    constexpr std::int64_t bytes = sizeof(T);
    // Panels often lie a multiple of a page apart, and so push each other out of the first-level
    // cache. Each gets whole cache lines at a time, so that none has to be fetched again.
    constexpr std::int64_t group = Width * bytes % cache_line_bytes == 0 ? 1 : 8;
    const std::int64_t whole = count / Width * Width;
    for (std::int64_t first = 0; first < depth; first += group) {
        const std::int64_t end = std::min(depth, first + group);
        for (std::int64_t k = first; k < end; ++k) {
            prefetch<Cache::Second>(source.from(0, k).data, rows_fetched_ahead * source.depth_step,
                                    count * bytes);
        }
        const auto row = [&](std::int64_t k) { return elements<T>(source.from(0, k).data); };
        for (std::int64_t line = 0; line < whole; line += Width) {
            for (std::int64_t k = first; k < end; ++k) {
                std::memcpy(panels + line * depth + k * Width, row(k) + line, Width * bytes);
            }
        }
        for (std::int64_t line = whole; line < count; line += lanes<T>) {
            const auto rest = static_cast<int>(std::min<std::int64_t>(lanes<T>, count - line));
            for (std::int64_t k = first; k < end; ++k) {
                store_first(panels + whole * depth + k * Width + (line - whole),
                            load_first(row(k) + line, rest), rest);
            }
        }
    }
}

/// Turns at most a vector's worth of lines into whole vectors that lie `width` elements apart.
template <typename T>
[[gnu::flatten]] void transpose_lines(T* to, std::int64_t width, Lines source, std::int64_t count,
                                      std::int64_t depth) noexcept {
    const auto line = [&](std::int64_t i) { return elements<T>(source.from(i, 0).data); };
    // A transposition costs as much however little of its square is filled.
    if (count * depth <= lanes<T> * lanes<T> / 4) {
        for (std::int64_t k = 0; k < depth; ++k) {
            for (std::int64_t i = 0; i < count; ++i) {
                std::memcpy(to + k * width + i, line(i) + k, sizeof(T));
            }
        }
        return;
    }
    std::array<Vector<T>, lanes<T>> square;
    std::int64_t k = 0;
    for (; count == lanes<T> && k + lanes<T> <= depth; k += lanes<T>) {
        unrolled<lanes<T>>([&](auto i) { square[i] = load(line(i) + k); });
        transpose<T>(square);
        unrolled<lanes<T>>([&](auto i) { store(to + (k + i) * width, square[i]); });
    }
    for (; k < depth; k += lanes<T>) {
        const auto rest = static_cast<int>(std::min<std::int64_t>(lanes<T>, depth - k));
        unrolled<lanes<T>>(
            [&](auto i) { square[i] = i < count ? load_first(line(i) + k, rest) : Vector<T>{}; });
        transpose<T>(square);
        unrolled<lanes<T>>([&](auto i) {
            if (i < rest) store(to + (k + i) * width, square[i]);
        });
    }
}

template <typename T, int Width>
Lines pack_panels(std::byte* space, const Lines& source, std::int64_t count,
                  std::int64_t depth) noexcept {
    constexpr std::int64_t bytes = sizeof(T);
    if (source.line_step == bytes) {
        interleave_adjacent<T, Width>(elements<T>(space), source, count, depth);
    } else if constexpr (Width % lanes<T> == 0) {
        for (std::int64_t line = 0; line < count; line += lanes<T>) {
            const std::int64_t within = line % Width;
            transpose_lines(elements<T>(space) + (line - within) * depth + within, Width,
                            source.from(line, 0), std::min<std::int64_t>(lanes<T>, count - line),
                            depth);
        }
    }
    return {
        .data = space, .line_step = depth * bytes, .depth_step = Width * bytes, .in_panels = true};
}

template <typename T>
Lines pack_dots(std::byte* space, const Lines& source, std::int64_t count,
                std::int64_t depth) noexcept {
    constexpr std::int64_t bytes = sizeof(T);
    const std::int64_t length = (depth + lanes<T> - 1) / lanes<T> * lanes<T>;
    const Lines across{source.data, source.depth_step, source.line_step};
    for (std::int64_t k = 0; k < depth; k += lanes<T>) {
        transpose_lines(elements<T>(space) + k, length, across.from(k, 0),
                        std::min<std::int64_t>(lanes<T>, depth - k), count);
    }
    return {.data = space, .line_step = length * bytes, .depth_step = bytes};
}

}  // namespace keel::cpu::gemm
