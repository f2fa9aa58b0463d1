#pragma once

#include "backends/cpu/loops/simd.hpp"

#include <sleef.h>

#include <concepts>

// SLEEF's functions as overloads on Vector<float> and Vector<double>, faults included: call them
// through vector_math.hpp.
//
// These are the entry points for one instruction set, which skip SLEEF's dispatcher, in their
// "finz" and "cinz" forms. The ordinary sin, cos and tan change their argument reduction for the
// whole vector when one lane is large, so a result would depend on its neighbours.

#ifdef __AVX512F__
#define KEEL_SLEEF_FLOAT(name, bound) Sleef_finz_##name##f16_##bound##avx512f
#define KEEL_SLEEF_DOUBLE(name, bound) Sleef_finz_##name##d8_##bound##avx512f
#elif defined(__AVX2__)
#define KEEL_SLEEF_FLOAT(name, bound) Sleef_finz_##name##f8_##bound##avx2
#define KEEL_SLEEF_DOUBLE(name, bound) Sleef_finz_##name##d4_##bound##avx2
#elif defined(__aarch64__)
#define KEEL_SLEEF_FLOAT(name, bound) Sleef_finz_##name##f4_##bound##advsimd
#define KEEL_SLEEF_DOUBLE(name, bound) Sleef_finz_##name##d2_##bound##advsimd
#else
#define KEEL_SLEEF_FLOAT(name, bound) Sleef_cinz_##name##f4_##bound##sse2
#define KEEL_SLEEF_DOUBLE(name, bound) Sleef_cinz_##name##d2_##bound##sse2
#endif

#define KEEL_SLEEF_FUNCTION(name, bound)                        \
    template <std::same_as<Vector<float>>... Operands>          \
    inline Vector<float> name(Operands... operands) noexcept {  \
        return KEEL_SLEEF_FLOAT(name, bound)(operands...);      \
    }                                                           \
    template <std::same_as<Vector<double>>... Operands>         \
    inline Vector<double> name(Operands... operands) noexcept { \
        return KEEL_SLEEF_DOUBLE(name, bound)(operands...);     \
    }

namespace keel::cpu::sleef {

// u35 is within 3.5 ULP, and u10 within 1.
KEEL_SLEEF_FUNCTION(pow, u10)
KEEL_SLEEF_FUNCTION(expm1, u10)
KEEL_SLEEF_FUNCTION(log2, u35)
KEEL_SLEEF_FUNCTION(log10, u10)
KEEL_SLEEF_FUNCTION(sin, u35)
KEEL_SLEEF_FUNCTION(cos, u35)
KEEL_SLEEF_FUNCTION(tan, u35)
KEEL_SLEEF_FUNCTION(asin, u35)
KEEL_SLEEF_FUNCTION(acos, u35)
KEEL_SLEEF_FUNCTION(atan, u35)
KEEL_SLEEF_FUNCTION(atan2, u35)
KEEL_SLEEF_FUNCTION(sinh, u35)
KEEL_SLEEF_FUNCTION(cosh, u35)
KEEL_SLEEF_FUNCTION(asinh, u10)
KEEL_SLEEF_FUNCTION(acosh, u10)
KEEL_SLEEF_FUNCTION(atanh, u10)
KEEL_SLEEF_FUNCTION(hypot, u35)
KEEL_SLEEF_FUNCTION(erfc, u15)
KEEL_SLEEF_FUNCTION(exp2, u10)
KEEL_SLEEF_FUNCTION(cbrt, u10)

}  // namespace keel::cpu::sleef

#undef KEEL_SLEEF_FUNCTION
#undef KEEL_SLEEF_DOUBLE
#undef KEEL_SLEEF_FLOAT
