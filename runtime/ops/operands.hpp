#pragma once

#include "array/handle.hpp"
#include "base/value.hpp"
#include "kernels/opcode.hpp"

#include <keel/array.hpp>

#include <array>
#include <initializer_list>
#include <limits>
#include <memory>
#include <span>
#include <string_view>

namespace keel {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The number as an element of `dtype`. Throws if that is an integer dtype that cannot hold it.
Value checked_value(std::string_view function, Scalar scalar, DType dtype);

/// The dtype in which operands are combined: that of the arrays, unless a number is of a higher
/// kind.
DType common_dtype(std::string_view function, std::span<const Operand> operands);

using Takes = kernels::OpcodeTraits::Takes;

/// The array's dtype. Throws if it is not among those that the function takes.
DType required_dtype(std::string_view function, const Array& x, Takes takes);

/// `x` in the session of `first`. Throws if they are on two devices.
Array beside(std::string_view function, const Array& x, const Array& first);

/// The one to three operands of an element-wise call, checked to broadcast together. It refers to
/// them.
class Operands {
public:
    Operands(std::string_view function, std::span<const Operand> operands);

    /// As common_dtype().
    DType dtype() const noexcept { return dtype_; }
    /// For a function that gives floats: the narrowest that holds every operand.
    DType float_dtype() const;

    /// One operand in the result's session and shape.
    NodeRef node(std::size_t index, DType dtype) const;
    Array array(std::size_t index, DType dtype) const { return to_array(node(index, dtype)); }
    /// The result's shape, filled with `value`.
    NodeRef constant(Value value) const;

    /// Throws unless the function takes `dtype`, to which the operands are converted.
    void require(Takes takes, DType dtype) const;
    /// The opcode on all operands, converted to `dtype`. Throws if it does not take that.
    Array apply(kernels::Opcode opcode, DType dtype) const;

private:
    const std::shared_ptr<graph::Engine>& engine() const noexcept {
        return first_ != nullptr ? first_->engine() : engine_of_numbers_;
    }
    const Shape& shape() const noexcept { return is_alike_ ? first_->shape() : joint_shape_; }
    [[noreturn]] void refuse(Takes takes, DType dtype) const;

    std::string_view function_;
    std::span<const Operand> operands_;
    std::array<Node*, 3> nodes_{};  // Null for a number.
    const Node* first_ = nullptr;
    bool is_alike_ = false;  // There are arrays, and all have one session and shape.
    DType dtype_ = bool_;
    Shape joint_shape_;
    std::shared_ptr<graph::Engine> engine_of_numbers_;
};

/// The opcode on the operands, in their common dtype.
Array apply_promoted(std::string_view function, kernels::Opcode opcode,
                     std::initializer_list<Operand> list);

}  // namespace keel
