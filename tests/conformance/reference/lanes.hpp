#pragma once

#include "conformance/reference/table.hpp"

#include <keel/dtype.hpp>
#include <keel/shape.hpp>

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

// A table as its 1-D lanes, so that a reference for one lane serves every shape and axis. Nothing
// here rounds, and axes are not negative.

namespace keel::reference {

/// An element of any dtype.
using Entry = std::complex<Number>;
using Lane = std::vector<Entry>;

/// All elements, in row-major order.
Lane entries(const Table& x);
/// A real dtype drops the imaginary parts.
Table from_entries(DType dtype, const Shape& shape, const Lane& lane);
/// A 1-D table of int64.
Table from_positions(const std::vector<std::int64_t>& positions);

/// Replaces each lane along an axis with one of `length` elements.
Table along(const Table& x, std::int64_t axis, DType dtype, std::int64_t length,
            const std::function<Lane(const Lane&)>& change);
/// Replaces the elements along these ascending axes with one.
Table over(const Table& x, const Dims& axes, bool keepdims, DType dtype,
           const std::function<Entry(const Lane&)>& fold);

bool has_nan(const Entry& entry);
Lane without_nans(Lane lane);
/// The largest modulus that is finite, or 0.
Number largest_size(const Table& x);

/// NumPy's order for sorting, in which the two zeros are equal.
bool goes_before(const Entry& a, const Entry& b);
/// The positions that sort a lane. Equal elements keep their order.
std::vector<std::int64_t> stable_order(const Lane& lane, bool descending = false);
/// What argsort() and sort() give.
Table order_of(const Table& x, std::int64_t axis, bool descending);
Table sorted(const Table& x, std::int64_t axis, bool descending);

/// Floats and complex numbers.
bool is_inexact(DType dtype);
/// The dtypes of what sum(), mean() and var() give.
DType total_dtype(DType dtype);
DType mean_dtype(DType dtype);
DType spread_dtype(DType dtype);

}  // namespace keel::reference
