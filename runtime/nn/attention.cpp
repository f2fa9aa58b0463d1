#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "nn/float_call.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/elementwise.hpp>
#include <keel/gradients.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <cmath>
#include <limits>
#include <span>

namespace keel::nn {
namespace {

constexpr std::string_view attention_name = "scaled_dot_product_attention";
constexpr double hidden = -std::numeric_limits<double>::infinity();

// The shape of the scores, with all leading axes.
Shape checked_shape(const Shape& query, const Shape& key, const Shape& value) {
    if (query.size() < 2 || key.size() < 2 || value.size() < 2 || query[-1] != key[-1] ||
        key[-2] != value[-2]) {
        fail(StatusCode::InvalidArgument,
             "{}: shapes {}, {} and {} are not (…, queries, features), (…, keys, features) and (…, "
             "keys, outputs)",
             attention_name, query, key, value);
    }
    Shape shape;
    for (const Shape* each : {&query, &key, &value}) {
        shape = broadcast_shapes(attention_name, shape, std::span(each->begin(), each->size() - 2));
    }
    shape.push_back(query[-2]);
    shape.push_back(key[-2]);
    return shape;
}

Array masked(const FloatCall& call, const Array& scores, const Array& mask, const Shape& shape) {
    if (required_dtype("scaled_dot_product_attention's mask", mask,
                       Takes(Takes::Bools | Takes::Floats)) != bool_) {
        return scores + call.fitted("mask", mask, shape);
    }
    call.fitted("mask", mask, shape);
    return where(beside(attention_name, mask, scores), scores, hidden);
}

// As softmax(), but a row of nothing but -inf gives zeros.
Array weights_of(const Array& scores) {
    if (scores.size() == 0) return scores;
    const Array greatest = stop_gradient(max(scores, -1, {.keepdims = true}));
    const Array powers = exp(scores - where(greatest == hidden, 0, greatest));
    const Array total = sum(powers, -1, {.keepdims = true});
    return powers / where(total == 0, 1, total);
}

}  // namespace

Array scaled_dot_product_attention(const Array& query, const Array& key, const Array& value,
                                   const AttentionOptions& options) {
    const FloatCall call(attention_name, query, {key, value});
    const Shape shape = checked_shape(query.shape(), key.shape(), value.shape());
    const std::int64_t queries = shape[-2];
    const std::int64_t keys = shape[-1];
    const auto features = static_cast<double>(std::max<std::int64_t>(query.shape(-1), 1));

    Array scores = matmul(call.working(query), matrix_transpose(call.working(key))) *
                   options.scale.value_or(1 / std::sqrt(features));
    if (options.mask) scores = masked(call, scores, *options.mask, shape);
    if (options.causal && queries > 1) {
        const Array last_seen = coordinates(scores, queries, 0, 2) + (keys - queries);
        scores = where(coordinates(scores, keys) <= last_seen, scores, hidden);
    }
    return call.rounded(matmul(weights_of(scores), call.working(value)));
}

}  // namespace keel::nn
