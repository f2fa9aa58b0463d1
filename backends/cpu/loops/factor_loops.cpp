#include "backends/cpu/loops/factor_loops.hpp"

#include "backends/cpu/loops/gemm_packets.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

namespace keel::cpu {
namespace factor {
namespace {

using gemm::unrolled;
using Doubles = Vector<double>;

constexpr std::int64_t width = lanes<double>;

Doubles multiply_add(Doubles a, Doubles b, Doubles c) noexcept {
    return gemm::multiply_add<double>(a, b, c);
}

void subtract_multiple(double* y, double factor, const double* x, std::int64_t count) noexcept {
#pragma omp simd
    for (std::int64_t i = 0; i < count; ++i) y[i] -= factor * x[i];
}

// Without their signs, the bits of doubles are in the order of their sizes, with NaN last.
std::int64_t place_of_greatest(const double* x, std::int64_t count) noexcept {
    const auto size = [x](std::int64_t i) {
        return std::bit_cast<std::int64_t>(x[i]) & std::numeric_limits<std::int64_t>::max();
    };
    std::int64_t greatest = 0;
    for (std::int64_t i = 0; i < count; ++i) greatest = std::max(greatest, size(i));
    std::int64_t place = 0;
    while (size(place) != greatest) ++place;
    return place;
}

void eliminate(Block panel, std::int64_t* swaps) noexcept {
    for (std::int64_t k = 0; k < std::min(panel.rows, panel.columns); ++k) {
        swaps[k] = k + place_of_greatest(panel.at(k, k), panel.rows - k);
        for (std::int64_t j = 0; j < panel.columns; ++j) std::swap(panel(k, j), panel(swaps[k], j));
        double* factors = panel.at(k, k) + 1;
        const std::int64_t count = panel.rows - k - 1;
        if (const double pivot = panel(k, k); pivot != 0) {
            for (std::int64_t i = 0; i < count; ++i) factors[i] /= pivot;
        }
        for (std::int64_t j = k + 1; j < panel.columns; ++j) {
            subtract_multiple(panel.at(k, j) + 1, panel(k, j), factors, count);
        }
    }
}

// Vectors run across the columns of `x`, which are independent.
[[gnu::flatten]] void substitute(Block lower, bool unit_diagonal, Block x) noexcept {
    constexpr int vectors = 4;
    constexpr std::int64_t group = vectors * width;
    alignas(vector_bytes) std::array<double, small_triangle * group> tile{};
    for (std::int64_t first = 0; first < x.columns; first += group) {
        const Block part = x.part(0, first, x.rows, std::min(group, x.columns - first));
        for (std::int64_t i = 0; i < part.rows; ++i) {
            for (std::int64_t j = 0; j < part.columns; ++j) tile[i * group + j] = part(i, j);
        }
        for (std::int64_t i = 0; i < part.rows; ++i) {
            std::array<Doubles, vectors> row;
            unrolled<vectors>([&](auto v) { row[v] = load(&tile[i * group + v * width]); });
            for (std::int64_t k = 0; k < i; ++k) {
                const Doubles factor = splat(-lower(i, k));
                unrolled<vectors>([&](auto v) {
                    row[v] = multiply_add(factor, load(&tile[k * group + v * width]), row[v]);
                });
            }
            if (!unit_diagonal) unrolled<vectors>([&](auto v) { row[v] /= lower(i, i); });
            unrolled<vectors>([&](auto v) { store(&tile[i * group + v * width], row[v]); });
        }
        for (std::int64_t i = 0; i < part.rows; ++i) {
            for (std::int64_t j = 0; j < part.columns; ++j) part(i, j) = tile[i * group + j];
        }
    }
}

[[gnu::flatten]] double dot(const double* x, const double* y, std::int64_t count) noexcept {
    constexpr int chains = 4;
    std::array<Doubles, chains> sums{};
    std::int64_t i = 0;
    for (; i + chains * width <= count; i += chains * width) {
        unrolled<chains>([&](auto c) {
            sums[c] = multiply_add(load(x + i + c * width), load(y + i + c * width), sums[c]);
        });
    }
    for (; i < count; i += width) {
        const auto rest = static_cast<int>(std::min(width, count - i));
        sums[0] = multiply_add(load_first(x + i, rest), load_first(y + i, rest), sums[0]);
    }
    return gemm::sum_of_lanes<double>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

void reflect(const double* v, double tau, Block a) noexcept {
    for (std::int64_t j = 0; j < a.columns; ++j) {
        subtract_multiple(a.at(0, j), tau * dot(v, a.at(0, j), a.rows), v, a.rows);
    }
}

/// As many columns as leave registers for a sum and a factor each.
constexpr int columns_at_once = vector_registers / 4;

// Below the band's diagonal square, each element stands for its mirror image too.
[[gnu::flatten]] void multiply_symmetric_columns(Block a, std::int64_t band, std::int64_t first,
                                                 const double* x, double* y) noexcept {
    const double* columns = a.at(0, first);
    std::array<Doubles, columns_at_once> sums{};
    std::array<Doubles, columns_at_once> factors;
    unrolled<columns_at_once>([&](auto c) { factors[c] = splat(x[first + c]); });
    std::int64_t i = band;
    for (; i < band + line_rows; i += width) {
        unrolled<columns_at_once>([&](auto c) {
            sums[c] = multiply_add(load(columns + c * a.column_step + i), load(x + i), sums[c]);
        });
    }
    for (; i < a.rows; i += width) {
        const Doubles weights = load(x + i);
        Doubles total = load(y + i);
        unrolled<columns_at_once>([&](auto c) {
            const Doubles elements = load(columns + c * a.column_step + i);
            sums[c] = multiply_add(elements, weights, sums[c]);
            total = multiply_add(elements, factors[c], total);
        });
        store(y + i, total);
    }
    unrolled<columns_at_once>([&](auto c) { y[first + c] += gemm::sum_of_lanes<double>(sums[c]); });
}

void multiply_symmetric(Block a, std::int64_t first, std::int64_t step, const double* x,
                        double* y) noexcept {
    for (std::int64_t band = first * line_rows; band < a.columns; band += step * line_rows) {
        for (std::int64_t j = band; j < band + line_rows; j += columns_at_once) {
            multiply_symmetric_columns(a, band, j, x, y);
        }
    }
}

// Takes the dot products of `Fresh` columns from `first` on, and adds the `Done` columns before
// them to the sum. The former come from memory and the latter from the cache, so the two overlap.
template <int Done, int Fresh>
[[gnu::flatten]] void two_sided_pass(Block a, std::int64_t first, TwoSidedStep step) noexcept {
    std::array<Doubles, Done> factors;
    std::array<Doubles, Fresh> sums{};
    unrolled<Done>([&](auto c) { factors[c] = splat(step.row[first - Done + c]); });
    const double* columns = a.at(0, first - Done);
    for (std::int64_t i = 0; i < a.rows; i += width) {
        const auto elements = [&](int c) { return load(columns + c * a.column_step + i); };
        unrolled<Fresh>(
            [&](auto c) { sums[c] = multiply_add(elements(Done + c), load(step.u + i), sums[c]); });
        if constexpr (Done > 0) {
            Doubles total = load(step.sum + i);
            unrolled<Done>([&](auto c) { total = multiply_add(elements(c), factors[c], total); });
            store(step.sum + i, total);
        }
    }
    unrolled<Fresh>([&](auto c) {
        const std::int64_t j = first + c;
        step.y[j] = step.tau * (gemm::sum_of_lanes<double>(sums[c]) + step.y[j]);
        step.row[j] += a(step.lead, j) - step.y[j];
    });
}

template <int Group>
void two_sided_groups(Block a, std::int64_t first, std::int64_t end,
                      const TwoSidedStep& step) noexcept {
    if (first == end) return;
    two_sided_pass<0, Group>(a, first, step);
    for (std::int64_t j = first + Group; j < end; j += Group) {
        two_sided_pass<Group, Group>(a, j, step);
    }
    two_sided_pass<Group, 0>(a, end, step);
}

void multiply_two_sided(Block a, const TwoSidedStep& step) noexcept {
    constexpr int group = 4;
    two_sided_groups<1>(a, 0, a.columns % group, step);
    two_sided_groups<group>(a, a.columns % group, a.columns, step);
}

constexpr int strip_vectors = 4;
constexpr std::int64_t strip_rows = strip_vectors * width;

using StripColumn = std::array<Doubles, strip_vectors>;

// Applies `Count` sweeps, each one column behind the one before, to the columns from `column` on.
// `turns` are those of each sweep's first rotation. A column stays in registers from its first
// rotation to its last, since storing it takes as long as rotating it.
template <int Count>
[[gnu::flatten]] void rotate_in_step(double* column, std::array<const Turn*, Count> turns,
                                     std::int64_t steps) noexcept {
    std::array<StripColumn, Count> held;
    const auto place = [&](int sweep, int v) {
        return column + (Count - 1 - sweep) * strip_rows + v * width;
    };
    unrolled<Count>(
        [&](auto s) { unrolled<strip_vectors>([&](auto v) { held[s][v] = load(place(s, v)); }); });
    for (std::int64_t k = 0; k < steps; ++k, column += strip_rows) {
        std::array<Turn, Count> turn;
        unrolled<Count>([&](auto s) { turn[s] = turns[s][k]; });
        unrolled<strip_vectors>([&](auto v) {
            Doubles y = load(place(-1, v));
            unrolled<Count>([&](auto s) {
                const Doubles x = held[s][v];
                held[s][v] = multiply_add(splat(turn[s].sine), -x, turn[s].cosine * y);
                y = multiply_add(splat(turn[s].cosine), x, turn[s].sine * y);
            });
            store(place(Count - 1, v), y);
        });
    }
    unrolled<Count>(
        [&](auto s) { unrolled<strip_vectors>([&](auto v) { store(place(s, v), held[s][v]); }); });
}

Sweep clipped(const Sweep& sweep, std::int64_t first, std::int64_t end) noexcept {
    first = std::clamp(first, sweep.first, sweep.end);
    return {first, std::clamp(end, first, sweep.end), sweep.turns + (first - sweep.first)};
}

Sweep from(const Sweep& sweep, std::int64_t first) noexcept {
    return clipped(sweep, first, sweep.end);
}

void rotate_one(double* strip, const Sweep& sweep) noexcept {
    if (sweep.first == sweep.end) return;
    rotate_in_step<1>(strip + sweep.first * strip_rows, {sweep.turns}, sweep.end - sweep.first);
}

void rotate_two(double* strip, Sweep leader, Sweep follower) noexcept {
    const std::int64_t first = std::max(leader.first, follower.first + 1);
    const std::int64_t end = std::min(leader.end, follower.end + 1);
    if (first < end) {
        rotate_one(strip, clipped(leader, 0, first));
        rotate_one(strip, clipped(follower, 0, first - 1));
        rotate_in_step<2>(strip + (first - 1) * strip_rows,
                          {from(leader, first).turns, from(follower, first - 1).turns},
                          end - first);
        leader = from(leader, end);
        follower = from(follower, end - 1);
    }
    rotate_one(strip, leader);
    rotate_one(strip, follower);
}

// All the sweeps cross a window of columns while it is in the first-level cache. Each keeps one
// column behind the sweep before it, whose rotations of those columns must come first.
void rotate(double* strip, std::span<const Sweep> sweeps) noexcept {
    constexpr std::int64_t window = 64;
    constexpr std::int64_t column_bytes = strip_rows * sizeof(double);
    const std::int64_t count = std::ssize(sweeps);
    std::int64_t start = std::numeric_limits<std::int64_t>::max();
    std::int64_t stop = 0;
    for (std::int64_t lag = 0; lag < count; ++lag) {
        start = std::min(start, sweeps[lag].first + lag);
        stop = std::max(stop, sweeps[lag].end + lag);
    }
    for (; start < stop; start += window) {
        const auto part = [&](std::int64_t lag) {
            return lag < count ? clipped(sweeps[lag], start - lag, start + window - lag) : Sweep{};
        };
        for (std::int64_t lag = 0; lag < count; lag += 2) {
            gemm::prefetch<gemm::Cache::Second>(reinterpret_cast<const std::byte*>(strip),
                                                (start + window + 2 * lag) * column_bytes,
                                                4 * column_bytes);
            rotate_two(strip, part(lag), part(lag + 1));
        }
    }
}

}  // namespace
}  // namespace factor

const FactorLoops& find_factor_loops() noexcept {
    static constexpr FactorLoops loops{.eliminate = factor::eliminate,
                                       .substitute = factor::substitute,
                                       .dot = factor::dot,
                                       .reflect = factor::reflect,
                                       .multiply_symmetric = factor::multiply_symmetric,
                                       .multiply_two_sided = factor::multiply_two_sided,
                                       .strip_rows = factor::strip_rows,
                                       .rotate = factor::rotate};
    return loops;
}

}  // namespace keel::cpu
