// The ExpressionGenerator's gathers, scans, sorts, rows and library kernels.

#include "conformance/programs/expression_generator.hpp"
#include "conformance/reference/lanes.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <string>

namespace keel::reference {
namespace {

struct NamedFunction {
    const char* text;
    Array (*function)(const Array&);
};

// Those that have machine code, and some that are calls.
constexpr std::array<NamedFunction, 9> maths_functions{{{"exp($)", keel::exp},
                                                        {"log($)", keel::log},
                                                        {"log1p($)", keel::log1p},
                                                        {"tanh($)", keel::tanh},
                                                        {"erf($)", keel::erf},
                                                        {"rsqrt($)", keel::rsqrt},
                                                        {"sin($)", keel::sin},
                                                        {"cos($)", keel::cos},
                                                        {"atan($)", keel::atan}}};

Term as_real_float(const Term& x) {
    return is_float(x.dtype()) ? x : astype(x, float32);
}

/// The result, or else `a` if the function does not take these operands.
Term applied(const char* name, const Term& a, const Term& b) {
    return call(function(name), {a, b}).value_or(a);
}

}  // namespace

Term ExpressionGenerator::positions(std::int64_t size, const Shape& shape, int depth) {
    const Term source = astype(stretched(expression(depth), shape), int64);
    const Term from_start = applied("remainder", source, number(size));
    if (random_.percent(25)) return applied("subtract", from_start, number(size));
    const DType dtype = random_.pick(std::array{int64, int32, int16, uint8, uint32, uint64});
    return size <= highest(dtype) ? astype(from_start, dtype) : from_start;
}

Term ExpressionGenerator::mask(const Shape& shape, int depth) {
    const Term source = astype(stretched(expression(depth), shape), float32);
    return applied("greater", source, number(random_.between(-1, 1)));
}

Selection ExpressionGenerator::index_arrays(const Term& x, int depth) {
    const Shape& shape = x.shape();
    Selection chosen;
    if (random_.percent(15)) {
        chosen.append(mask(shape, depth));
        return chosen;
    }
    const std::size_t first = random_.below(shape.size());
    const bool masks = random_.percent(20);
    Shape joint{random_.between(random_.percent(3) ? 0 : 1, shape[first] + 1)};
    if (shape.size() < 4 && count(shape) * 4 <= palette_.max_elements && random_.percent(20)) {
        joint.push_back(2);
    }
    // Every axis before the first array is named, or none.
    const bool skips = first == shape.size() - 1 && random_.percent(30);
    if (skips) chosen.append(ellipsis);
    for (std::size_t axis = skips ? first : 0; axis < shape.size(); ++axis) {
        if (axis > first && random_.percent(30)) break;
        if (axis == first && masks) {
            Shape covered{shape[axis]};
            if (axis + 1 < shape.size() && random_.percent(30)) covered.push_back(shape[++axis]);
            const Term truths = mask(covered, depth);
            joint = {std::ranges::count(truths.expected.values, 1)};
            chosen.append(truths);
        } else if (axis == first || ((!masks || axis > first) && random_.percent(30))) {
            chosen.append(positions(shape[axis], random_.percent(85) ? joint : Shape(), depth));
        } else {
            // One or two entries, since a new axis may come along.
            for (const Index& index : subscript({shape[axis]})) chosen.append(index);
        }
    }
    return chosen;
}

Term ExpressionGenerator::maths(const Term& x) {
    const NamedFunction& chosen = random_.pick(maths_functions);
    return as_when_alone(as_real_float(x), chosen.text, chosen.function);
}

Term ExpressionGenerator::along_axis(const Term& x, int depth) {
    const auto axis = static_cast<std::int64_t>(random_.below(x.shape().size()));
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 30) return gathered(x, axis, depth);
    if (choice < 33 && is_inexact(x.dtype())) {
        // Keel keeps the exponent apart, and so overflows less than the reference.
        return as_when_alone(x, "cumulative_prod($, " + std::to_string(axis) + ")",
                             [=](const Array& a) { return cumulative_prod(a, axis); });
    }
    if (choice < 33) return cumulative(Running::Product, x, axis);
    if (choice < 42) return cumulative(Running::Sum, x, axis);
    if (choice < 58) return ordered(x, axis, depth);
    if (choice < 72) return rearranged(x, axis);
    if (choice < 94) return row_wise(x, depth);
    return library_kernel(x, axis);
}

Term ExpressionGenerator::gathered(const Term& x, std::int64_t axis, int depth) {
    const std::int64_t length = x.shape()[axis];
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 76) return at(x, index_arrays(x, depth));
    if (choice < 84) return nonzero(x, axis);
    if (choice < 92) return take(x, positions(length, {random_.between(1, length)}, depth), axis);
    const Term indices = positions(length, x.shape(), depth);
    const Term values = astype(stretched(expression(depth), x.shape()), x.dtype());
    return put_along_axis(x, indices, values, axis);
}

Term ExpressionGenerator::ordered(const Term& x, std::int64_t axis, int depth) {
    const bool descending = random_.percent(50);
    const std::int64_t length = x.shape()[axis];
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 35 && !is_complex(x.dtype())) return sort(x, axis, descending);
    if (choice < 55) return argsort(x, axis, descending);
    if (choice < 70) {
        return top_k(x, random_.between(1, std::min<std::int64_t>(length, 8)), axis, descending);
    }
    if (choice < 85) return take_along_axis(x, positions(length, x.shape(), depth), axis);
    return take_along_axis(stretched(expression(depth), x.shape()), argsort(x, axis, descending),
                           axis);
}

Term ExpressionGenerator::rearranged(const Term& x, std::int64_t axis) {
    const std::int64_t amount = random_.between(1, 2);
    const std::string arguments = std::to_string(amount) + ", " + std::to_string(axis) + ")";
    const bool may_grow = count(x.shape()) * 3 <= palette_.max_elements && x.shape().size() < 5;
    const std::int64_t choice = may_grow ? random_.between(0, 5) : 0;
    if (choice == 1) {
        return as_when_alone(x, "repeat($, " + arguments,
                             [=](const Array& a) { return repeat(a, amount, axis); });
    }
    if (choice == 2 && amount <= x.shape()[axis]) {
        return as_when_alone(x, "sliding_window_view($, " + arguments,
                             [=](const Array& a) { return sliding_window_view(a, amount, axis); });
    }
    if (choice >= 3 && x.shape().size() <= 2) {
        const std::int64_t mode = random_.percent(50) ? 0 : random_.between(1, 4);
        return as_when_alone(
            x, "pad($, 1, {PadMode(" + std::to_string(mode) + ")})",
            [=](const Array& a) { return pad(a, 1, {static_cast<PadMode>(mode)}); });
    }
    return as_when_alone(x, "roll($, " + arguments,
                         [=](const Array& a) { return roll(a, amount, axis); });
}

// As in a softmax or a norm: results of whole rows go back over the same rows, several times.
Term ExpressionGenerator::row_wise(const Term& x, int depth) {
    const std::size_t rank = x.shape().size();
    Dims axes{rank - 1};
    if (rank > 2 && random_.percent(25)) axes.push_back(static_cast<std::int64_t>(rank) - 2);
    // Along the last axis but one, each row has parts, as the coordinates of bodies are.
    if (rank > 1 && random_.percent(25)) axes = {rank - 2};

    std::string text = "[&](Array r) { ";
    Term row = is_complex(x.dtype()) ? astype(x, float32) : x;
    const std::string definition = std::exchange(row.text, "r");
    for (auto stages = random_.between(1, 3); stages > 0; --stages) {
        const Term term = random_.percent(50) ? row : applied("multiply", row, row);
        Term total =
            reduce(reduction(random_.pick(std::array{"sum", "max", "mean"})), term, axes, true);
        // A near miss, which must not be fused: each row gets the result of another.
        if (random_.percent(15)) total = flip(total, some_axes(rank));
        row = applied(random_.pick(std::array{"subtract", "divide", "add"}), row, total);
        if (random_.percent(30)) row = applied("add", row, operand(x.shape(), depth));
        if (is_complex(row.dtype())) row = astype(row, float32);
        text += "r = " + std::exchange(row.text, "r") + "; ";
    }
    if (random_.percent(30)) row = reduce(reduction("sum"), row, axes, false);
    row.text = text + "return " + row.text + "; }(" + definition + ")";
    return row;
}

Term ExpressionGenerator::library_kernel(const Term& x, std::int64_t axis) {
    // Infinities would make the sign of a zero or a NaN decide what comes out.
    const Term whole = astype(astype(x, int8), x.dtype() == float64 ? float64 : float32);
    if (factorises_ && random_.percent(40)) {
        const std::int64_t n = random_.between(1, 5);
        // The diagonal outweighs the rest of its row.
        return as_when_alone(
            stretched(whole, {n, n}), "linalg::inv($ + 1000 * eye(n))",
            [=](const Array& a) { return linalg::inv(a + astype(1000 * eye(n), a.dtype())); });
    }
    const std::string along = std::to_string(axis) + ")";
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 20) {
        return as_when_alone(whole, "real(fft::ifft($, " + along + ")",
                             [=](const Array& a) { return real(fft::ifft(a, axis)); });
    }
    if (choice < 45 && x.shape()[axis] > 1) {
        return as_when_alone(
            whole, "fft::irfft(fft::rfft($, " + along + " * 2, " + along,
            [=](const Array& a) { return fft::irfft(fft::rfft(a, axis) * 2, axis); });
    }
    return as_when_alone(whole, "real(fft::rfft($, " + along + ")",
                         [=](const Array& a) { return real(fft::rfft(a, axis)); });
}

}  // namespace keel::reference
