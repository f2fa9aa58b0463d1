#include "ops/operands.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"

#include <cmath>
#include <string>

namespace keel {
namespace {

using kernels::OpcodeTraits;

OpcodeTraits::Takes category(DType dtype) noexcept {
    if (dtype == bool_) return OpcodeTraits::Bools;
    if (is_complex(dtype)) return OpcodeTraits::Complexes;
    return is_float(dtype) ? OpcodeTraits::Floats : OpcodeTraits::Integers;
}

std::string_view describe(OpcodeTraits::Takes takes) noexcept {
    if (takes == (OpcodeTraits::Bools | OpcodeTraits::Floats)) return "bool or floats";
    switch (takes) {
        case OpcodeTraits::Integers: return "integers";
        case OpcodeTraits::Floats: return "floats";
        case OpcodeTraits::Bits: return "integers or bool";
        case OpcodeTraits::Reals: return "integers or floats";
        case OpcodeTraits::Ordered: return "bool, integers or floats";
        case OpcodeTraits::Inexact: return "floats or complex numbers";
        default: return "integers or floats, or complex numbers";
    }
}

}  // namespace

Value checked_value(std::string_view function, Scalar scalar, DType dtype) {
    if (!fits(scalar, dtype)) {
        const StatusCode code =
            std::isnan(scalar.as<double>()) ? StatusCode::InvalidArgument : StatusCode::Overflow;
        fail(is_complex(scalar.dtype()) ? StatusCode::InvalidType : code,
             "{}: {} does not fit in {}", function, to_string(scalar), dtype);
    }
    // NumPy takes an integer to float32 by way of float64, and to a half by way of float32.
    if (is_half(dtype) && is_integer(scalar.dtype())) return Value::of(scalar).to(dtype);
    return Value::of(is_inexact(dtype) && !is_complex(scalar.dtype()) ? scalar.as<double>()
                                                                      : scalar)
        .to(dtype);
}

DType common_dtype(std::string_view function, std::span<const Operand> operands) {
    Promotion promotion;
    for (const Operand& operand : operands) {
        if (operand.array() != nullptr) {
            promotion.add(node_of(function, *operand.array()).dtype());
        } else {
            promotion.add_weak(operand.scalar().dtype());
        }
    }
    return promotion.result();
}

DType required_dtype(std::string_view function, const Array& x, Takes takes) {
    const DType dtype = node_of(function, x).dtype();
    if ((takes & category(dtype)) == 0) {
        fail(StatusCode::InvalidType, "{}: takes {}, not {}", function, describe(takes), dtype);
    }
    return dtype;
}

Array beside(std::string_view function, const Array& x, const Array& first) {
    return to_array(node_in(function, x, node_of(function, first).engine()));
}

Operands::Operands(std::string_view function, std::span<const Operand> operands)
    : function_(function), operands_(operands) {
    Promotion promotion;
    for (std::size_t i = 0; i < operands.size(); ++i) {
        if (operands[i].array() == nullptr) {
            promotion.add_weak(operands[i].scalar().dtype());
            continue;
        }
        Node& node = node_of(function, *operands[i].array());
        nodes_.at(i) = &node;
        promotion.add(node.dtype());
        if (first_ == nullptr) {
            first_ = &node;
            is_alike_ = true;
        } else if (node.shape() != shape() || node.engine() != first_->engine()) {
            joint_shape_ = broadcast_shapes(function, shape(), node.shape());
            is_alike_ = false;
        }
    }
    dtype_ = promotion.result();
    if (first_ == nullptr) engine_of_numbers_ = engine_of({});
}

DType Operands::float_dtype() const {
    const DType common = dtype();
    if (is_inexact(common) || width_of(common) == 8) return inexact_dtype(common);
    DType widest = float16;
    for (const Operand& operand : operands_) {
        if (operand.array() != nullptr) widest = result_type(widest, operand.array()->dtype());
    }
    return widest;
}

NodeRef Operands::node(std::size_t index, DType dtype) const {
    const Operand& operand = operands_[index];
    Node* const node = nodes_[index];
    if (node == nullptr) return constant(checked_value(function_, operand.scalar(), dtype));
    if (is_alike_ && node->dtype() == dtype) return NodeRef(*node);
    return graph::broadcast(graph::cast(node_in(function_, *operand.array(), engine()), dtype),
                            shape());
}

NodeRef Operands::constant(Value value) const {
    return graph::constant(engine(), shape(), value);
}

void Operands::require(Takes takes, DType dtype) const {
    if ((takes & category(dtype)) == 0) refuse(takes, dtype);
}

void Operands::refuse(Takes takes, DType dtype) const {
    std::string types;
    for (const Operand& operand : operands_) {
        const DType own =
            operand.array() != nullptr ? operand.array()->dtype() : operand.scalar().dtype();
        types += fmt::format("{}{}", types.empty() ? "" : " and ", own);
    }
    fail(StatusCode::InvalidType, "{}: takes {}, not {}{}", function_, describe(takes), types,
         operands_.size() > 1 ? fmt::format(", which promote to {}", dtype) : "");
}

Array Operands::apply(kernels::Opcode opcode, DType dtype) const {
    require(traits(opcode).takes, dtype);
    graph::Inputs inputs;
    for (std::size_t i = 0; i < operands_.size(); ++i) inputs[i] = node(i, dtype);
    return to_array(graph::elementwise(opcode, dtype, std::move(inputs)));
}

Array apply_promoted(std::string_view function, kernels::Opcode opcode,
                     std::initializer_list<Operand> list) {
    const Operands operands(function, list);
    return operands.apply(opcode, operands.dtype());
}

}  // namespace keel
