#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "gradients/backward_step.hpp"
#include "kernels/opcode.hpp"

#include <keel/elementwise.hpp>

#include <numbers>

namespace keel::gradients {
namespace {

using kernels::Opcode;
using std::numbers::inv_sqrtpi;
using std::numbers::ln10;
using std::numbers::ln2;

// The cotangent `g` of `y`, times the slope of `y` at `x`.
Array through_unary(const BackwardStep& step, Opcode opcode) {
    const Array& g = step.cotangent();
    const Array x = step.input(0);
    const Array y = step.result();
    switch (opcode) {
        case Opcode::Cast: return astype(g, step.record().inputs[0].dtype);
        case Opcode::Negative: return -g;
        case Opcode::Abs: return g * sign(x);
        case Opcode::Sqrt: return g / (y + y);
        case Opcode::Rsqrt: return g * (-0.5 * y * y * y);
        case Opcode::Cbrt: return g / (3 * y * y);
        case Opcode::Exp: return g * y;
        case Opcode::Exp2: return g * y * ln2;
        case Opcode::Expm1: return g * exp(x);
        case Opcode::Log: return g / x;
        case Opcode::Log1p: return g / (1 + x);
        case Opcode::Log2: return g / (x * ln2);
        case Opcode::Log10: return g / (x * ln10);
        case Opcode::Sin: return g * cos(x);
        case Opcode::Cos: return -g * sin(x);
        case Opcode::Tan: return g * (1 + y * y);
        case Opcode::Asin: return g * rsqrt((1 - x) * (1 + x));
        case Opcode::Acos: return -g * rsqrt((1 - x) * (1 + x));
        case Opcode::Atan: return g / (1 + x * x);
        case Opcode::Sinh: return g * cosh(x);
        case Opcode::Cosh: return g * sinh(x);
        case Opcode::Tanh: return g * (1 - y * y);
        case Opcode::Asinh: return g / hypot(x, 1);
        case Opcode::Acosh: return g * rsqrt(x - 1) * rsqrt(x + 1);
        case Opcode::Atanh: return g / ((1 - x) * (1 + x));
        case Opcode::Erf: return g * (2 * inv_sqrtpi) * exp(-x * x);
        case Opcode::Erfc: return g * (-2 * inv_sqrtpi) * exp(-x * x);
        default: step.refuse(traits(opcode).name);
    }
}

// At a tie, each operand gets half.
Array to_winner(const Array& g, const Array& loses, const Array& ties) {
    return where(loses, 0, where(ties, 0.5 * g, g));
}

// Likewise for `y = f(a, b, …)`, along the operand of this number.
Array through_operand(const BackwardStep& step, Opcode opcode, std::size_t operand) {
    const bool is_first = operand == 0;
    const Array& g = step.cotangent();
    const Array a = step.input(0);
    const Array b = step.input(1);
    const Array& own = is_first ? a : b;
    const Array& other = is_first ? b : a;
    const Array y = step.result();
    switch (opcode) {
        case Opcode::Select: return operand == 1 ? where(a, g, 0) : where(a, 0, g);
        case Opcode::Add: return g;
        case Opcode::Subtract: return is_first ? g : -g;
        case Opcode::Multiply: return g * other;
        case Opcode::Fma: return operand == 2 ? g : g * other;
        case Opcode::Divide: return is_first ? g / b : -(g / b) * y;
        case Opcode::Remainder: return is_first ? g : -g * floor_divide(a, b);
        case Opcode::Maximum: return to_winner(g, own < other, a == b);
        case Opcode::Minimum: return to_winner(g, own > other, a == b);
        case Opcode::CopySign: return g * sign(a) * sign(y);
        case Opcode::Hypot: return g * own / where(y == 0, 1, y);
        case Opcode::Atan2: {
            const Array radius = hypot(a, b);
            return (is_first ? g : -g) * (other / radius) / radius;
        }
        case Opcode::Pow:
            // Zero to a power, and anything to the power zero, are constant.
            if (is_first) return g * b * pow(where((a == 0) & (b == 0), 1, a), b - 1);
            return g * y * log(where(a == 0, 1, a));
        default: step.refuse(traits(opcode).name);
    }
}

// Whether the result only ever jumps as this operand changes.
bool is_flat(Opcode opcode, std::size_t operand) noexcept {
    switch (opcode) {
        case Opcode::Floor:
        case Opcode::Ceil:
        case Opcode::Trunc:
        case Opcode::Round:
        case Opcode::Sign:
        case Opcode::FloorDivide: return true;
        default: return opcode == Opcode::CopySign && operand == 1;
    }
}

}  // namespace

void pull_back(const BackwardStep& step, const graph::Elementwise& origin) {
    const std::vector<graph::Record::Operand>& inputs = step.record().inputs;
    if (is_complex(inputs.back().dtype)) {
        step.refuse(fmt::format("{} of complex numbers", traits(origin.opcode).name));
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (is_flat(origin.opcode, i)) continue;
        step.give(i, [&] {
            return inputs.size() == 1 ? through_unary(step, origin.opcode)
                                      : through_operand(step, origin.opcode, i);
        });
    }
}

}  // namespace keel::gradients
