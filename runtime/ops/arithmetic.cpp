#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <limits>
#include <utility>

namespace keel {
namespace {

using kernels::Opcode;

// NumPy does some arithmetic on bool in int8.
DType as_number(DType dtype) noexcept {
    return dtype == bool_ ? int8 : dtype;
}

// The commonest call, and the one that needs no promotion, broadcast or check: the operands are
// float32 or float64 arrays of one session, dtype and shape, or real numbers. Gives null
// for any other.
template <std::size_t Count>
NodeRef of_like_floats(Opcode opcode, const std::array<const Operand*, Count>& operands) {
    std::array<Node*, Count> nodes{};
    const Node* model = nullptr;
    for (std::size_t i = 0; i < Count; ++i) {
        const Array* const array = operands[i]->array();
        if (array == nullptr ? is_complex(operands[i]->scalar().dtype()) : !array->valid())
            return {};
        if (array == nullptr) continue;
        nodes[i] = &node_of({}, *array);
        if (model == nullptr) {
            model = nodes[i];
        } else if (nodes[i]->dtype() != model->dtype() || nodes[i]->engine() != model->engine() ||
                   nodes[i]->shape() != model->shape()) {
            return {};
        }
    }
    if (model == nullptr || (model->dtype() != float32 && model->dtype() != float64)) return {};

    const auto input = [&](std::size_t i) {
        if (i >= Count) return NodeRef();
        if (nodes[i] != nullptr) return NodeRef(*nodes[i]);
        const auto number = operands[i]->scalar().template as<double>();
        return graph::constant(
            model->engine(), model->shape(),
            model->dtype() == float64 ? Value::of(number) : Value::of(static_cast<float>(number)));
    };
    return graph::elementwise(opcode, model->dtype(), {input(0), input(1), input(2)});
}

template <typename Otherwise, std::same_as<Operand>... Each>
Array apply_or(Opcode opcode, const Otherwise& otherwise, const Each&... operands) {
    NodeRef node = of_like_floats<sizeof...(Each)>(opcode, {&operands...});
    return node.get() != nullptr ? to_array(std::move(node)) : otherwise();
}

// For two bools, NumPy's sum and product are logic.
Array sum_or_product(std::string_view function, Opcode opcode, Opcode on_bools, Operand a,
                     Operand b) {
    const std::array list{a, b};
    const Operands operands(function, list);
    const DType dtype = operands.dtype();
    return operands.apply(dtype == bool_ ? on_bools : opcode, dtype);
}

Array in_numbers(std::string_view function, Opcode opcode, Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands(function, list);
    return operands.apply(opcode, as_number(operands.dtype()));
}

Array true_divide(std::string_view function, Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands(function, list);
    const DType dtype = operands.dtype();
    return operands.apply(Opcode::Divide, inexact_dtype(dtype));
}

Array round_floats(std::string_view function, Opcode opcode, const Array& x) {
    return is_inexact(node_of(function, x).dtype()) ? apply_promoted(function, opcode, {x}) : x;
}

// By squaring, so that the powers of i, for one, are exact.
Array whole_power(Array base, int exponent) {
    std::optional<Array> product;
    for (int rest = std::abs(exponent); rest > 0; rest /= 2, base = square(base)) {
        if (rest % 2 == 1) product = product ? multiply(*product, base) : base;
    }
    if (!product) return ones_like(base);
    return exponent < 0 ? reciprocal(*product) : *product;
}

// A general power costs some forty times as much as these.
std::optional<Array> cheap_power(const Array& base, double exponent) {
    if (exponent == 2) return square(base);
    if (exponent == -1) return reciprocal(base);
    if (is_complex(base.dtype()) && std::abs(exponent) < 100 && exponent == std::trunc(exponent)) {
        return whole_power(base, static_cast<int>(exponent));
    }
    if (exponent != 0.5) return std::nullopt;
    if (is_complex(base.dtype())) return sqrt(base);
    // Unlike sqrt, pow gives +0 for -0 and +inf for -inf.
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return where(equal(base, -infinity), infinity, abs(sqrt(base)));
}

// A number beyond the end of an integer dtype bounds nothing.
bool has_effect(const std::optional<Operand>& bound, DType dtype, bool is_lower) {
    if (!bound) return false;
    if (bound->array() != nullptr || fits(bound->scalar(), dtype)) return true;
    return is_inexact(bound->scalar().dtype()) || (bound->scalar().as<double>() < 0) != is_lower;
}

}  // namespace

Array astype(const Array& x, DType dtype) {
    return to_array(
        converted("astype", NodeRef(node_of("astype", x)), checked_dtype("astype", dtype)));
}

Array add(Operand a, Operand b) {
    const auto in_general = [&] { return sum_or_product("add", Opcode::Add, Opcode::Or, a, b); };
    return apply_or(Opcode::Add, in_general, a, b);
}

Array subtract(Operand a, Operand b) {
    const auto in_general = [&] { return apply_promoted("subtract", Opcode::Subtract, {a, b}); };
    return apply_or(Opcode::Subtract, in_general, a, b);
}

Array multiply(Operand a, Operand b) {
    const auto in_general = [&] {
        return sum_or_product("multiply", Opcode::Multiply, Opcode::And, a, b);
    };
    return apply_or(Opcode::Multiply, in_general, a, b);
}

Array divide(Operand a, Operand b) {
    const auto in_general = [&] { return true_divide("divide", a, b); };
    return apply_or(Opcode::Divide, in_general, a, b);
}

Array floor_divide(Operand a, Operand b) {
    return in_numbers("floor_divide", Opcode::FloorDivide, a, b);
}

Array remainder(Operand a, Operand b) {
    return in_numbers("remainder", Opcode::Remainder, a, b);
}

Array pow(Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands("pow", list);
    const DType dtype = as_number(operands.dtype());
    if (b.array() == nullptr && b.scalar().imag() == 0) {
        const auto exponent = b.scalar().as<double>();
        if (exponent < 0 && !is_inexact(dtype)) {
            fail(StatusCode::InvalidArgument,
                 "pow: {} cannot be raised to the negative power {}. Convert it to a float first",
                 dtype, to_string(b.scalar()));
        }
        if (auto result = cheap_power(operands.array(0, dtype), exponent)) return *result;
    }
    return operands.apply(Opcode::Pow, dtype);
}

Array fma(Operand a, Operand b, Operand c) {
    if (NodeRef node = of_like_floats<3>(Opcode::Fma, {&a, &b, &c}); node.get() != nullptr) {
        return to_array(std::move(node));
    }
    const std::array list{a, b, c};
    const Operands operands("fma", list);
    const DType dtype = operands.dtype();
    if (is_inexact(dtype)) return operands.apply(Opcode::Fma, dtype);
    return add(multiply(operands.array(0, dtype), operands.array(1, dtype)),
               operands.array(2, dtype));
}

Array negative(const Array& x) {
    return apply_promoted("negative", Opcode::Negative, {x});
}

Array positive(const Array& x) {
    required_dtype("positive", x, Takes::Numbers);
    return x;
}

Array abs(const Array& x) {
    Node& node = node_of("abs", x);
    if (kind_of(node.dtype()) < DTypeKind::Signed) return x;
    return to_array(graph::elementwise(Opcode::Abs, real_dtype(node.dtype()), {NodeRef(node)}));
}

Array sign(const Array& x) {
    return apply_promoted("sign", Opcode::Sign, {x});
}

Array square(const Array& x) {
    return in_numbers("square", Opcode::Multiply, x, x);
}

Array reciprocal(const Array& x) {
    return true_divide("reciprocal", 1, x);
}

Array maximum(Operand a, Operand b) {
    return apply_promoted("maximum", Opcode::Maximum, {a, b});
}

Array minimum(Operand a, Operand b) {
    return apply_promoted("minimum", Opcode::Minimum, {a, b});
}

Array clip(const Array& x, std::optional<Operand> min, std::optional<Operand> max) {
    const DType dtype = required_dtype("clip", x, Takes::Ordered);
    Array result = x;
    if (min && has_effect(min, dtype, true))
        result = apply_promoted("clip", Opcode::Maximum, {result, *min});
    if (max && has_effect(max, dtype, false))
        result = apply_promoted("clip", Opcode::Minimum, {result, *max});
    if (is_float(result.dtype()) && !is_float(dtype)) {
        fail(StatusCode::InvalidType,
             "clip: an array of {} cannot hold bounds that promote it to {}", dtype,
             result.dtype());
    }
    return astype(result, dtype);
}

Array floor(const Array& x) {
    return round_floats("floor", Opcode::Floor, x);
}

Array ceil(const Array& x) {
    return round_floats("ceil", Opcode::Ceil, x);
}

Array trunc(const Array& x) {
    return round_floats("trunc", Opcode::Trunc, x);
}

Array round(const Array& x) {
    return round_floats("round", Opcode::Round, x);
}

}  // namespace keel
