#pragma once

#include <keel/array.hpp>
#include <keel/shape.hpp>

#include <initializer_list>
#include <optional>
#include <string_view>

namespace keel::nn {

/// One call of a function of real floats, which computes in at least float32 and rounds once.
class FloatCall {
public:
    /// Throws unless all that are there hold floats. The result has their promoted dtype, and the
    /// session of `first`.
    FloatCall(std::string_view function, const Array& first,
              std::initializer_list<std::optional<Array>> others = {});

    std::string_view function() const noexcept { return function_; }
    /// The result's.
    DType dtype() const noexcept { return dtype_; }

    /// An operand in the dtype and the session to compute in.
    Array working(const Array& operand) const;
    /// Likewise for one that must broadcast to `shape`.
    Array fitted(std::string_view role, const Array& operand, const Shape& shape) const;
    /// Likewise for one with an element for each place along an axis of `shape`. It is reshaped to
    /// broadcast to that.
    Array along(std::string_view role, const Array& operand, const Shape& shape,
                std::size_t axis) const;

    Array rounded(const Array& result) const;

private:
    std::string_view function_;
    Array first_;
    DType dtype_;
};

}  // namespace keel::nn
