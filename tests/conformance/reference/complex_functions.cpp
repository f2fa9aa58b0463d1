#include "conformance/reference/complex_functions.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace keel::reference {
namespace {

using Z = ComplexValue;

/// Computes in the parts' own type, since rounding a wider result would round twice.
template <typename Operation>
Z on_parts(Z a, Z b, DType dtype, Operation operation) {
    if (dtype == complex64) return operation(std::complex<float>(a), std::complex<float>(b));
    return operation(std::complex<double>(a), std::complex<double>(b));
}

Z textbook_product(Z x, Z y, DType dtype) {
    return on_parts(x, y, dtype, [](auto a, auto b) {
        return Z(a.real() * b.real() - a.imag() * b.imag(),
                 a.real() * b.imag() + a.imag() * b.real());
    });
}

/// Smith's formula, with the roundings that NumPy has.
Z smith_quotient(Z x, Z y, DType dtype) {
    if (y == Z()) return {x.real() / std::abs(y), x.imag() / std::abs(y)};
    return on_parts(x, y, dtype, [](auto a, auto b) {
        if (std::abs(b.real()) >= std::abs(b.imag())) {
            const auto ratio = b.imag() / b.real();
            const auto scale = 1 / (b.real() + b.imag() * ratio);
            return Z((a.real() + a.imag() * ratio) * scale, (a.imag() - a.real() * ratio) * scale);
        }
        const auto ratio = b.real() / b.imag();
        const auto scale = 1 / (b.imag() + b.real() * ratio);
        return Z((a.real() * ratio + a.imag()) * scale, (a.imag() * ratio - a.real()) * scale);
    });
}

Z exp_minus_one(Z z, Z /*b*/, DType /*dtype*/) {
    if (!(std::abs(z.real()) < 1)) return std::exp(z) - 1.0L;
    const Number half_sine = std::sin(z.imag() / 2);
    return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine,
            std::exp(z).imag()};
}

Z log_of_one_plus(Z z, Z /*b*/, DType /*dtype*/) {
    const Z plain = std::log(z + 1.0L);
    if (!(std::abs(z) < 0.5L)) return plain;
    return {std::log1p(2 * z.real() + std::norm(z)) / 2, plain.imag()};
}

Z power(Z a, Z b, DType /*dtype*/) {
    if (b == Z()) return 1;
    return a == Z() && b.real() > 0 ? Z() : std::exp(b * std::log(a));
}

Z direction(Z z, Z /*b*/, DType /*dtype*/) {
    if (std::isnan(z.real()) || std::isnan(z.imag())) return {nan, nan};
    return z == Z() ? Z() : z / std::abs(z);
}

Z made_finite(Z z, Z /*b*/, DType dtype) {
    const auto part = [&](Number x) {
        return function("nan_to_num").element({part_dtype(dtype), x, 0, 0});
    };
    return {part(z.real()), part(z.imag())};
}

Z complex_truth(bool value) {
    return value ? 1 : 0;
}

using enum Precision;

constexpr auto complex_forms = std::to_array<ComplexForm>({
    {"add",
     [](Z a, Z b, DType dtype) {
         return on_parts(a, b, dtype, [](auto x, auto y) { return Z(x + y); });
     }},
    {"subtract",
     [](Z a, Z b, DType dtype) {
         return on_parts(a, b, dtype, [](auto x, auto y) { return Z(x - y); });
     }},
    {"multiply", textbook_product},
    {"divide", smith_quotient},
    {"square", [](Z z, Z, DType dtype) { return textbook_product(z, z, dtype); }},
    {"reciprocal", [](Z z, Z, DType dtype) { return smith_quotient(1, z, dtype); }},
    {"pow", power, Approximate},
    {"nan_to_num", made_finite},
    {"equal", [](Z a, Z b, DType) { return complex_truth(a == b); }},
    {"not_equal", [](Z a, Z b, DType) { return complex_truth(a != b); }},
    {"logical_and", [](Z a, Z b, DType) { return complex_truth(a != Z() && b != Z()); }},
    {"logical_or", [](Z a, Z b, DType) { return complex_truth(a != Z() || b != Z()); }},
    {"logical_xor", [](Z a, Z b, DType) { return complex_truth((a != Z()) != (b != Z())); }},
    {"logical_not", [](Z z, Z, DType) { return complex_truth(z == Z()); }},
    {"isnan",
     [](Z z, Z, DType) { return complex_truth(std::isnan(z.real()) || std::isnan(z.imag())); }},
    {"isinf",
     [](Z z, Z, DType) { return complex_truth(std::isinf(z.real()) || std::isinf(z.imag())); }},
    {"isfinite", [](Z z, Z, DType) { return complex_truth(std::isfinite(std::abs(z))); }},
    {"negative", [](Z z, Z, DType) { return -z; }},
    {"positive", [](Z z, Z, DType) { return z; }},
    {"conj", [](Z z, Z, DType) { return std::conj(z); }},
    {"round", [](Z z, Z, DType) { return Z(std::nearbyint(z.real()), std::nearbyint(z.imag())); }},
    {"real", [](Z z, Z, DType) { return Z(z.real()); }, Exact, true},
    {"imag", [](Z z, Z, DType) { return Z(z.imag()); }, Exact, true},
    {"abs", [](Z z, Z, DType) { return Z(std::abs(z)); }, Approximate, true},
    {"angle", [](Z z, Z, DType) { return Z(std::arg(z)); }, Approximate, true},
    {"sign", direction, Approximate},
    {"sqrt", [](Z z, Z, DType) { return std::sqrt(z); }, Approximate},
    {"exp", [](Z z, Z, DType) { return std::exp(z); }, Approximate},
    {"rsqrt", [](Z z, Z, DType) { return 1.0L / std::sqrt(z); }, Approximate},
    {"exp2", [](Z z, Z, DType) { return std::exp(z * std::numbers::ln2_v<Number>); }, Approximate},
    {"expm1", exp_minus_one, Approximate},
    {"log", [](Z z, Z, DType) { return std::log(z); }, Approximate},
    {"log1p", log_of_one_plus, Approximate},
    {"log2", [](Z z, Z, DType) { return std::log(z) / std::numbers::ln2_v<Number>; }, Approximate},
    {"log10", [](Z z, Z, DType) { return std::log(z) / std::numbers::ln10_v<Number>; },
     Approximate},
    {"sin", [](Z z, Z, DType) { return std::sin(z); }, Approximate},
    {"cos", [](Z z, Z, DType) { return std::cos(z); }, Approximate},
    {"tan", [](Z z, Z, DType) { return std::tan(z); }, Approximate},
    {"asin", [](Z z, Z, DType) { return std::asin(z); }, Approximate},
    {"acos", [](Z z, Z, DType) { return std::acos(z); }, Approximate},
    {"atan", [](Z z, Z, DType) { return std::atan(z); }, Approximate},
    {"sinh", [](Z z, Z, DType) { return std::sinh(z); }, Approximate},
    {"cosh", [](Z z, Z, DType) { return std::cosh(z); }, Approximate},
    {"tanh", [](Z z, Z, DType) { return std::tanh(z); }, Approximate},
    {"asinh", [](Z z, Z, DType) { return std::asinh(z); }, Approximate},
    {"acosh", [](Z z, Z, DType) { return std::acosh(z); }, Approximate},
    {"atanh", [](Z z, Z, DType) { return std::atanh(z); }, Approximate},
});

}  // namespace

const ComplexForm* complex_form(std::string_view name) {
    for (const ComplexForm& form : complex_forms) {
        if (form.name == name) return &form;
    }
    return nullptr;
}

}  // namespace keel::reference
