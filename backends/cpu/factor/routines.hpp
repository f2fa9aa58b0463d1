#pragma once

#include "backends/cpu/factor/problem.hpp"

#include <cstdint>

namespace keel::cpu::factor {

enum class Outcome : std::uint8_t {
    Done,
    Singular,
    NotPositiveDefinite,
    NotFinite,
    NotConverged,
    OutOfMemory,
};

// Each does the kernels::Routine of its name for one matrix, in double or in Complex. They
// allocate, and so may throw std::bad_alloc.

template <typename T>
Outcome cholesky(const Problem& problem);
template <typename T>
Outcome lu(const Problem& problem);
template <typename T>
Outcome determinant(const Problem& problem);
template <typename T>
Outcome log_determinant(const Problem& problem);
template <typename T>
Outcome solve(const Problem& problem);
template <typename T>
Outcome solve_lower(const Problem& problem);

template <typename T>
Outcome qr(const Problem& problem);
template <typename T>
Outcome svd(const Problem& problem);

template <typename T>
Outcome eigh(const Problem& problem);
template <typename T>
Outcome eig(const Problem& problem);

}  // namespace keel::cpu::factor
