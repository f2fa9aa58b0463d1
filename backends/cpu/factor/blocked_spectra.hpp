#pragma once

#include "backends/cpu/factor/crew.hpp"
#include "backends/cpu/factor/eigen_reflections.hpp"
#include "backends/cpu/factor/eigen_spectra.hpp"

#include <cstdint>
#include <optional>

// The routines of these names in eigen_reflections.hpp and eigen_spectra.hpp, for large real
// matrices. They may overwrite `a`.

namespace keel::cpu::factor {

Matrix<double> qr_in_place(const Crew& crew, Block a, std::int64_t columns);

std::optional<SingularSystem<double>> tall_svd(const Crew& crew, Block a,
                                               std::int64_t left_columns);

std::optional<Spectrum<double, double>> hermitian_spectrum(const Crew& crew, Block a,
                                                           bool with_vectors);

}  // namespace keel::cpu::factor
