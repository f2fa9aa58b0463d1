#pragma once

#include "io/stored_array.hpp"

#include <keel/dtype.hpp>
#include <keel/shape.hpp>

#include <string>
#include <string_view>

namespace keel::io {

/// Reads the Python dictionary that describes a `.npy` file's array, without running it.
/// Throws Error if it is malformed, or describes what Keel cannot hold.
StoredArray parse_npy_header(std::string_view text);

/// The dictionary for a row-major array in this machine's byte order, without padding.
std::string format_npy_header(DType dtype, const Shape& shape);

}  // namespace keel::io
