#include "ops/operands.hpp"

#include <keel/elementwise.hpp>

namespace keel {
namespace {

using kernels::Opcode;

Array in_floats(Opcode opcode, std::initializer_list<Operand> list) {
    const Operands operands(traits(opcode).name, list);
    return operands.apply(opcode, operands.float_dtype());
}

}  // namespace

// clang-format off
Array sqrt(const Array& x) { return in_floats(Opcode::Sqrt, {x}); }
Array cbrt(const Array& x) { return in_floats(Opcode::Cbrt, {x}); }
Array exp(const Array& x) { return in_floats(Opcode::Exp, {x}); }
Array exp2(const Array& x) { return in_floats(Opcode::Exp2, {x}); }
Array expm1(const Array& x) { return in_floats(Opcode::Expm1, {x}); }
Array log(const Array& x) { return in_floats(Opcode::Log, {x}); }
Array log1p(const Array& x) { return in_floats(Opcode::Log1p, {x}); }
Array log2(const Array& x) { return in_floats(Opcode::Log2, {x}); }
Array log10(const Array& x) { return in_floats(Opcode::Log10, {x}); }
Array sin(const Array& x) { return in_floats(Opcode::Sin, {x}); }
Array cos(const Array& x) { return in_floats(Opcode::Cos, {x}); }
Array tan(const Array& x) { return in_floats(Opcode::Tan, {x}); }
Array asin(const Array& x) { return in_floats(Opcode::Asin, {x}); }
Array acos(const Array& x) { return in_floats(Opcode::Acos, {x}); }
Array atan(const Array& x) { return in_floats(Opcode::Atan, {x}); }
Array sinh(const Array& x) { return in_floats(Opcode::Sinh, {x}); }
Array cosh(const Array& x) { return in_floats(Opcode::Cosh, {x}); }
Array tanh(const Array& x) { return in_floats(Opcode::Tanh, {x}); }
Array asinh(const Array& x) { return in_floats(Opcode::Asinh, {x}); }
Array acosh(const Array& x) { return in_floats(Opcode::Acosh, {x}); }
Array atanh(const Array& x) { return in_floats(Opcode::Atanh, {x}); }
Array erf(const Array& x) { return in_floats(Opcode::Erf, {x}); }
Array erfc(const Array& x) { return in_floats(Opcode::Erfc, {x}); }
Array atan2(Operand a, Operand b) { return in_floats(Opcode::Atan2, {a, b}); }
Array hypot(Operand a, Operand b) { return in_floats(Opcode::Hypot, {a, b}); }
Array copysign(Operand a, Operand b) { return in_floats(Opcode::CopySign, {a, b}); }
// clang-format on

}  // namespace keel
