#include "base/dtype_traits.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>

#include <array>
#include <limits>

namespace keel {
namespace {

using kernels::Opcode;

/// Kernels have no "greater": it is "less" with the operands the other way round.
struct Comparison {
    std::string_view function;
    Opcode opcode;
    std::size_t left = 0;

    // What it gives when one operand is known to be less than the other.
    bool outcome(std::size_t lesser) const noexcept {
        return opcode == Opcode::NotEqual || (opcode != Opcode::Equal && lesser == left);
    }

    Array apply(const Operands& operands, DType dtype) const {
        return to_array(graph::elementwise(
            opcode, bool_, {operands.node(left, dtype), operands.node(1 - left, dtype)}));
    }
};

Array compare(const Comparison& comparison, Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands(comparison.function, list);
    const DType dtype = operands.dtype();
    operands.require(traits(comparison.opcode).takes, dtype);
    for (const std::size_t side : {0U, 1U}) {
        if (list[side].array() == nullptr && !fits(list[side].scalar(), dtype)) {
            const std::size_t lesser = list[side].scalar().as<double>() < 0 ? side : 1 - side;
            return to_array(operands.constant(Value::of(comparison.outcome(lesser))));
        }
    }
    // A signed integer with a uint64 promotes to float64, which cannot tell neighbours apart.
    if (is_float(dtype) && a.array() != nullptr && b.array() != nullptr &&
        is_integer(a.array()->dtype()) && is_integer(b.array()->dtype())) {
        const std::size_t signed_side = a.array()->dtype() == uint64 ? 1 : 0;
        const Array is_negative = to_array(graph::elementwise(
            Opcode::Less, bool_,
            {operands.node(signed_side, int64), operands.constant({.dtype = int64})}));
        return where(is_negative, comparison.outcome(signed_side),
                     comparison.apply(operands, uint64));
    }
    return comparison.apply(operands, dtype);
}

Array on_truths(std::string_view function, Opcode opcode, std::initializer_list<Operand> list) {
    return Operands(function, list).apply(opcode, bool_);
}

Array shift(std::string_view function, Opcode opcode, Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands(function, list);
    return operands.apply(opcode, operands.dtype() == bool_ ? int8 : operands.dtype());
}

bool holds_floats(std::string_view function, const Array& x) {
    return is_inexact(node_of(function, x).dtype());
}

}  // namespace

Array where(const Array& condition, Operand a, Operand b) {
    const std::array<Operand, 3> list{condition, a, b};
    const Operands operands("where", list);
    const DType dtype = common_dtype("where", std::span(list).subspan(1));
    return to_array(graph::elementwise(
        Opcode::Select, dtype,
        {operands.node(0, bool_), operands.node(1, dtype), operands.node(2, dtype)}));
}

Array isnan(const Array& x) {
    return holds_floats("isnan", x) ? not_equal(x, x) : zeros_like(x, bool_);
}

Array isinf(const Array& x) {
    if (is_complex(node_of("isinf", x).dtype())) return logical_or(isinf(real(x)), isinf(imag(x)));
    return holds_floats("isinf", x) ? equal(abs(x), infinity) : zeros_like(x, bool_);
}

Array isfinite(const Array& x) {
    if (is_complex(node_of("isfinite", x).dtype()))
        return logical_and(isfinite(real(x)), isfinite(imag(x)));
    return holds_floats("isfinite", x) ? less(abs(x), infinity) : ones_like(x, bool_);
}

Array signbit(const Array& x) {
    if (!is_float(required_dtype("signbit", x, Takes::Ordered))) return less(x, 0);
    return to_array(graph::elementwise(Opcode::SignBit, bool_, {NodeRef(node_of("signbit", x))}));
}

Array equal(Operand a, Operand b) {
    return compare({"equal", Opcode::Equal}, a, b);
}

Array not_equal(Operand a, Operand b) {
    return compare({"not_equal", Opcode::NotEqual}, a, b);
}

Array less(Operand a, Operand b) {
    return compare({"less", Opcode::Less}, a, b);
}

Array less_equal(Operand a, Operand b) {
    return compare({"less_equal", Opcode::LessEqual}, a, b);
}

Array greater(Operand a, Operand b) {
    return compare({"greater", Opcode::Less, 1}, a, b);
}

Array greater_equal(Operand a, Operand b) {
    return compare({"greater_equal", Opcode::LessEqual, 1}, a, b);
}

Array logical_and(Operand a, Operand b) {
    return on_truths("logical_and", Opcode::And, {a, b});
}

Array logical_or(Operand a, Operand b) {
    return on_truths("logical_or", Opcode::Or, {a, b});
}

Array logical_xor(Operand a, Operand b) {
    return on_truths("logical_xor", Opcode::Xor, {a, b});
}

Array logical_not(const Array& x) {
    return on_truths("logical_not", Opcode::Not, {x});
}

Array bitwise_and(Operand a, Operand b) {
    return apply_promoted("bitwise_and", Opcode::And, {a, b});
}

Array bitwise_or(Operand a, Operand b) {
    return apply_promoted("bitwise_or", Opcode::Or, {a, b});
}

Array bitwise_xor(Operand a, Operand b) {
    return apply_promoted("bitwise_xor", Opcode::Xor, {a, b});
}

Array bitwise_left_shift(Operand a, Operand b) {
    return shift("bitwise_left_shift", Opcode::ShiftLeft, a, b);
}

Array bitwise_right_shift(Operand a, Operand b) {
    return shift("bitwise_right_shift", Opcode::ShiftRight, a, b);
}

Array bitwise_invert(const Array& x) {
    return apply_promoted("bitwise_invert", Opcode::Not, {x});
}

}  // namespace keel
