#pragma once

#include <keel/array.hpp>

#include <cstdint>

namespace keel::fft {

enum class Direction : std::int8_t { Forward = -1, Inverse = 1 };

/// The discrete Fourier transform of each row of a complex matrix, unscaled, in maps alone.
Array transform_rows(const Array& rows, Direction direction);

}  // namespace keel::fft
