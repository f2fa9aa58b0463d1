#include "backends/cpu/loops/indexed_loops.hpp"

#include "backends/cpu/loops/apply.hpp"
#include "backends/cpu/loops/arithmetic.hpp"
#include "base/dtype_traits.hpp"
#include "base/visit_dtype.hpp"

#include <algorithm>
#include <array>
#include <cstring>

// Positions are read as unsigned, so that one comparison finds those beyond either end.

namespace keel::cpu {
namespace {

using kernels::Combiner;

// Picking whole rows gives runs of neighbouring positions. Those this long are copied at once.
constexpr std::int64_t least_run = 16;

// How many of the positions seem to be a run, by the last alone: a power of two, or 0.
std::int64_t apparent_run(const std::uint64_t* positions, std::int64_t count) noexcept {
    std::int64_t length = 0;
    for (std::int64_t longer = least_run; longer <= count; longer *= 2) {
        if (positions[longer - 1] != positions[0] + longer - 1) break;
        length = longer;
    }
    return length;
}

bool is_run_within(const std::uint64_t* positions, std::int64_t count,
                   std::uint64_t size) noexcept {
    std::uint64_t differences = 0;
    for (std::int64_t i = 0; i < count; ++i) differences |= positions[i] ^ (positions[0] + i);
    return differences == 0 && positions[0] < size && positions[count - 1] < size;
}

template <typename T>
void gather(void* out, const void* a, const void* b, const void* /*c*/,
            std::int64_t count) noexcept {
    const auto* positions = static_cast<const std::uint64_t*>(a);
    const Table table = *static_cast<const Table*>(b);
    const auto* elements = static_cast<const T*>(table.elements);
    auto* results = static_cast<T*>(out);
    const auto pick = [&](std::int64_t length) {
        for (std::int64_t i = 0; i < length; ++i) {
            results[i] = positions[i] < table.size ? elements[positions[i]] : T{0};
        }
    };
    while (count >= least_run) {
        const std::int64_t run = apparent_run(positions, count);
        if (run == 0) {
            pick(least_run);
        } else if (is_run_within(positions, run, table.size)) {
            std::memcpy(results, elements + positions[0], run * sizeof(T));
        } else {
            pick(run);
        }
        const std::int64_t done = std::max(run, least_run);
        positions += done;
        results += done;
        count -= done;
    }
    pick(count);
}

// A mask skips points at random, so they are written aside, which needs no branch.
template <typename T>
void replace(Table table, const void* positions, const void* values, std::int64_t count) noexcept {
    T aside{};
    const std::array<T*, 2> targets{&aside, static_cast<T*>(table.elements)};
    for (std::int64_t i = 0; i < count; ++i) {
        const std::uint64_t position = static_cast<const std::uint64_t*>(positions)[i];
        const std::uint64_t is_within = position < table.size ? 1 : 0;
        targets[is_within][position & (0 - is_within)] = static_cast<const T*>(values)[i];
    }
}

template <typename T, Combiner How>
void scatter(Table table, const void* positions, const void* values, std::int64_t count) noexcept {
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i) {
        const std::uint64_t position = static_cast<const std::uint64_t*>(positions)[i];
        if (position >= table.size) continue;
        T& element = static_cast<T*>(table.elements)[position];
        const T value = static_cast<const T*>(values)[i];
        if constexpr (How == Combiner::Sum) {
            element = static_cast<T>(wrapping(element) + wrapping(value));
        } else {
            element = How == Combiner::Min ? lesser_of(element, value) : greater_of(element, value);
        }
    }
}

// Without a branch, which could not be predicted.
template <typename T>
std::int64_t sift(Sieve sieve, const void* a, const void* b, std::int64_t count) noexcept {
    const auto* positions = static_cast<const std::uint64_t*>(a);
    const auto* values = static_cast<const T*>(b);
    auto* const kept_positions = static_cast<std::uint64_t*>(sieve.positions);
    auto* const kept_values = static_cast<T*>(sieve.values);
    std::int64_t kept = 0;
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < count; ++i) {
        const std::uint64_t position = positions[i];
        kept_positions[kept] = position;
        kept_values[kept] = values[i];
        kept += position - sieve.first < sieve.size ? 1 : 0;
    }
    return kept;
}

}  // namespace

ElementLoop find_gather_loop(DType dtype) noexcept {
    switch (width_of(dtype)) {
        case 1: return gather<std::uint8_t>;
        case 2: return gather<std::uint16_t>;
        case 4: return gather<std::uint32_t>;
        default: return gather<std::uint64_t>;
    }
}

ScatterLoop find_scatter_loop(Combiner combiner, DType dtype) noexcept {
    return visit_dtype(dtype, [&]<typename T>() -> ScatterLoop {
        switch (combiner) {
            case Combiner::Sum: return scatter<Stored<T>, Combiner::Sum>;
            case Combiner::Min: return scatter<Stored<T>, Combiner::Min>;
            case Combiner::Max: return scatter<Stored<T>, Combiner::Max>;
            default: return replace<Stored<T>>;
        }
    });
}

SiftLoop find_sift_loop(DType dtype) noexcept {
    switch (width_of(dtype)) {
        case 1: return sift<std::uint8_t>;
        case 2: return sift<std::uint16_t>;
        case 4: return sift<std::uint32_t>;
        default: return sift<std::uint64_t>;
    }
}

}  // namespace keel::cpu
