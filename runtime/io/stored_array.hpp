#pragma once

#include "base/function_ref.hpp"
#include "io/source.hpp"

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

// Elements as every binary format stores them: one after another, with nothing between.

namespace keel::io {

/// What a file's header says of an array.
struct StoredArray {
    DType dtype = float64;
    Shape shape{};
    bool fortran_order = false;
    bool swapped = false;  ///< Each number's bytes are in the opposite of this machine's order.
};

/// Throws, blaming the file, unless an array can have this shape.
void check_stored_shape(const Shape& shape);

/// For a shape that has been checked.
std::uint64_t stored_bytes(DType dtype, const Shape& shape) noexcept;

/// Throws before it allocates if the source is known to be too short.
Array read_elements(Source& source, const StoredArray& stored, const Session& session);

/// Evaluates the array, and hands its elements over in row-major order, piece by piece.
void write_elements(const Array& array, FunctionRef<void(std::span<const std::byte>)> write);

}  // namespace keel::io
