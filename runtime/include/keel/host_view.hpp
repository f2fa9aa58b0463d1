#pragma once

#include <keel/dtype.hpp>
#include <keel/shape.hpp>

namespace keel {

/// Elements in host memory.
struct HostView {
    const void* data = nullptr;  ///< The first element, which need not have the lowest address.
    DType dtype = float64;
    Shape shape{};
    Dims strides{};  ///< In elements, and of any sign. None means row-major.
};

}  // namespace keel
