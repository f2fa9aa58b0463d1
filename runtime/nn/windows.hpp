#pragma once

#include <keel/array.hpp>
#include <keel/manipulation.hpp>
#include <keel/scalar.hpp>
#include <keel/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace keel::nn {

/// How a window moves along one axis.
struct Sweep {
    std::int64_t taps;
    std::int64_t stride;
    std::int64_t dilation;
    Padding padding;
    std::int64_t places;  ///< At how many it stops.

    std::int64_t span() const noexcept { return ((taps - 1) * dilation) + 1; }
};

/// One for each of an array's last axes.
using Sweeps = std::vector<Sweep>;

/// As a user gives them: each has one number for each spatial axis, or one for all.
struct WindowSizes {
    Dims window;
    Dims stride;
    Dims padding;
    Dims dilation = 1;
};

/// For the last `rank` axes of the shape. Throws if a size is out of range, or no window fits.
Sweeps checked_sweeps(std::string_view function, const Shape& shape, std::size_t rank,
                      const WindowSizes& sizes);

/// A view of the padded array, with the axes (taps…, the leading ones…, places…).
Array windows_of(const Array& x, const Sweeps& sweeps, Scalar padding);

}  // namespace keel::nn
