#include "backends/cpu/loops/apply.hpp"
#include "backends/cpu/loops/arithmetic.hpp"
#include "backends/cpu/loops/element_loop.hpp"
#include "base/visit_dtype.hpp"

#include <cmath>

namespace keel::cpu {
namespace {

using enum kernels::Opcode;
using kernels::Opcode;

template <typename... Operands, typename Function>
constexpr ElementLoop loop_of(Function /*function*/) noexcept {
    return apply<Function, Operands...>;
}

template <typename T>
ElementLoop find_for_anything(Opcode opcode) noexcept {
    switch (opcode) {
        case Select:
            return loop_of<std::uint8_t, T>(
                [](std::uint8_t c, T a, T b) { return c != 0 ? a : b; });
        case Maximum: return loop_of<T>([](T a, T b) { return greater_of(a, b); });
        case Minimum: return loop_of<T>([](T a, T b) { return lesser_of(a, b); });
        case Equal: return loop_of<T>([](T a, T b) { return a == b; });
        case NotEqual: return loop_of<T>([](T a, T b) { return a != b; });
        case Less: return loop_of<T>([](T a, T b) { return a < b; });
        case LessEqual: return loop_of<T>([](T a, T b) { return a <= b; });
        default: return nullptr;
    }
}

// Signed and unsigned integers of one width share these.
template <std::unsigned_integral T>
ElementLoop find_for_bits(Opcode opcode) noexcept {
    switch (opcode) {
        case Add: return loop_of<T>([](T a, T b) { return static_cast<T>(a + b); });
        case Subtract: return loop_of<T>([](T a, T b) { return static_cast<T>(a - b); });
        case Multiply: return loop_of<T>([](T a, T b) { return static_cast<T>(wrapping(a) * b); });
        case Negative: return loop_of<T>([](T a) { return negate(a); });
        case And: return loop_of<T>([](T a, T b) { return static_cast<T>(a & b); });
        case Or: return loop_of<T>([](T a, T b) { return static_cast<T>(a | b); });
        case Xor: return loop_of<T>([](T a, T b) { return static_cast<T>(a ^ b); });
        case Not: return loop_of<T>([](T a) { return static_cast<T>(~a); });
        case ShiftLeft: return loop_of<T>([](T a, T b) { return shift_left(a, b); });
        default: return nullptr;
    }
}

template <std::integral T>
ElementLoop find_for(Opcode opcode) noexcept {
    switch (opcode) {
        case FloorDivide: return loop_of<T>([](T a, T b) { return floor_quotient(a, b); });
        case Remainder: return loop_of<T>([](T a, T b) { return floor_remainder(a, b); });
        case Pow: return loop_of<T>([](T a, T b) { return power(a, b); });
        case Abs: return loop_of<T>([](T a) { return is_negative(a) ? negate(a) : a; });
        case Sign:
            return loop_of<T>([](T a) { return static_cast<T>(is_negative(a) ? -1 : a > 0); });
        case ShiftRight: return loop_of<T>([](T a, T b) { return shift_right(a, b); });
        default: break;
    }
    const ElementLoop loop = find_for_bits<std::make_unsigned_t<T>>(opcode);
    return loop != nullptr ? loop : find_for_anything<T>(opcode);
}

// The cheapest arithmetic on floats is not here, since chains do it.
template <std::floating_point T>
ElementLoop find_for(Opcode opcode) noexcept {
    using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
    switch (opcode) {
        case FloorDivide: return loop_of<T>([](T a, T b) { return floor_quotient(a, b); });
        case Remainder: return loop_of<T>([](T a, T b) { return floor_remainder(a, b); });
        case Fma: return loop_of<T>([](T a, T b, T c) { return std::fma(a, b, c); });
        case Abs: return loop_of<T>([](T a) { return std::abs(a); });
        case Sign:
            return loop_of<T>([](T a) {
                const T zero_or_nan = a + 0;
                return std::abs(a) > 0 ? std::copysign(T{1}, a) : zero_or_nan;
            });
        case Floor: return loop_of<T>([](T a) { return std::floor(a); });
        case Ceil: return loop_of<T>([](T a) { return std::ceil(a); });
        case Trunc: return loop_of<T>([](T a) { return std::trunc(a); });
        case Round: return loop_of<T>([](T a) { return std::nearbyint(a); });
        case CopySign: return loop_of<T>([](T a, T b) { return std::copysign(a, b); });
        case SignBit: return loop_of<Bits>([](Bits a) { return a < 0; });
        case Sqrt: return loop_of<T>([](T a) { return std::sqrt(a); });
        default: return find_for_anything<T>(opcode);
    }
}

template <typename H>
ElementLoop find_for_half(DType from) noexcept {
    if (from == float32) return loop_of<float>([](float a) { return H(a).bits(); });
    return loop_of<std::uint16_t>([](std::uint16_t a) -> float { return H::from_bits(a); });
}

}  // namespace

ElementLoop find_exact_loop(Opcode opcode, DType dtype) noexcept {
    if (opcode == PackFloat16 || opcode == UnpackFloat16) return find_for_half<Float16>(dtype);
    if (opcode == PackBFloat16 || opcode == UnpackBFloat16) return find_for_half<BFloat16>(dtype);
    if (dtype == bool_ && opcode == Not) {
        return loop_of<std::uint8_t>([](std::uint8_t a) { return a == 0; });
    }
    return visit_dtype(dtype, [&]<typename T>() { return find_for<Stored<T>>(opcode); });
}

}  // namespace keel::cpu
