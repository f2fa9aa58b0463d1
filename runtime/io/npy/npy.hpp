#pragma once

#include "io/source.hpp"
#include "io/stored_array.hpp"

#include <string>
#include <string_view>

// A .npy file is its start (the magic, a version and a header) followed by its elements.

namespace keel::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads up to the first element, and no further.
StoredArray read_npy_start(Source& source);

/// In version 1.0, and padded to a multiple of 64 bytes. Throws if the format lacks the dtype.
std::string npy_start(DType dtype, const Shape& shape);

}  // namespace keel::io
