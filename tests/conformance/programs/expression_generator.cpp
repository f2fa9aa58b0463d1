#include "conformance/programs/expression_generator.hpp"

#include <keel/creation.hpp>
#include <keel/random.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <utility>

namespace keel::reference {
namespace {

bool broadcasts_to(const Shape& from, const Shape& to) {
    return broadcastable(from, to) && broadcast_shapes(from, to) == to;
}

}  // namespace

ExpressionGenerator::ExpressionGenerator(Random& random, Palette palette,
                                         const std::vector<Term>& variables)
    : random_(random), palette_(std::move(palette)), variables_(variables) {}

Shape ExpressionGenerator::any_shape() {
    Shape shape;
    for (auto rank = random_.between(palette_.min_rank, palette_.max_rank); rank > 0; --rank) {
        const std::int64_t size = random_.pick(palette_.sizes);
        shape.push_back(count(shape) * size <= palette_.max_elements ? size : 1);
    }
    return shape;
}

DType ExpressionGenerator::any_dtype() {
    return random_.percent(75) ? palette_.usual_dtype : random_.pick(palette_.other_dtypes);
}

Dims ExpressionGenerator::permutation(std::size_t rank) {
    Dims axes = all_axes(rank);
    for (std::size_t i = rank; i > 1; --i) std::swap(axes[i - 1], axes[random_.below(i)]);
    return axes;
}

Dims ExpressionGenerator::some_axes(std::size_t rank) {
    Dims axes = permutation(rank);
    while (axes.size() > 1 && random_.percent(70)) axes.pop_back();
    return axes;
}

Slice ExpressionGenerator::window(std::int64_t size, std::int64_t length) {
    if (length == 0) return slice(0);
    std::int64_t step = random_.percent(70) ? 1 : random_.between(2, 3);
    if ((length - 1) * step >= size) step = 1;
    const std::int64_t first = random_.between(0, size - 1 - (length - 1) * step);
    const std::int64_t last = first + (length - 1) * step;
    if (random_.percent(75)) return slice(first, last + 1, step);
    return slice(last, first - 1 - size, -step);
}

Subscript ExpressionGenerator::subscript(const Shape& shape) {
    Subscript indices;
    for (const std::int64_t size : shape) {
        if (shape.size() < 5 && random_.percent(4)) indices.emplace_back(newaxis);
        const std::int64_t choice = size == 0 ? 0 : random_.between(0, 99);
        if (choice < 35) {
            indices.emplace_back(slice());
        } else if (choice < 50) {
            indices.emplace_back(random_.between(-size, size - 1));
        } else {
            const std::int64_t length = choice < 75 ? std::max<std::int64_t>(size - 1, 1)
                                                    : random_.between(choice == 99 ? 0 : 1, size);
            indices.emplace_back(window(size, length));
        }
    }
    return indices;
}

Term ExpressionGenerator::input() {
    return input(any_shape());
}

Term ExpressionGenerator::input(const Shape& shape) {
    const DType dtype = any_dtype();
    const std::string description = source_text(shape) + ", " + std::string(to_string(dtype)) + ")";
    const std::int64_t choice = random_.between(0, 19);
    if (choice == 0) return {zeros(shape, dtype), filled(dtype, shape, 0), "zeros(" + description};
    if (choice == 1) return {ones(shape, dtype), filled(dtype, shape, 1), "ones(" + description};
    if (choice == 2) {
        const std::int64_t size = count(shape);
        const Term range{arange(size), counting(int64, size),
                         "arange(" + std::to_string(size) + ")"};
        return astype(reshape(range, shape), dtype);
    }
    if (choice == 4 && is_float(dtype)) {
        const std::uint64_t key = random_.below(1000);
        return {random::uniform(key, shape, dtype), download(random::uniform(key, shape, dtype)),
                "random::uniform(" + std::to_string(key) + ", " + description};
    }
    Values values = choice < 13 ? Values::Spread : Values::Small;
    if (choice == 3) values = Values::Edges;
    Twin x = twin(random_table(random_, dtype, shape, values));
    return {std::move(x.actual), std::move(x.expected), "data(" + description};
}

Term ExpressionGenerator::leaf() {
    const std::size_t other = random_.below(variables_.size());
    const Term& variable = variables_[favourite_ && random_.percent(65) ? *favourite_ : other];
    return variable.actual.valid() && random_.percent(90) ? variable : input();
}

Term ExpressionGenerator::reshaped(const Term& x) {
    std::int64_t rest = count(x.shape());
    Shape shape;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const std::int64_t size =
            random_.percent(50) ? random_.pick(palette_.sizes) : random_.between(1, 4);
        if (size == 0 || rest % size != 0) continue;
        shape.push_back(size);
        rest /= size;
    }
    shape.push_back(rest);
    std::swap(shape.back(), shape[random_.below(shape.size())]);
    return reshape(x, shape);
}

Term ExpressionGenerator::view(const Term& x) {
    const std::size_t rank = x.shape().size();
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 40) return at(x, subscript(x.shape()));
    if (choice < 60) return permute_dims(x, permutation(rank));
    if (choice < 72) return flip(x, some_axes(rank));
    if (choice < 90 || rank >= 5) return reshaped(x);

    const Term source = random_.percent(50) ? at(x, {ellipsis, newaxis}) : at(x, {newaxis});
    Shape shape = source.shape();
    for (std::int64_t& size : shape) {
        const std::int64_t repeats = random_.pick(palette_.sizes);
        if (size == 1 && count(shape) * repeats <= palette_.max_elements) size = repeats;
    }
    return broadcast_to(source, shape);
}

Term ExpressionGenerator::fitted(Term x, const Shape& shape) {
    const std::int64_t available = count(x.shape());
    if (available == 0) return input(shape);
    if (broadcasts_to(x.shape(), shape) && random_.percent(60)) return x;
    if (available >= count(shape) && random_.percent(20)) {
        return reshape(at(reshape(x, available), {window(available, count(shape))}), shape);
    }
    if (random_.percent(30)) x = permute_dims(x, permutation(x.shape().size()));
    Subscript indices;
    for (std::size_t axis = 0; axis < x.shape().size(); ++axis) {
        const std::int64_t size = x.shape()[axis];
        const std::size_t from_end = x.shape().size() - axis;
        if (from_end > shape.size()) {
            indices.emplace_back(random_.between(0, size - 1));
        } else {
            const std::int64_t wanted = shape[shape.size() - from_end];
            indices.emplace_back(window(size, wanted <= size && random_.percent(90) ? wanted : 1));
        }
    }
    return at(x, indices);
}

Term ExpressionGenerator::stretched(const Term& x, const Shape& shape) {
    Term result = fitted(x, shape);
    if (result.shape() == shape) return result;
    return broadcast_to(result, shape);
}

Term ExpressionGenerator::operand(const Shape& shape, int depth) {
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 12) return input(shape);
    if (choice < 75) return fitted(expression(depth), shape);
    if (choice < 77) return number(random_.percent(50));
    if (choice < 90 || kind(palette_.usual_dtype) < Kind::Float)
        return number(random_.between(-2, 5));
    return number(random_.pick(std::array{0.5, -1.5, 0.1, 1.0, -0.0, 3.0}));
}

const Function& ExpressionGenerator::any_function() {
    if (random_.percent(60))
        return function(random_.pick(std::array{"add", "subtract", "multiply"}));
    while (true) {
        const Function& candidate = random_.pick(functions());
        const bool reads_sign_of_nan = candidate.name == "signbit" || candidate.name == "copysign";
        if (candidate.precision != Precision::Approximate && !reads_sign_of_nan) return candidate;
    }
}

Term ExpressionGenerator::elementwise(const Term& x, int depth) {
    const Function& chosen = any_function();
    // With a shape that is not that of `x`, all the operands may be broadcast.
    const Shape shape = chosen.arity() > 1 && random_.percent(15) ? any_shape() : x.shape();
    std::vector<Term> operands{shape == x.shape() ? x : fitted(x, shape)};
    while (operands.size() < chosen.arity()) operands.push_back(operand(shape, depth));
    std::swap(operands.front(), operands[random_.below(operands.size())]);
    return call(chosen, operands).value_or(x);
}

Term ExpressionGenerator::selection(const Term& x, int depth) {
    const Term limit = operand(x.shape(), 0);
    const Term other = operand(x.shape(), depth);
    const bool has_order = !is_complex(x.dtype()) && !is_complex(limit.dtype());
    const Term condition = call(function(has_order ? "less" : "not_equal"), {x, limit}).value();
    return (random_.percent(50) ? where(condition, x, other) : where(condition, other, x))
        .value_or(x);
}

Term ExpressionGenerator::used_twice(Term x) {
    const std::string name = "t" + std::to_string(temporaries_++);
    const std::string definition = std::exchange(x.text, name);
    const Term first = elementwise(x, 0);
    const Term changed = random_.percent(40) ? reduced(x) : x;
    const Term second = fitted(changed, first.shape());
    Term result =
        call(function(random_.percent(50) ? "add" : "subtract"), {first, second}).value_or(first);
    result.text = "[&](Array " + name + ") { return " + result.text + "; }(" + definition + ")";
    return result;
}

Term ExpressionGenerator::reduced(const Term& x) {
    const Reduction& chosen =
        reduction(random_.pick(std::array{"sum", "sum", "sum", "sum", "prod", "mean", "min", "max",
                                          "max", "argmin", "argmax", "any", "all"}));
    const Dims axes = some_axes(x.shape().size());
    const bool keepdims = random_.percent(50);
    if (chosen.needs_elements() && count(x.shape()) == 0) return x;
    // Of a complex product or mean, the last bits are open.
    const bool is_exact = chosen.name == "sum" || chosen.family == Reduction::Family::Truth;
    if (is_complex(x.dtype()) && !is_exact) return x;
    return reduce(chosen, x, axes, keepdims);
}

Term ExpressionGenerator::joined(const Term& x, int depth) {
    if (x.shape().empty() || 2 * count(x.shape()) > palette_.max_elements) return view(x);
    const std::size_t axis = random_.below(x.shape().size());
    std::vector<Term> parts{x};
    for (auto more = random_.between(1, 2); more > 0; --more) {
        Shape shape = x.shape();
        shape[axis] = random_.between(0, shape[axis]);
        parts.push_back(stretched(expression(depth), shape));
    }
    std::swap(parts.front(), parts[random_.below(parts.size())]);
    return concat(parts, axis);
}

Term ExpressionGenerator::product(const Term& x, int depth) {
    constexpr std::int64_t deepest_exact = 1024;  // Products reach 2^14, and float32 holds 2^24.
    const bool is_deep = random_.percent(35);
    const auto side = [&] {
        return is_deep && random_.percent(60) ? random_.between(1, 4)
                                              : random_.pick(palette_.sizes);
    };
    Shape left = x.shape();
    if (left.empty() || left.back() > (is_deep ? deepest_exact : 8) || random_.percent(30)) {
        const std::int64_t rows = side();
        left = {rows, is_deep ? std::min(random_.pick(palette_.sizes), deepest_exact)
                              : random_.between(1, 4)};
    }
    const std::int64_t inner = left.back();
    const std::int64_t columns = side();
    Shape right{inner, columns};
    std::int64_t results = count(Shape(std::vector(left.begin(), left.end() - 1))) * columns;
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 15) {
        right = {inner};
    } else if (choice < 40 && left.size() > 2) {
        right = {left[left.size() - 3], inner, columns};
    } else if (choice < 40) {
        right = {2, inner, columns};
        results *= 2;
    }
    const std::int64_t limit = palette_.max_elements;
    if (std::max({count(left), count(right), results}) > limit || results * inner > 8 * limit) {
        return view(x);
    }
    const Term a = left == x.shape() ? x : stretched(x, left);
    return exact_matmul(a, stretched(expression(depth), right));
}

Term ExpressionGenerator::expression(int depth) {
    if (depth == 0 || random_.percent(15)) return leaf();
    const Term x = expression(depth - 1);
    if (!x.shape().empty() && count(x.shape()) > 0 && random_.percent(22)) {
        return along_axis(x, depth - 1);
    }
    if (random_.percent(5)) return maths(x);
    const std::int64_t choice = random_.between(0, 99);
    if (choice < 40) return elementwise(x, depth - 1);
    if (choice < 62) return view(x);
    if (choice < 68) return astype(x, any_dtype());
    if (choice < 73) return selection(x, depth - 1);
    if (choice < 83) return used_twice(x);
    if (choice < 91) return reduced(x);
    if (choice < 97) return joined(x, depth - 1);
    return product(x, depth - 1);
}

}  // namespace keel::reference
