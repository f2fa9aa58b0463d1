#pragma once

#include "backends/cpu/factor/crew.hpp"
#include "backends/cpu/factor/eigen_elimination.hpp"

#include <cstdint>
#include <vector>

// The routines of eigen_elimination.hpp for large real matrices. Each halves its matrix
// recursively, which leaves nearly all the work to matrix products.

namespace keel::cpu::factor {

void substitute(const Crew& crew, Block a, Triangle triangle, Block b);

std::vector<std::int64_t> lu_in_place(const Crew& crew, Block a);

/// Reads only the lower triangle, but spoils the upper one.
bool cholesky_in_place(const Crew& crew, Block a);

/// For symmetric results: takes `left · rightᵀ` from the lower triangle of `a`, and from some of
/// the elements above it.
void subtract_from_lower(const Crew& crew, Block a, Block left, Block right);

}  // namespace keel::cpu::factor
