#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/elementwise.hpp>

namespace keel::python {

void bind_elementwise(nb::module_& module) {
    using Binary = Array(Operand, Operand);
    // clang-format off
    define_all<Array(const Array&)>(module, {{"abs", abs}, {"acos", acos}, {"acosh", acosh},
        {"angle", angle}, {"asin", asin}, {"asinh", asinh}, {"atan", atan}, {"atanh", atanh},
        {"bitwise_invert", bitwise_invert}, {"cbrt", cbrt}, {"ceil", ceil}, {"conj", conj},
        {"cos", cos}, {"cosh", cosh}, {"erf", erf}, {"erfc", erfc}, {"exp", exp}, {"exp2", exp2},
        {"expm1", expm1}, {"floor", floor}, {"imag", imag}, {"isfinite", isfinite},
        {"isinf", isinf}, {"isnan", isnan}, {"log", log}, {"log10", log10}, {"log1p", log1p},
        {"log2", log2}, {"logical_not", logical_not}, {"negative", negative},
        {"positive", positive}, {"real", real}, {"reciprocal", reciprocal}, {"round", round},
        {"rsqrt", rsqrt}, {"sigmoid", sigmoid}, {"sign", sign}, {"signbit", signbit}, {"sin", sin},
        {"sinh", sinh}, {"sqrt", sqrt}, {"square", square}, {"tan", tan}, {"tanh", tanh},
        {"trunc", trunc}});
    define_all<Binary>(module, {{"add", add}, {"bitwise_and", bitwise_and},
        {"bitwise_left_shift", bitwise_left_shift}, {"bitwise_or", bitwise_or},
        {"bitwise_right_shift", bitwise_right_shift}, {"bitwise_xor", bitwise_xor},
        {"floor_divide", floor_divide}, {"maximum", maximum}, {"minimum", minimum},
        {"multiply", multiply}, {"pow", pow}, {"remainder", remainder}, {"subtract", subtract}});
    define_all<Binary>(module, {{"atan2", atan2}, {"copysign", copysign}, {"divide", divide},
        {"hypot", hypot}, {"logaddexp", logaddexp}, {"logical_and", logical_and},
        {"logical_or", logical_or}, {"logical_xor", logical_xor}, {"make_complex", make_complex},
        {"nextafter", nextafter}}, {.huge = HugeInteger::Rounds});
    define_all<Binary>(module, {{"equal", equal}, {"greater", greater},
        {"greater_equal", greater_equal}, {"less", less}, {"less_equal", less_equal},
        {"not_equal", not_equal}}, {.huge = HugeInteger::Exceeds});
    // clang-format on

    define(module, "where", where);
    define(module, "fma", fma);
    define(module, "clip", clip);
    define(module, "nan_to_num",
           [](const Array& x, double nan, std::optional<double> posinf,
              std::optional<double> neginf) { return nan_to_num(x, {nan, posinf, neginf}); });
    define(module, "isclose", [](Operand a, Operand b, double rtol, double atol, bool equal_nan) {
        return isclose(a, b, {rtol, atol, equal_nan});
    });
    define(module, "allclose", [](Operand a, Operand b, double rtol, double atol, bool equal_nan) {
        return allclose(a, b, {rtol, atol, equal_nan});
    });
}

}  // namespace keel::python
