#pragma once

#include "ops/fft/transform.hpp"

#include <keel/array.hpp>

#include <cstdint>

namespace keel::fft {

/// As transform_rows(), in maps alone and without the divisor, for a matrix whose rows have the
/// right length.
Array transform_in_maps(const Transform& transform, const Array& rows, std::int64_t length);

}  // namespace keel::fft
