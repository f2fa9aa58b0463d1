#include "conformance/reference/reductions.hpp"

#include "conformance/reference/complex_functions.hpp"
#include "conformance/reference/functions.hpp"

#include <keel/reduction.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

namespace keel::reference {
namespace {

using Elements = std::span<const Number>;

/// Pairs, then pairs of pairs, with an odd one out passing up unchanged.
Number balanced_tree(const Function& combine, Elements elements, DType dtype) {
    std::vector<Number> level(elements.begin(), elements.end());
    for (std::size_t size = level.size(); size > 1; size = (size + 1) / 2) {
        for (std::size_t i = 0; i < size; i += 2) {
            level[i / 2] =
                i + 1 < size ? combine.element({dtype, level[i], level[i + 1], 0}) : level[i];
        }
    }
    return level.front();
}

Number total(Elements elements, DType dtype) {
    return elements.empty() ? 0 : balanced_tree(function("add"), elements, dtype);
}

Number product(Elements elements, DType dtype) {
    return elements.empty() ? 1 : balanced_tree(function("multiply"), elements, dtype);
}

Number average(Elements elements, DType dtype) {
    const Number size = convert(static_cast<Number>(elements.size()), int64, dtype);
    return function("divide").element({dtype, total(elements, dtype), size, 0});
}

Number variance(Elements elements) {
    const auto size = static_cast<Number>(elements.size());
    Number sum = 0;
    for (const Number value : elements) sum += value;
    Number squares = 0;
    for (const Number value : elements) squares += (value - sum / size) * (value - sum / size);
    return squares / size;
}

/// The place of the first NaN, else of the first greatest of `direction * element`.
std::size_t extreme(Elements elements, Number direction) {
    std::size_t best = 0;
    for (std::size_t i = 0; i < elements.size(); ++i) {
        if (std::isnan(elements[i])) return i;
        if (direction * elements[i] > direction * elements[best]) best = i;
    }
    return best;
}

Number zeros_in(Elements elements) {
    return static_cast<Number>(std::ranges::count(elements, 0.0L));
}

template <auto Tested>
Array call(const Array& x, const Axes& axes, bool keepdims) {
    return Tested(x, axes, {.keepdims = keepdims});
}

using enum Reduction::Family;

constexpr auto reduction_table = std::to_array<Reduction>({
    {"sum", Total, call<keel::sum>, total},
    {"prod", Total, call<keel::prod>, product},
    {"mean", Statistic, call<keel::mean>, average},
    {"var", Statistic, call<keel::var>, [](Elements e, DType) { return variance(e); }},
    {"std", Statistic, call<keel::std>, [](Elements e, DType) { return std::sqrt(variance(e)); }},
    {"min", Extreme, call<keel::min>, [](Elements e, DType) { return e[extreme(e, -1)]; }},
    {"max", Extreme, call<keel::max>, [](Elements e, DType) { return e[extreme(e, 1)]; }},
    {"argmin", Place, call<keel::argmin>,
     [](Elements e, DType) { return static_cast<Number>(extreme(e, -1)); }},
    {"argmax", Place, call<keel::argmax>,
     [](Elements e, DType) { return static_cast<Number>(extreme(e, 1)); }},
    {"any", Truth, call<keel::any>,
     [](Elements e, DType) { return zeros_in(e) < static_cast<Number>(e.size()) ? 1.0L : 0.0L; }},
    {"all", Truth, call<keel::all>,
     [](Elements e, DType) { return zeros_in(e) == 0 ? 1.0L : 0.0L; }},
});

ComplexValue fold_complex(const Reduction& reduction, Elements reals, Elements imags, DType part) {
    if (reduction.name == "sum" || reduction.name == "mean") {
        return {reduction.fold(reals, part), reduction.fold(imags, part)};
    }
    if (reduction.name == "prod") {
        ComplexValue result = 1;
        for (std::size_t i = 0; i < reals.size(); ++i) result *= ComplexValue(reals[i], imags[i]);
        return result;
    }
    const Number spread = variance(reals) + variance(imags);
    return reduction.name == "var" ? spread : std::sqrt(spread);
}

DType accumulator_of(DType dtype) {
    return dtype == float16 || dtype == bfloat16 ? float32 : dtype;
}

}  // namespace

DType Reduction::result_dtype(DType input) const {
    if (family == Place) return int64;
    if (family == Truth) return bool_;
    if (is_complex(input)) return name == "var" || name == "std" ? part_dtype(input) : input;
    if (family == Extreme || is_float(input)) return input;
    if (family == Statistic) return float64;
    return kind(input) == Kind::Unsigned ? uint64 : int64;
}

std::span<const Reduction> reductions() {
    return reduction_table;
}

const Reduction& reduction(std::string_view name) {
    for (const Reduction& entry : reduction_table) {
        if (entry.name == name) return entry;
    }
    throw std::logic_error("no reference for " + std::string(name));
}

Table reduce(const Reduction& reduction, const Table& x, const Dims& axes, bool keepdims) {
    Dims order;
    Dims reduced;
    Shape shape;
    std::size_t length = 1;
    for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
        if (std::ranges::count(axes, static_cast<std::int64_t>(axis)) == 0) {
            order.push_back(static_cast<std::int64_t>(axis));
            shape.push_back(x.shape[axis]);
        } else {
            reduced.push_back(static_cast<std::int64_t>(axis));
            length *= static_cast<std::size_t>(x.shape[axis]);
            if (keepdims) shape.push_back(1);
        }
    }
    for (const std::int64_t axis : reduced) order.push_back(axis);

    Table result = filled(reduction.result_dtype(x.dtype), shape, 0);
    const DType accumulator = part_dtype(accumulator_of(result.dtype));
    const bool converts =
        reduction.family == Truth || (reduction.family == Statistic && !is_complex(x.dtype));
    const Table rows = astype(permute_dims(x, order), converts ? result.dtype : x.dtype);
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        const auto row = [&](Elements parts) { return parts.subspan(i * length, length); };
        const ComplexValue value =
            is_complex(rows.dtype)
                ? fold_complex(reduction, row(rows.values), row(rows.imaginary), accumulator)
                : reduction.fold(row(rows.values), accumulator);
        result.values[i] = convert(value.real(), accumulator, result.dtype);
        if (is_complex(result.dtype))
            result.imaginary[i] = convert(value.imag(), accumulator, accumulator);
    }
    return result;
}

Table matmul(const Table& a, const Table& b) {
    const DType dtype = promote({a.dtype, b.dtype});
    const bool has_columns = b.shape.size() > 1;
    const Table left = astype(has_columns ? at(a, {ellipsis, newaxis}) : a, accumulator_of(dtype));
    const Table right =
        has_columns && a.shape.size() > 1 ? at(b, {ellipsis, newaxis, slice(), slice()}) : b;
    const Table products = evaluate(function("multiply"), {left, right}).value();
    const Dims inner(products.shape.size() - (has_columns ? 2 : 1));
    return astype(reduce(reduction("sum"), products, inner), dtype);
}

}  // namespace keel::reference
