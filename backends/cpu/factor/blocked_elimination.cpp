#include "backends/cpu/factor/blocked_elimination.hpp"

#include "base/shape_rules.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace keel::cpu::factor {
namespace {

// Whole cache lines suit the vectors of the products.
std::int64_t first_half(std::int64_t size) noexcept {
    return round_up(size / 2, line_rows);
}

Block upside_down(Block a) noexcept {
    return {a.at(a.rows - 1, 0), a.rows, a.columns, -a.row_step, a.column_step};
}

void substitute_small(const Crew& crew, Block a, Triangle triangle, Block b) {
    if (triangle == Triangle::Upper) {
        // Taking the equations and the unknowns in reverse makes an upper triangle a lower one.
        a = upside_down(upside_down(a).transposed()).transposed();
        b = upside_down(b);
    }
    crew.loops().substitute(a, triangle == Triangle::UnitLower, b);
}

void substitute_halves(const Crew& crew, Block a, Triangle triangle, Block b) {
    if (a.rows <= small_triangle) {
        substitute_small(crew, a, triangle, b);
        return;
    }
    const std::int64_t half = first_half(a.rows);
    const Block head = b.top(half);
    const Block tail = b.from(half);
    if (triangle == Triangle::Upper) {
        substitute(crew, a.from(half, half), triangle, tail);
        crew.multiply(head, Effect::Subtract, a.from(0, half).top(half), tail);
        substitute(crew, a.top(half).left(half), triangle, head);
    } else {
        substitute(crew, a.top(half).left(half), triangle, head);
        crew.multiply(tail, Effect::Subtract, a.from(half).left(half), head);
        substitute(crew, a.from(half, half), triangle, tail);
    }
}

void swap_rows(const Crew& crew, Block a, std::span<const std::int64_t> swaps) {
    const auto swap_in = [&](std::int64_t first, std::int64_t count, const Crew& /*alone*/) {
        for (std::int64_t j = first; j < first + count; ++j) {
            double* column = a.at(0, j);
            for (std::size_t k = 0; k < swaps.size(); ++k) std::swap(column[k], column[swaps[k]]);
        }
    };
    crew.share_columns(a.columns, 4 * std::ssize(swaps), swap_in);
}

void eliminate(const Crew& crew, Block a, std::span<std::int64_t> swaps) {
    if (std::ssize(swaps) <= line_rows) {
        crew.loops().eliminate(a, swaps.data());
        return;
    }
    const std::int64_t half = first_half(std::ssize(swaps));
    const Block left = a.left(half);
    const Block right = a.from(0, half);
    eliminate(crew, left, swaps.first(half));
    swap_rows(crew, right, swaps.first(half));
    substitute(crew, left.top(half), Triangle::UnitLower, right.top(half));
    crew.multiply(right.from(half), Effect::Subtract, left.from(half), right.top(half));

    const std::span<std::int64_t> later = swaps.subspan(half);
    eliminate(crew, right.from(half), later);
    swap_rows(crew, left.from(half), later);
    for (std::int64_t& row : later) row += half;
}

bool small_cholesky(Block a) noexcept {
    for (std::int64_t k = 0; k < a.rows; ++k) {
        if (a(k, k) <= 0) return false;
        const double root = std::sqrt(a(k, k));
        a(k, k) = root;
        for (std::int64_t i = k + 1; i < a.rows; ++i) a(i, k) /= root;
        for (std::int64_t j = k + 1; j < a.rows; ++j) {
            for (std::int64_t i = j; i < a.rows; ++i) a(i, j) -= a(i, k) * a(j, k);
        }
    }
    return true;
}

}  // namespace

void substitute(const Crew& crew, Block a, Triangle triangle, Block b) {
    // Products this small are not worth sharing, so threads take whole columns instead.
    constexpr std::int64_t most_for_one_thread = 128;
    constexpr std::int64_t group = 64;
    if (a.rows > most_for_one_thread || b.columns <= group) {
        substitute_halves(crew, a, triangle, b);
        return;
    }
    crew.share(divide_rounding_up(b.columns, group), [&](std::int64_t task, const Crew& alone) {
        const Block rest = b.from(0, task * group);
        substitute_halves(alone, a, triangle, rest.left(std::min(group, rest.columns)));
    });
}

std::vector<std::int64_t> lu_in_place(const Crew& crew, Block a) {
    std::vector<std::int64_t> swaps(std::min(a.rows, a.columns));
    eliminate(crew, a, swaps);
    return swaps;
}

bool cholesky_in_place(const Crew& crew, Block a) {
    if (a.rows <= small_triangle) return small_cholesky(a);
    const std::int64_t half = first_half(a.rows);
    const Block corner = a.top(half).left(half);
    const Block below = a.from(half).left(half);
    if (!cholesky_in_place(crew, corner)) return false;
    substitute(crew, corner, Triangle::Lower, below.transposed());
    subtract_from_lower(crew, a.from(half, half), below, below);
    return cholesky_in_place(crew, a.from(half, half));
}

void subtract_from_lower(const Crew& crew, Block a, Block left, Block right) {
    constexpr std::int64_t whole_square = 96;
    if (a.rows <= whole_square) {
        crew.multiply(a, Effect::Subtract, left, right.transposed());
        return;
    }
    const std::int64_t half = first_half(a.rows);
    subtract_from_lower(crew, a.top(half).left(half), left.top(half), right.top(half));
    crew.multiply(a.from(half).left(half), Effect::Subtract, left.from(half),
                  right.top(half).transposed());
    subtract_from_lower(crew, a.from(half, half), left.from(half), right.from(half));
}

}  // namespace keel::cpu::factor
