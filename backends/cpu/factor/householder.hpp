#pragma once

#include "backends/cpu/factor/crew.hpp"

#include <span>
#include <vector>

// Reflections `1 − tau · v · vᵀ` of real matrices. They square the elements, so the caller scales
// the matrix to near 1.

namespace keel::cpu::factor {

struct Reflection {
    double tau = 0;
    double head = 0;   ///< What the vector's first element becomes. The others become zero.
    double scale = 0;  ///< `v` was the vector, less `head` in its first element, times this.
};

/// Replaces the vector by the `v`, starting with 1, that reflects it onto its first axis.
Reflection make_reflection(const Crew& crew, Block x) noexcept;

/// The orthogonal product of reflections, from first to last. Column `k` of `vectors` holds a `v`
/// that starts at row `k`; its 1 and what is above that are not read.
struct Reflections {
    Block vectors;
    std::vector<double> taus;

    /// Multiplies `a` by the product, from the left.
    void apply(const Crew& crew, Block a) const;
    /// Turns zeros into the first columns of the product, at least one for each reflection.
    void expand(const Crew& crew, Block zeros) const;
};

/// Leaves the triangular factor on and above the diagonal, and the orthogonal one below it.
Reflections triangularise(const Crew& crew, Block a);

}  // namespace keel::cpu::factor
