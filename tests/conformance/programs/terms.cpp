#include "conformance/programs/terms.hpp"

#include "conformance/reference/lanes.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/writings.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <string_view>
#include <utility>

namespace keel::reference {
namespace {

std::string joined(const std::vector<std::string>& parts) {
    std::string text;
    for (const std::string& part : parts) text += (text.empty() ? "" : ", ") + part;
    return text;
}

std::string call_text(std::string_view name, const std::vector<std::string>& arguments) {
    return std::string(name) + "(" + joined(arguments) + ")";
}

std::string index_text(const Index& index) {
    if (index.kind() == Index::Kind::Position) return std::to_string(index.position());
    if (index.kind() == Index::Kind::Ellipsis) return "ellipsis";
    if (index.kind() == Index::Kind::NewAxis) return "newaxis";
    const auto bound = [](std::optional<std::int64_t> i) { return i ? std::to_string(*i) : "{}"; };
    const Slice& range = index.slice();
    return call_text("slice", {bound(range.start), bound(range.stop), bound(range.step)});
}

std::string order_text(bool descending) {
    return descending ? "{.descending = true}" : "{}";
}

}  // namespace

Term number(Scalar scalar) {
    Term term{{}, Argument(scalar).table(), {}, scalar};
    std::ostringstream text;
    if (scalar.dtype() == float64) text << std::showpoint << scalar.as<double>();
    if (scalar.dtype() == int64) text << scalar.as<std::int64_t>();
    if (scalar.dtype() == bool_) text << std::boolalpha << scalar.as<bool>();
    term.text = text.str();
    return term;
}

std::string source_text(const Dims& dims) {
    std::vector<std::string> parts;
    for (const std::int64_t value : dims) parts.push_back(std::to_string(value));
    return parts.empty() ? "Dims()" : "{" + joined(parts) + "}";
}

std::string source_text(const Subscript& subscript) {
    std::vector<std::string> parts;
    for (const Index& index : subscript) parts.push_back(index_text(index));
    return call_text("", parts);
}

Term at(const Term& x, const Subscript& subscript) {
    return {x.actual(subscript), at(x.expected, subscript), x.text + source_text(subscript)};
}

Term reshape(const Term& x, const Shape& shape) {
    return {reshape(x.actual, shape), reshape(x.expected, shape),
            call_text("reshape", {x.text, source_text(shape)})};
}

Term permute_dims(const Term& x, const Dims& axes) {
    return {permute_dims(x.actual, axes), permute_dims(x.expected, axes),
            call_text("permute_dims", {x.text, source_text(axes)})};
}

Term flip(const Term& x, const Dims& axes) {
    return {flip(x.actual, axes), flip(x.expected, axes),
            call_text("flip", {x.text, source_text(axes)})};
}

Term broadcast_to(const Term& x, const Shape& shape) {
    return {broadcast_to(x.actual, shape), broadcast_to(x.expected, shape),
            call_text("broadcast_to", {x.text, source_text(shape)})};
}

Term astype(const Term& x, DType dtype) {
    if (is_complex(x.dtype()) && !is_complex(dtype) && dtype != bool_) {
        return astype(call(function("real"), {x}).value(), dtype);
    }
    const std::string name(dtype == bool_ ? "bool_" : to_string(dtype));
    return {astype(x.actual, dtype), astype(x.expected, dtype),
            call_text("astype", {x.text, name})};
}

Term concat(const std::vector<Term>& parts, std::size_t axis) {
    std::vector<Array> actual;
    std::vector<Table> expected;
    std::vector<std::string> texts;
    for (const Term& part : parts) {
        actual.push_back(part.actual);
        expected.push_back(part.expected);
        texts.push_back(part.text);
    }
    return {concat(actual, static_cast<std::int64_t>(axis)), concat(expected, axis),
            call_text("concat", {"{" + joined(texts) + "}", std::to_string(axis)})};
}

Term reduce(const Reduction& reduction, const Term& x, const Dims& axes, bool keepdims) {
    const Term result{
        reduction.tested(x.actual, axes, keepdims), reduce(reduction, x.expected, axes, keepdims),
        call_text(reduction.name,
                  {x.text, source_text(axes), keepdims ? "{.keepdims = true}" : "{}"})};
    return reduction.family == Reduction::Family::Extreme ? without_negative_zero(result) : result;
}

Term exact_matmul(const Term& a, const Term& b) {
    const bool rounds = kind(promote({a.dtype(), b.dtype()})) >= Kind::Float;
    const Term left = rounds ? small_and_whole(a) : a;
    const Term right = rounds ? small_and_whole(b) : b;
    return without_negative_zero({matmul(left.actual, right.actual),
                                  matmul(left.expected, right.expected),
                                  call_text("matmul", {left.text, right.text})});
}

Term without_negative_zero(const Term& x) {
    return kind(x.dtype()) >= Kind::Float ? call(function("add"), {x, number(0)}).value() : x;
}

Term small_and_whole(const Term& x) {
    const auto fits = [](Number value) {
        return std::abs(value) <= 128 && value == std::trunc(value);
    };
    const bool already = std::ranges::all_of(x.expected.values, fits) &&
                         std::ranges::all_of(x.expected.imaginary, fits);
    return already ? x : astype(astype(x, int8), x.dtype() == float64 ? float64 : float32);
}

Term cumulative(Running total, const Term& x, std::int64_t axis) {
    const DType dtype = total_dtype(x.dtype());
    const bool adds = total == Running::Sum;
    return {adds ? cumulative_sum(x.actual, axis) : cumulative_prod(x.actual, axis),
            along(astype(x.expected, dtype), axis, dtype, x.shape()[axis],
                  [&](const Lane& lane) { return running(total, lane, dtype); }),
            call_text(adds ? "cumulative_sum" : "cumulative_prod", {x.text, std::to_string(axis)})};
}

Term sort(const Term& x, std::int64_t axis, bool descending) {
    return {sort(x.actual, axis, {.descending = descending}), sorted(x.expected, axis, descending),
            call_text("sort", {x.text, std::to_string(axis), order_text(descending)})};
}

Term argsort(const Term& x, std::int64_t axis, bool descending) {
    return {argsort(x.actual, axis, {.descending = descending}),
            order_of(x.expected, axis, descending),
            call_text("argsort", {x.text, std::to_string(axis), order_text(descending)})};
}

Term top_k(const Term& x, std::int64_t k, std::int64_t axis, bool largest) {
    Subscript first(x.shape().size(), slice());
    first.at(axis) = slice(k);
    const TopKOptions options{.mode = largest ? TopKMode::Largest : TopKMode::Smallest};
    return {top_k(x.actual, k, axis, options).indices,
            at(order_of(x.expected, axis, largest), first),
            call_text("top_k", {x.text, std::to_string(k), std::to_string(axis),
                                largest ? "{}" : "{.mode = TopKMode::Smallest}"}) +
                ".indices"};
}

Term take(const Term& x, const Term& indices, std::int64_t axis) {
    Subscript subscript(axis, slice());
    subscript.emplace_back(upload(indices.expected));
    return {take(x.actual, indices.actual, axis), picked(x.expected, places(x.shape(), subscript)),
            call_text("take", {x.text, indices.text, std::to_string(axis)})};
}

Term take_along_axis(const Term& x, const Term& indices, std::int64_t axis) {
    return {take_along_axis(x.actual, indices.actual, axis),
            picked(x.expected, places_along(x.shape(), indices.expected, axis)),
            call_text("take_along_axis", {x.text, indices.text, std::to_string(axis)})};
}

Term put_along_axis(const Term& x, const Term& indices, const Term& values, std::int64_t axis) {
    const Table targets = places_along(x.shape(), indices.expected, axis);
    return {put_along_axis(x.actual, indices.actual, values.actual, axis),
            written(setting, x.expected, targets, values.expected),
            call_text("put_along_axis", {x.text, indices.text, values.text, std::to_string(axis)})};
}

Term nonzero(const Term& x, std::int64_t axis) {
    Table coordinates = places(x.shape(), {upload(astype(x.expected, bool_))});
    const std::int64_t stride = count(std::vector(x.shape().begin() + axis + 1, x.shape().end()));
    for (Number& place : coordinates.values) {
        const std::int64_t coordinate = static_cast<std::int64_t>(place) / stride % x.shape()[axis];
        place = static_cast<Number>(coordinate);
    }
    return {nonzero(x.actual).at(axis), std::move(coordinates),
            call_text("nonzero", {x.text}) + "[" + std::to_string(axis) + "]"};
}

Term as_when_alone(const Term& x, const std::string& text,
                   const std::function<Array(const Array&)>& function) {
    const std::size_t place = text.find('$');
    return {function(x.actual), download(function(upload(x.expected))),
            text.substr(0, place) + x.text + text.substr(place + 1)};
}

void Selection::append(const Index& index) {
    actual.push_back(index);
    expected.push_back(index);
    texts.push_back(index_text(index));
}

void Selection::append(const Term& indices) {
    actual.emplace_back(indices.actual);
    expected.emplace_back(upload(indices.expected));
    texts.push_back(indices.text);
}

std::string Selection::text() const {
    return call_text("", texts);
}

Term at(const Term& x, const Selection& selection) {
    return {x.actual(selection.actual), picked(x.expected, places(x.shape(), selection.expected)),
            x.text + selection.text()};
}

std::optional<Term> call(const Function& function, const std::vector<Term>& operands) {
    std::vector<Operand> actual;
    std::vector<Argument> arguments;
    std::vector<std::string> texts;
    for (const Term& operand : operands) {
        actual.push_back(operand.operand());
        arguments.push_back(operand.argument());
        texts.push_back(operand.text);
    }
    Result<Table> expected = evaluate(function, arguments);
    if (!expected || precision_of(function, arguments) >= Precision::Approximate) return {};
    Term result{function(actual), *std::move(expected), call_text(function.name, texts)};
    if (function.precision == Precision::ExceptSignOfZero) return without_negative_zero(result);
    return result;
}

std::optional<Term> where(const Term& condition, const Term& a, const Term& b) {
    Result<Table> expected = where(condition.expected, a.argument(), b.argument());
    if (!expected) return {};
    return Term{where(condition.actual, a.operand(), b.operand()), *std::move(expected),
                call_text("where", {condition.text, a.text, b.text})};
}

}  // namespace keel::reference
