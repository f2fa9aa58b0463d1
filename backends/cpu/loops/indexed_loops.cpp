#include "backends/cpu/loops/indexed_loops.hpp"

#include "backends/cpu/loops/apply.hpp"
#include "backends/cpu/loops/arithmetic.hpp"
#include "base/dtype_traits.hpp"
#include "base/visit_dtype.hpp"

#include <cstring>

// Positions are read as unsigned, so that one comparison finds those beyond either end.

namespace keel::cpu {
namespace {

using kernels::Combiner;

// Picking whole rows gives runs of neighbouring positions, which are looked for in blocks this
// long.
constexpr std::int64_t block = 16;

bool is_run(const std::uint64_t* positions, std::uint64_t size) noexcept {
    const std::uint64_t first = positions[0];
    if (positions[block - 1] - first != block - 1 || first >= size || size - first < block)
        return false;
    std::uint64_t differences = 0;
#pragma omp simd reduction(| : differences)
    for (std::int64_t i = 0; i < block; ++i) differences |= positions[i] ^ (first + i);
    return differences == 0;
}

template <typename T>
void gather(void* out, const void* a, const void* b, const void* /*c*/,
            std::int64_t count) noexcept {
    const auto* positions = static_cast<const std::uint64_t*>(a);
    const Table table = *static_cast<const Table*>(b);
    const auto* elements = static_cast<const T*>(table.elements);
    auto* const results = static_cast<T*>(out);
    const auto pick = [&](std::int64_t i) {
        results[i] = positions[i] < table.size ? elements[positions[i]] : T{0};
    };
    std::int64_t done = 0;
    for (; done + block <= count; done += block) {
        if (is_run(positions + done, table.size)) {
            std::memcpy(results + done, elements + positions[done], block * sizeof(T));
        } else {
            for (std::int64_t i = 0; i < block; ++i) pick(done + i);
        }
    }
    for (; done < count; ++done) pick(done);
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
        } else if constexpr (How == Combiner::Min) {
            element = lesser_of(element, value);
        } else {
            element = How == Combiner::Max ? greater_of(element, value) : value;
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
            default: return scatter<Stored<T>, Combiner::Last>;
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
