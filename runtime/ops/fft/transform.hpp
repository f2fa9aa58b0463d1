#pragma once

#include <keel/array.hpp>

#include <cstdint>
#include <string_view>

namespace keel::fft {

enum class Direction : std::int8_t { Forward = -1, Inverse = 1 };

/// What the signal is, along the last axis that is named.
enum class Symmetry : std::uint8_t {
    None,
    RealInput,   ///< So half of the result is enough.
    RealOutput,  ///< From half of the input.
};

struct Transform {
    std::string_view function;
    Direction direction;
    Symmetry symmetry = Symmetry::None;
    double divisor = 1;  ///< Of the result.
};

/// The transform along the last axis, which is first cut or padded to suit a signal of
/// this length. `x` is float32 or float64 for a real input, and else complex. It is a kernel,
/// launched at the call, if the device has that, and else a graph of maps.
Array transform_rows(const Transform& transform, const Array& x, std::int64_t length);

}  // namespace keel::fft
