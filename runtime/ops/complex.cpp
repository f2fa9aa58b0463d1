#include "base/dtype_traits.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>

#include <array>

namespace keel {
namespace {

using kernels::Opcode;

Array part_of(Opcode part, Node& node) {
    return to_array(graph::elementwise(part, real_dtype(node.dtype()), {NodeRef(node)}));
}

}  // namespace

Array make_complex(Operand real, Operand imag) {
    const std::array list{real, imag};
    const Operands operands("make_complex", list);
    operands.require(Takes::Ordered, operands.dtype());
    const DType part = widened(operands.float_dtype());
    return to_array(graph::elementwise(Opcode::MakeComplex, complex_dtype(part),
                                       {operands.node(0, part), operands.node(1, part)}));
}

Array real(const Array& x) {
    Node& node = node_of("real", x);
    return is_complex(node.dtype()) ? part_of(Opcode::Real, node) : x;
}

Array imag(const Array& x) {
    Node& node = node_of("imag", x);
    return is_complex(node.dtype()) ? part_of(Opcode::Imag, node) : zeros_like(x);
}

Array conj(const Array& x) {
    return is_complex(node_of("conj", x).dtype()) ? make_complex(real(x), negative(imag(x))) : x;
}

Array angle(const Array& x) {
    node_of("angle", x);
    return atan2(imag(x), real(x));
}

}  // namespace keel
