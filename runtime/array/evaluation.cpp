#include "array/handle.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/evaluator.hpp"

#include <keel/evaluation.hpp>

#include <algorithm>
#include <iterator>
#include <mutex>
#include <vector>

namespace keel {
namespace {

void evaluate(std::span<Node* const> roots) {
    graph::Engine& engine = *roots.front()->engine();
    const std::lock_guard lock(engine.mutex());
    graph::evaluate_within_budget(roots);
}

}  // namespace

Array eval(const Array& array) {
    const std::array roots{&node_of("eval", array)};
    evaluate(roots);
    return array;
}

void eval(std::span<const Array> arrays) {
    std::vector<Node*> nodes;
    for (const Array& array : arrays) nodes.push_back(&node_of("eval", array));
    while (!nodes.empty()) {
        const auto is_in_first_session = [engine =
                                              nodes.front()->engine().get()](const Node* node) {
            return node->engine().get() == engine;
        };
        std::vector<Node*> together;
        std::ranges::copy_if(nodes, std::back_inserter(together), is_in_first_session);
        evaluate(together);
        std::erase_if(nodes, is_in_first_session);
    }
}

std::string explain(const Array& array) {
    Node& node = node_of("explain", array);
    const std::lock_guard lock(node.engine()->mutex());
    return node.engine()->evaluator().explain(node);
}

}  // namespace keel
