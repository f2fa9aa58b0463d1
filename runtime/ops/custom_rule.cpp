#include "ops/custom_rule.hpp"

#include "array/handle.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/tape.hpp"

#include <algorithm>
#include <memory>
#include <utility>

namespace keel {
namespace {

Array recorded(const Array& result, const std::vector<Array>& operands, graph::CustomRule rule) {
    std::vector<NodeRef> inputs;
    inputs.reserve(operands.size());
    for (const Array& operand : operands) inputs.emplace_back(node_of(rule.function, operand));
    NodeRef node = graph::alias(NodeRef(node_of(rule.function, result)));
    const graph::Custom origin{std::make_shared<const graph::CustomRule>(std::move(rule))};
    return to_array(graph::Recorder(inputs, origin).finish(std::move(node)));
}

}  // namespace

bool is_traced(const Array& x) {
    return node_of("a function", x).trace() != graph::untraced;
}

Array as_constant(const Array& x) {
    return is_traced(x) ? to_array(graph::alias(NodeRef(node_of("a function", x)))) : x;
}

Array with_rule(const Array& result, const std::vector<Array>& operands, Pullback pullback) {
    if (std::ranges::none_of(operands, is_traced)) return result;
    return recorded(result, operands, {"a function", std::move(pullback)});
}

Array without_rule(const Array& result, const std::vector<Array>& operands,
                   std::string_view function) {
    if (std::ranges::none_of(operands, is_traced)) return result;
    return recorded(result, operands, {std::string(function), {}});
}

}  // namespace keel
