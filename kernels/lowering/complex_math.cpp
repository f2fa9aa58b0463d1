#include "kernels/lowering/complex_math.hpp"

#include "base/failure.hpp"
#include "kernels/opcode.hpp"

#include <limits>
#include <numbers>

// Every formula is computed for every element, and select() picks the one that holds. The inverse
// functions and tanh follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987).

namespace keel::kernels {
namespace {

using Z = ComplexTerm;
using std::numbers::ln2;
using std::numbers::pi;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Where formulas change, for one precision.
struct Thresholds {
    double huge;           ///< Beyond it, a sum of parts may overflow.
    double tiny;           ///< Below it, their digits may be lost to underflow.
    double far;            ///< Beyond it, 1 is lost in a sum.
    double exp_overflows;  ///< A little below where it does.
    double tanh_is_one;
};

Thresholds thresholds(Z z) noexcept {
    if (z.re.dtype() == float32) return {0x1p125, 0x1p-100, 0x1p24, 88, 10};
    return {0x1p1021, 0x1p-960, 0x1p53, 709, 20};
}

Term is_infinite(Term x) {
    return equal(abs(x), infinity);
}

Term is_finite(Term x) {
    return abs(x) < infinity;
}

Term is_nan(Term x) {
    return apply(Opcode::NotEqual, x, x);
}

Term is_zero(Z z) {
    return equal(z.re, 0) & equal(z.im, 0);
}

Term exceeds(Z z, double size) {
    return (abs(z.re) > size) | (abs(z.im) > size);
}

Term is_within(Z z, double size) {
    return (abs(z.re) < size) & (abs(z.im) < size);
}

Z choose(Term condition, Z a, Z b) {
    return {select(condition, a.re, b.re), select(condition, a.im, b.im)};
}

Z constant(Z like, double re, double im) {
    return {like.re.literal(re), like.re.literal(im)};
}

Z scaled(Z z, TermOrNumber factor) {
    return {z.re * factor, z.im * factor};
}

/// An odd function that is real on the real axis turns into its circular twin between two of these.
Z swapped(Z z) noexcept {
    return {z.im, z.re};
}

/// A factor for a huge number, another for a tiny one, and otherwise 1.
Term rescaling(Z z, double if_huge, double if_tiny) {
    const Thresholds at = thresholds(z);
    return select(exceeds(z, at.huge), if_huge,
                  select(is_within(z, at.tiny), if_tiny, z.re.literal(1)));
}

Z product(Z a, Z b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Smith's method, in the order in which NumPy rounds.
Z quotient(Z a, Z b) {
    const Term is_steep = abs(b.re) < abs(b.im);
    const Z divisor = choose(is_steep, swapped(b), b);
    const Term ratio = divisor.im / divisor.re;
    const Term scale = 1 / (divisor.re + divisor.im * ratio);
    const Z turned = choose(is_steep, {a.re * ratio + a.im, a.im * ratio - a.re},
                            {a.re + a.im * ratio, a.im - a.re * ratio});
    return choose(is_zero(b), scaled(a, infinity), scaled(turned, scale));
}

Z direction(Z z) {
    const Z safe = scaled(z, rescaling(z, 0.25, 0x1p48));
    const Term size = hypot(safe.re, safe.im);
    const auto part = [&](Term own, Term other) {
        const Term share = select(is_infinite(other) | equal(size, 0), 0, own / size);
        const Term whole = select(is_infinite(other), not_a_number, copysign(1, own));
        return select(is_infinite(own), whole, share);
    };
    return {part(safe.re, safe.im), part(safe.im, safe.re)};
}

Z square_root(Z z) {
    const Z safe = scaled(z, rescaling(z, 0.25, 0x1p48));
    const Term major =
        sqrt((abs(safe.re) + hypot(safe.re, safe.im)) * 0.5) * rescaling(z, 2, 0x1p-24);
    const Term minor = select(equal(major, 0), 0, abs(z.im) / (major + major));
    const Z root = choose(z.re < 0, {minor, major}, {major, minor});
    const Z sizes = choose(is_infinite(z.im), constant(z, infinity, infinity), root);
    return {sizes.re, copysign(sizes.im, z.im)};
}

/// exp(x) or exp2(x), which may overflow although its product with a sine does not. So it is in
/// halves if it is large, and in quarters where even those overflow.
struct Growth {
    Growth(Opcode grow, Term x, double overflows)
        : is_large(x > overflows),
          is_vast(x > 2 * overflows),
          first(select(is_large, x * select(is_vast, 0.25, x.literal(0.5)), x).apply(grow)) {}

    /// Multiplies by all factors but the first.
    Term completed(Term product) const {
        const Term quarter = select(is_vast, first, 1);
        return product * select(is_large, first, 1) * quarter * quarter;
    }

    Term is_large;
    Term is_vast;
    Term first;
};

Z from_polar(Opcode grow, Term x, Term angle, double overflows) {
    const Growth size(grow, x, overflows);
    const Z usual{size.completed(size.first * cos(angle)),
                  select(equal(angle, 0), angle, size.completed(size.first * sin(angle)))};
    const Z without_angle{size.first, select(x < 0, copysign(0, angle), not_a_number)};
    return choose(is_infinite(x) & !is_finite(angle), without_angle, usual);
}

Z exponential(Z z) {
    return from_polar(Opcode::Exp, z.re, z.im, thresholds(z).exp_overflows);
}

Z exponential_minus_one(Z z) {
    const Z whole = exponential(z);
    const Term half_sine = sin(z.im * 0.5);
    const Term near = z.re.apply(Opcode::Expm1) * cos(z.im) - 2 * half_sine * half_sine;
    return {select(abs(z.re) < 1, near + 0, whole.re - 1), whole.im};
}

Term log_of_size(Z z) {
    const Z safe = scaled(z, rescaling(z, 0.25, 0x1p48));
    const Term size = hypot(safe.re, safe.im);
    const Term undo = select(exceeds(z, thresholds(z).huge), z.re.literal(2 * ln2), 0);
    const Term far = log(size) + select(is_within(z, thresholds(z).tiny), -48 * ln2, undo);
    const Term major = apply(Opcode::Maximum, abs(z.re), abs(z.im));
    const Term minor = apply(Opcode::Minimum, abs(z.re), abs(z.im));
    const Term near = log1p((major - 1) * (major + 1) + minor * minor) * 0.5;
    return select((major > 0.5) & (major < 2), near, far);
}

Z logarithm(Z z) {
    return {log_of_size(z), atan2(z.im, z.re)};
}

Z logarithm_of_one_plus(Z z) {
    const Z whole = logarithm({z.re + 1, z.im});
    const Term near = log1p(z.re * (z.re + 2) + z.im * z.im) * 0.5;
    return {select(is_within(z, 0.5), near, whole.re), whole.im};
}

Z power(Z base, Z exponent) {
    const Z of_zero =
        choose(exponent.re > 0, constant(base, 0, 0), constant(base, not_a_number, not_a_number));
    const Z usual = exponential(product(exponent, logarithm(base)));
    return choose(is_zero(exponent), constant(base, 1, 0), choose(is_zero(base), of_zero, usual));
}

/// sinh(x) and cosh(x), which `rest` has yet to complete, so that they do not overflow early.
struct Hyperbolic {
    Term sinh;
    Term cosh;
    Growth rest;
};

Hyperbolic hyperbolic(Z z) {
    const Growth size(Opcode::Exp, abs(z.re), thresholds(z).exp_overflows);
    return {select(size.is_large, copysign(size.first * 0.5, z.re), z.re.apply(Opcode::Sinh)),
            select(size.is_large, size.first * 0.5, z.re.apply(Opcode::Cosh)), size};
}

Z hyperbolic_sine(Z z) {
    const auto [sinh, cosh, rest] = hyperbolic(z);
    const Term keeps_real = (equal(z.re, 0) | is_infinite(z.re)) & !is_finite(z.im);
    return {select(keeps_real, z.re, rest.completed(sinh * cos(z.im))),
            select(equal(z.im, 0), z.im, rest.completed(cosh * sin(z.im)))};
}

Z hyperbolic_cosine(Z z) {
    const auto [sinh, cosh, rest] = hyperbolic(z);
    const Term off_axis = rest.completed(sinh * sin(z.im));
    const Term on_axis = select(is_finite(z.im), copysign(1, z.re) * copysign(0, sin(z.im)), 0);
    return {
        select(is_infinite(z.re) & !is_finite(z.im), infinity, rest.completed(cosh * cos(z.im))),
        select(equal(z.re, 0) | equal(z.im, 0), on_axis, off_axis)};
}

Z hyperbolic_tangent(Z z) {
    const Term tangent = z.im.apply(Opcode::Tan);
    const Term secant_squared = 1 + tangent * tangent;
    const Term sinh = z.re.apply(Opcode::Sinh);
    const Term divisor = 1 + secant_squared * sinh * sinh;
    const Z near{secant_squared * sqrt(1 + sinh * sinh) * sinh / divisor, tangent / divisor};
    const Term fading = 4 * tangent / secant_squared * exp(abs(z.re) * -2);
    // At infinity, the Array API standard gives the zero this sign, and C99 that of `fading`.
    const Z far{copysign(1, z.re),
                select(is_finite(z.re) & is_finite(z.im), fading, copysign(0, z.im))};
    const Term is_far =
        ((abs(z.re) > thresholds(z).tanh_is_one) & is_finite(z.im)) | is_infinite(z.re);
    const Z value = choose(is_far, far, near);
    return {select(equal(z.re, 0), z.re, value.re), select(equal(z.im, 0), z.im, value.im)};
}

/// The inverse sine and cosine differ only in these: (sine, height) and (cosine, -height).
struct Arc {
    Term sine;
    Term cosine;
    Term height;
};

Arc arc(Z z) {
    const Z below = square_root({1 - z.re, -z.im});
    const Z above = square_root({1 + z.re, z.im});
    const Term is_far = exceeds(z, thresholds(z).far);
    const Term sine =
        atan2(z.re, select(is_far, abs(z.im), below.re * above.re - below.im * above.im));
    const Term cosine = atan2(select(is_far, abs(z.im), below.re), select(is_far, z.re, above.re));
    const Term height = (below.re * above.im - below.im * above.re).apply(Opcode::Asinh);
    const Term is_imaginary = equal(z.re, 0);
    return {select(is_imaginary, z.re, sine),
            select(is_imaginary, pi / 2, select(is_far, cosine, cosine + cosine)),
            copysign(select(is_far, log_of_size(z) + ln2, height), z.im)};
}

Z inverse_sine(Z z) {
    const Arc parts = arc(z);
    return {parts.sine, parts.height};
}

Z inverse_hyperbolic_tangent(Z z) {
    const Term x = abs(z.re);
    const Term y = z.im;
    const Term gap = 1 - x;
    const Term at_pole = (ln2 - log(abs(y))) * 0.5;
    const Z near{select(equal(gap, 0) & (abs(y) < 1 / thresholds(z).far), at_pole,
                        log1p(4 * x / (gap * gap + y * y)) * 0.25),
                 atan2(y + y, gap * (1 + x) - y * y) * 0.5};
    const Term half_size = hypot(x * 0.5, y * 0.5);
    const Z far{select(is_infinite(half_size), 0, x * 0.25 / half_size / half_size),
                select(is_nan(y) | is_nan(half_size), not_a_number, copysign(pi / 2, y))};
    const Z value = choose(exceeds(z, thresholds(z).far), far, near);
    return {copysign(select(equal(x, 0), 0, value.re), z.re), value.im};
}

}  // namespace

ComplexTerm apply_complex(Opcode opcode, ComplexTerm a, ComplexTerm b) {
    using enum Opcode;
    switch (opcode) {
        case Add: return {a.re + b.re, a.im + b.im};
        case Subtract: return {a.re - b.re, a.im - b.im};
        case Multiply: return product(a, b);
        case Divide: return quotient(a, b);
        case Negative: return {-a.re, -a.im};
        case Round: return {a.re.apply(Round), a.im.apply(Round)};
        case Sign: return direction(a);
        case Sqrt: return square_root(a);
        case Pow: return power(a, b);
        case Exp: return exponential(a);
        case Exp2: return from_polar(Exp2, a.re, a.im * ln2, thresholds(a).exp_overflows / ln2);
        case Expm1: return exponential_minus_one(a);
        case Log: return logarithm(a);
        case Log1p: return logarithm_of_one_plus(a);
        case Log2: return scaled(logarithm(a), std::numbers::log2e);
        case Log10: return scaled(logarithm(a), std::numbers::log10e);
        case Sinh: return hyperbolic_sine(a);
        case Cosh: return hyperbolic_cosine(a);
        case Tanh: return hyperbolic_tangent(a);
        case Sin: return swapped(hyperbolic_sine(swapped(a)));
        case Cos: return hyperbolic_cosine({-a.im, a.re});
        case Tan: return swapped(hyperbolic_tangent(swapped(a)));
        case Asin: return inverse_sine(a);
        case Asinh: return swapped(inverse_sine(swapped(a)));
        case Atanh: return inverse_hyperbolic_tangent(a);
        case Atan: return swapped(inverse_hyperbolic_tangent(swapped(a)));
        case Acos:
        case Acosh: {
            const Arc parts = arc(a);
            if (opcode == Acos) return {parts.cosine, -parts.height};
            return {abs(parts.height), copysign(parts.cosine, a.im)};
        }
        default: fail(StatusCode::Internal, "{} takes no complex numbers", traits(opcode).name);
    }
}

}  // namespace keel::kernels
