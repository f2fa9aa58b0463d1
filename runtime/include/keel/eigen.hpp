#pragma once

#include <keel/array.hpp>
#include <keel/buffers.hpp>
#include <keel/host_view.hpp>
#include <keel/manipulation.hpp>
#include <keel/session.hpp>
#include <keel/status.hpp>

#include <Eigen/Core>

#include <string>
#include <string_view>
#include <type_traits>

// Between arrays and Eigen's dense matrices. A type that is a vector at compile time goes with one
// axis, and any other with two. No other header of Keel needs Eigen.

namespace keel {

namespace detail {

template <typename Plain>
void check_eigen_shape(std::string_view function, const Shape& shape) {
    const auto fits = [](std::int64_t size, int fixed, int most) {
        return fixed != Eigen::Dynamic ? size == fixed : most == Eigen::Dynamic || size <= most;
    };
    const bool is_vector = Plain::IsVectorAtCompileTime;
    if (is_vector && shape.size() == 1 &&
        fits(shape[0], Plain::SizeAtCompileTime, Plain::MaxSizeAtCompileTime)) {
        return;
    }
    if (shape.size() == 2 &&
        fits(shape[0], Plain::RowsAtCompileTime, Plain::MaxRowsAtCompileTime) &&
        fits(shape[1], Plain::ColsAtCompileTime, Plain::MaxColsAtCompileTime)) {
        return;
    }
    const auto words = [](int fixed, int most) -> std::string {
        if (fixed != Eigen::Dynamic) return std::to_string(fixed);
        return most == Eigen::Dynamic ? "n" : "at most " + std::to_string(most);
    };
    throw Error(Status(StatusCode::InvalidArgument,
                       std::string(function) + ": shape " + to_string(shape) +
                           " does not fit an Eigen type of " +
                           words(Plain::RowsAtCompileTime, Plain::MaxRowsAtCompileTime) + " by " +
                           words(Plain::ColsAtCompileTime, Plain::MaxColsAtCompileTime)));
}

/// A value for each axis of a shape that fits Plain, as those of Eigen's rows and columns.
template <typename Plain>
Dims per_eigen_axis(const Dims& values) {
    if (values.size() == 2) return values;
    return Plain::RowsAtCompileTime == 1 ? Dims{1, values[0]} : Dims{values[0], 1};
}

}  // namespace detail

/// Where the elements of a matrix, a block or a map lie: `Borrow borrow(host_view(matrix))`.
template <typename Derived>
    requires((Derived::Flags & Eigen::DirectAccessBit) != 0)
HostView host_view(const Eigen::DenseBase<Derived>& values) {
    const Derived& matrix = values.derived();
    const DType dtype = dtype_of<typename Derived::Scalar>;
    if constexpr (Derived::IsVectorAtCompileTime) {
        return {matrix.data(), dtype, matrix.size(), matrix.innerStride()};
    } else {
        return {matrix.data(),
                dtype,
                {matrix.rows(), matrix.cols()},
                {matrix.rowStride(), matrix.colStride()}};
    }
}

/// A copy of any dense matrix, array or expression.
template <typename Derived>
Array from_eigen(const Eigen::DenseBase<Derived>& values, OptionalSession session = {}) {
    if constexpr ((Derived::Flags & Eigen::DirectAccessBit) != 0) {
        return asarray(host_view(values), session);
    } else {
        return from_eigen(typename Derived::PlainObject(values), session);
    }
}

/// Computes the array straight into an Eigen::Matrix or Eigen::Array, converted as by astype().
template <typename Plain>
Plain to_eigen(const Array& array) {
    detail::check_eigen_shape<Plain>("to_eigen", array.shape());
    const Dims sizes = detail::per_eigen_axis<Plain>(array.shape());
    Plain result;
    result.resize(sizes[0], sizes[1]);
    eval_into(Plain::IsRowMajor || array.ndim() == 1 ? array : matrix_transpose(array),
              result.data(), static_cast<std::size_t>(result.size()),
              dtype_of<typename Plain::Scalar>);
    return result;
}

/// The guard's elements in place, for as long as it lives. Plain's scalar must be of their dtype.
template <typename Plain>
auto eigen_map(const ReadGuard& guard) {
    using Number = typename Plain::Scalar;
    using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const HostView& view = guard.view();
    detail::check_eigen_shape<Plain>("eigen_map", view.shape);
    if (view.dtype != dtype_of<Number>) {
        throw Error(Status(StatusCode::InvalidType,
                           "eigen_map: the elements are " + std::string(to_string(view.dtype)) +
                               ", not " + std::string(to_string(dtype_of<Number>))));
    }
    const Dims sizes = detail::per_eigen_axis<Plain>(view.shape);
    const Dims steps = detail::per_eigen_axis<Plain>(view.strides);
    // Eigen's products take a stride to be positive.
    if ((sizes[0] > 1 && steps[0] <= 0 && sizes[1] > 0) ||
        (sizes[1] > 1 && steps[1] <= 0 && sizes[0] > 0)) {
        throw Error(Status(StatusCode::InvalidArgument,
                           "eigen_map: Eigen cannot take the strides " + to_string(view.strides) +
                               ". Leave out the guard's .strided"));
    }
    return Eigen::Map<const Plain, Eigen::Unaligned, Stride>(
        static_cast<const Number*>(view.data), sizes[0], sizes[1],
        Plain::IsRowMajor ? Stride(steps[0], steps[1]) : Stride(steps[1], steps[0]));
}

template <typename Plain>
void eigen_map(const ReadGuard&& guard) = delete;

}  // namespace keel
