#include "backends/cpu/loops/indexed_loops.hpp"

#include "backends/cpu/loops/apply.hpp"
#include "backends/cpu/loops/arithmetic.hpp"
#include "base/dtype_traits.hpp"
#include "base/visit_dtype.hpp"

// Positions are read as unsigned, so that one comparison finds those beyond either end.

namespace keel::cpu {
namespace {

using kernels::Combiner;

template <typename T>
void gather(void* out, const void* a, const void* b, const void* /*c*/,
            std::int64_t count) noexcept {
    const auto* positions = static_cast<const std::uint64_t*>(a);
    const Table table = *static_cast<const Table*>(b);
    const auto* elements = static_cast<const T*>(table.elements);
    for (std::int64_t i = 0; i < count; ++i) {
        static_cast<T*>(out)[i] = positions[i] < table.size ? elements[positions[i]] : T{0};
    }
}

template <typename T, Combiner How>
void scatter(Table table, const void* positions, const void* values, std::int64_t count) noexcept {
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

}  // namespace keel::cpu
