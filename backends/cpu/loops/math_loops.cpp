#include "backends/cpu/loops/element_loop.hpp"
#include "backends/cpu/loops/simd.hpp"
#include "backends/cpu/loops/vector_math.hpp"

#include <cstdint>

namespace keel::cpu {
namespace {

// The last, partial vector goes through the same function as the others, so that a result does not
// depend on where its element lies.
template <typename T, Vector<T> (*Function)(Vector<T>)>
void unary_loop(void* out, const void* a, const void* /*b*/, const void* /*c*/,
                std::int64_t count) {
    auto* result = static_cast<T*>(out);
    const auto* x = static_cast<const T*>(a);
    std::int64_t i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>) store(result + i, Function(load(x + i)));
    if (const auto rest = static_cast<int>(count - i); rest > 0) {
        store_first(result + i, Function(load_first(x + i, rest)), rest);
    }
}

template <typename T, Vector<T> (*Function)(Vector<T>, Vector<T>)>
void binary_loop(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count) {
    auto* result = static_cast<T*>(out);
    const auto* x = static_cast<const T*>(a);
    const auto* y = static_cast<const T*>(b);
    std::int64_t i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>) {
        store(result + i, Function(load(x + i), load(y + i)));
    }
    if (const auto rest = static_cast<int>(count - i); rest > 0) {
        store_first(result + i, Function(load_first(x + i, rest), load_first(y + i, rest)), rest);
    }
}

template <typename T>
ElementLoop find_loop(kernels::Opcode opcode) noexcept {
    using enum kernels::Opcode;
    switch (opcode) {
        case Pow: return binary_loop<T, math::pow>;
        case Exp: return unary_loop<T, math::exp>;
        case Expm1: return unary_loop<T, math::expm1>;
        case Log: return unary_loop<T, math::log>;
        case Log1p: return unary_loop<T, math::log1p>;
        case Log2: return unary_loop<T, math::log2>;
        case Log10: return unary_loop<T, math::log10>;
        case Sin: return unary_loop<T, math::sin>;
        case Cos: return unary_loop<T, math::cos>;
        case Tan: return unary_loop<T, math::tan>;
        case Asin: return unary_loop<T, math::asin>;
        case Acos: return unary_loop<T, math::acos>;
        case Atan: return unary_loop<T, math::atan>;
        case Atan2: return binary_loop<T, math::atan2>;
        case Sinh: return unary_loop<T, math::sinh>;
        case Cosh: return unary_loop<T, math::cosh>;
        case Tanh: return unary_loop<T, math::tanh>;
        case Asinh: return unary_loop<T, math::asinh>;
        case Acosh: return unary_loop<T, math::acosh>;
        case Atanh: return unary_loop<T, math::atanh>;
        case Hypot: return binary_loop<T, math::hypot>;
        case Erf: return unary_loop<T, math::erf>;
        case Erfc: return unary_loop<T, math::erfc>;
        case Exp2: return unary_loop<T, math::exp2>;
        case Cbrt: return unary_loop<T, math::cbrt>;
        case Rsqrt: return unary_loop<T, math::rsqrt>;
        default: return nullptr;
    }
}

}  // namespace

ElementLoop find_math_loop(kernels::Opcode opcode, DType dtype) noexcept {
    if (dtype == float32) return find_loop<float>(opcode);
    if (dtype == float64) return find_loop<double>(opcode);
    return nullptr;
}

}  // namespace keel::cpu
