#pragma once

#include "conformance/reference/samples.hpp"
#include "conformance/reference/table.hpp"

#include <keel/array.hpp>
#include <keel/shape.hpp>

#include <array>
#include <cstdint>
#include <vector>

// Subscripts that hold index arrays and masks.

namespace keel::reference {

/// The flat positions that a subscript selects from an array of this shape, in the shape that NumPy
/// gives the selection. It downloads the index arrays, and trusts them.
Table places(const Shape& shape, const Subscript& subscript);

/// The places that take_along_axis() reads.
Table places_along(const Shape& shape, const Table& indices, std::int64_t axis);

/// Positions along an axis of `size` elements, negative ones too if the dtype has them.
Array random_positions(Random& random, std::int64_t size, const Shape& shape, DType dtype = int64);

/// For an array of (4, 3, 5, 2): each way to mix arrays with each other and with other entries.
std::vector<Subscript> mixed_subscripts(Random& random);

inline constexpr std::array index_dtypes{int8, int16, int32, int64, uint8, uint16, uint32, uint64};

}  // namespace keel::reference
