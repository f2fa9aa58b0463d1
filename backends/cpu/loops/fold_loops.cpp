#include "backends/cpu/loops/fold_loops.hpp"

#include "backends/cpu/loops/apply.hpp"
#include "backends/cpu/loops/arithmetic.hpp"
#include "backends/cpu/loops/find_extreme.hpp"
#include "backends/cpu/loops/tree_fold.hpp"
#include "base/visit_dtype.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <limits>
#include <optional>
#include <tuple>

namespace keel::cpu {
namespace {

// Each takes numbers and vectors alike. The identities are for floats.
struct Sum {
    template <typename T>
    static constexpr T identity = -T{0};
    template <typename T>
    T operator()(T a, T b) const noexcept {
        return static_cast<T>(wrapping(a) + wrapping(b));
    }
};

struct Product {
    template <typename T>
    static constexpr T identity = 1;
    template <typename T>
    T operator()(T a, T b) const noexcept {
        return static_cast<T>(wrapping(a) * wrapping(b));
    }
};

struct Min {
    template <typename T>
    static constexpr T identity = std::numeric_limits<T>::infinity();
    template <typename T>
    T operator()(T a, T b) const noexcept {
        if constexpr (std::is_integral_v<T>) return std::min(a, b);
        return lesser_of(a, b);
    }
    template <typename T>
    static T of_numbers(T a, T b) noexcept {
        return a < b ? a : b;
    }
    template <typename T>
    static bool no_better(T candidate, T best) noexcept {
        return candidate >= best;
    }
};

struct Max {
    template <typename T>
    static constexpr T identity = -std::numeric_limits<T>::infinity();
    template <typename T>
    T operator()(T a, T b) const noexcept {
        if constexpr (std::is_integral_v<T>) return std::max(a, b);
        return greater_of(a, b);
    }
    template <typename T>
    static T of_numbers(T a, T b) noexcept {
        return a > b ? a : b;
    }
    template <typename T>
    static bool no_better(T candidate, T best) noexcept {
        return candidate <= best;
    }
};

template <typename T>
bool is_nan(T value) noexcept {
    if constexpr (std::is_floating_point_v<T>) return std::isnan(value);
    return false;
}

template <typename Op, typename T>
bool beats(T candidate, T best) noexcept {
    return !Op::no_better(candidate, best) && !is_nan(best);
}

template <typename Op>
concept Extreme = std::same_as<Op, Min> || std::same_as<Op, Max>;

template <typename T, typename Op>
T fold(const T* values, std::int64_t count) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        if constexpr (Extreme<Op>) {
            if (const std::optional<T> extreme = plain_extreme<T, Op>(values, count))
                return *extreme;
        }
        return TreeFold<T, Op>::fold(values, count);
    } else {
        T result = values[0];  // Integers give the same in any order.
        for (std::int64_t i = 1; i < count; ++i) result = Op()(result, values[i]);
        return result;
    }
}

template <typename T, typename Op>
void fold_runs(void* out, const void* values, std::int64_t count, std::int64_t runs,
               std::int64_t stride) noexcept {
    T* const results = static_cast<T*>(out);
    const auto start_of = [&](std::int64_t run) {
        return static_cast<const T*>(values) + (run * stride);
    };
    std::int64_t done = 0;
    if constexpr (std::is_floating_point_v<T>) {
        if (count <= TreeFold<T, Op>::short_run && runs >= lanes<T> / 2) {
            TreeFold<T, Op>::fold_many(results, start_of(0), static_cast<int>(count), runs, stride);
            return;
        }
        const std::int64_t half = Extreme<Op> ? 0 : runs / 2;
        for (std::int64_t run = 0; run < half; ++run) {
            std::tie(results[run], results[half + run]) =
                TreeFold<T, Op>::fold_two(start_of(run), start_of(half + run), count);
        }
        done = 2 * half;
    }
    for (std::int64_t run = done; run < runs; ++run)
        results[run] = fold<T, Op>(start_of(run), count);
}

// The tree over rows `First` to `First + Count`, of what `read` gives for each.
template <typename Op, unsigned First, unsigned Count, typename Read>
auto fold_column(const Read& read) noexcept {
    if constexpr (Count == 1) {
        return read(First);
    } else {
        constexpr unsigned left = std::bit_floor(Count - 1);
        const auto first = fold_column<Op, First, left>(read);
        return Op()(first, fold_column<Op, First + left, Count - left>(read));
    }
}

template <typename T, typename Op, unsigned Count, typename Earlier = Rows>
[[gnu::flatten]] void fold_fixed_rows(void* out, Rows rows, Earlier earlier,
                                      std::int64_t width) noexcept {
    std::array<const void*, Count> own;  // A copy stays in registers, since no store can change it.
    std::copy_n(rows.begin(), Count, own.begin());
    const auto combine = [&](const auto& read) {
        auto result = fold_column<Op, 0, Count>([&](unsigned row) { return read(own[row]); });
        for (const void* row : earlier) result = Op()(read(row), result);
        return result;
    };
    T* const results = static_cast<T*>(out);
    std::int64_t i = 0;
    for (; i + lanes<T> <= width; i += lanes<T>) {
        store(results + i,
              combine([i](const void* row) { return load(static_cast<const T*>(row) + i); }));
    }
    for (; i < width; ++i) {
        results[i] = combine([i](const void* row) { return static_cast<const T*>(row)[i]; });
    }
}

template <typename T, typename Op>
void fold_rows(void* out, Rows rows, Rows earlier, std::int64_t width) noexcept {
    static constexpr auto by_count = []<unsigned... I>(std::integer_sequence<unsigned, I...>) {
        return std::array{fold_fixed_rows<T, Op, I + 1>...};
    }(std::make_integer_sequence<unsigned, max_folded_rows>());
    // Three calls in four of a long reduction are one of these two, which need no inner loop.
    if (rows.size() == max_folded_rows && earlier.empty()) {
        fold_fixed_rows<T, Op, max_folded_rows>(out, rows, std::array<const void*, 0>{}, width);
    } else if (rows.size() == max_folded_rows && earlier.size() == 1) {
        fold_fixed_rows<T, Op, max_folded_rows>(out, rows, std::array{earlier[0]}, width);
    } else {
        by_count[rows.size() - 1](out, rows, earlier, width);
    }
}

template <typename T, typename Op>
std::int64_t improve(void* best, const void* tile, std::int64_t count) noexcept {
    const auto* values = static_cast<const T*>(tile);
    const T extreme = fold<T, Op>(values, count);
    if (!beats<Op>(extreme, *static_cast<T*>(best))) return -1;
    *static_cast<T*>(best) = extreme;
    return find_extreme(values, static_cast<int>(count), extreme);
}

template <typename T, typename Op>
void place_runs(std::int64_t* places, const void* values, std::int64_t count, std::int64_t runs,
                std::int64_t stride) noexcept {
    // So few at a time that they are still in the cache for the search.
    constexpr std::int64_t most = 64;
    const std::int64_t batch = std::clamp<std::int64_t>(2048 / count, 2, most);
    std::array<T, most> extremes{};
    for (std::int64_t first = 0; first < runs; first += batch) {
        const T* const start = static_cast<const T*>(values) + (first * stride);
        const std::int64_t size = std::min(batch, runs - first);
        fold_runs<T, Op>(extremes.data(), start, count, size, stride);
        for (std::int64_t i = 0; i < size; ++i) {
            places[first + i] =
                find_extreme(start + (i * stride), static_cast<int>(count), extremes[i]);
        }
    }
}

template <typename T, typename Op>
void improve_columns(void* best, std::int64_t* places, const void* row, std::int64_t place,
                     std::int64_t width) noexcept {
    auto* extremes = static_cast<T*>(best);
#pragma omp simd
    for (std::int64_t i = 0; i < width; ++i) {
        const T value = static_cast<const T*>(row)[i];
        const T old = extremes[i];
        const std::int64_t old_place = places[i];
        const bool better = beats<Op>(value, old);
        extremes[i] = better ? value : old;
        places[i] = better ? place : old_place;
    }
}

// Signed and unsigned integers of one width add and multiply alike.
template <typename T, typename Op>
constexpr FoldLoops total_loops() noexcept {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
        return total_loops<std::make_unsigned_t<T>, Op>();
    } else {
        return {.runs = fold_runs<T, Op>, .rows = fold_rows<T, Op>};
    }
}

template <typename T, typename Op>
constexpr FoldLoops extreme_loops() noexcept {
    return {fold_runs<T, Op>, fold_rows<T, Op>, place_runs<T, Op>, improve<T, Op>,
            improve_columns<T, Op>};
}

}  // namespace

FoldLoops find_fold_loops(kernels::Combiner combiner, DType dtype) noexcept {
    return visit_dtype(dtype, [&]<typename Type>() {
        using T = Stored<Type>;
        switch (combiner) {
            case kernels::Combiner::Sum: return total_loops<T, Sum>();
            case kernels::Combiner::Product: return total_loops<T, Product>();
            case kernels::Combiner::Min:
            case kernels::Combiner::ArgMin: return extreme_loops<T, Min>();
            default: return extreme_loops<T, Max>();
        }
    });
}

}  // namespace keel::cpu
