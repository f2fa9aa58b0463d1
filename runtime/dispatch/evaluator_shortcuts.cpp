// The Evaluator's ways with graphs that need no plan: formulas, and runs of writes of formulas.

#include "dispatch/evaluator.hpp"
#include "dispatch/slice_write.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace keel::graph {
namespace {

/// The buffer that a write has left, which still has the array's values outside the written part.
struct FormerBuffer {
    Buffer buffer;
    Shape shape;
    Layout layout;
};

}  // namespace

bool Evaluator::try_shortcuts(std::span<Node* const> roots) {
    if (roots.size() == 1 && roots.front()->is<Update>()) return run_writes(*roots.front());

    outputs_.clear();
    for (Node* root : roots) {
        if (root->is<Data>() || std::ranges::find(outputs_, root) != outputs_.end()) continue;
        if (!root->is<Elementwise>() || outputs_.size() == Sections::max_outputs ||
            (!outputs_.empty() && root->shape() != outputs_.front()->shape())) {
            return false;
        }
        outputs_.push_back(root);
    }
    if (outputs_.empty()) return true;
    if (!formula_.build(outputs_)) {
        if (!formula_.is_too_large() || !run_sections(roots)) return false;
        std::erase_if(outputs_, [](const Node* node) { return node->is<Data>(); });
        if (outputs_.empty()) return true;
        if (!formula_.build(outputs_)) return false;
    }
    // The planner decides whether to store what is wanted a second time.
    const auto is_repeated = [](const Node* node) { return was_computed(*node); };
    if (std::ranges::any_of(formula_.fused(), is_repeated)) return false;
    run_formula(outputs_);
    return true;
}

void Evaluator::run_formula(std::span<Node* const> outputs) {
    liveness_.start();
    for (const Node* node : outputs) liveness_.add_output(*node);
    // The last node is an output, which needs no note that it has been computed.
    launch_dense(outputs, formula_.fused().first(formula_.fused().size() - 1));
}

bool Evaluator::run_sections(std::span<Node* const> roots) {
    if (!sections_.start(planner_.collect(roots))) return false;
    std::vector<Node*> outputs;
    for (bool has_run = false;; has_run = true) {
        // Held, so that none counts as dying with another if a handle goes meanwhile.
        const std::vector<NodeRef> held = sections_.next();
        outputs.clear();
        for (const NodeRef& node : held) outputs.push_back(node.get());
        if (outputs.empty() || !formula_.build(outputs)) return has_run;
        run_formula(outputs);
    }
}

bool Evaluator::run_writes(Node& last) {
    writes_.clear();
    for (Node* node = &last; node->is<Update>(); node = &node->input(0)) writes_.push_back(node);

    FormerBuffer former;
    const auto dies = [&](const Node* node) { return liveness_.dies(*node); };
    for (Node* update : writes_ | std::views::reverse) {
        Node& base = update->input(0);
        Node& value = update->input(1);
        const Layout& layout = update->as<Update>().layout;
        if (!base.owns_buffer() || !formula_.build_write(value, layout)) return false;
        liveness_.start();
        liveness_.add_output(*update);
        if (!dies(&base) || !std::ranges::all_of(formula_.fused(), dies)) return false;

        if (!reads_what_it_writes(base, launch_)) {
            former.buffer = {};
            launch_.arguments.outputs[0].memory = base.memory();
            launch({});
            commit(*update, base.take_buffer());
            continue;
        }
        // The steps of a stencil go back and forth between two buffers, whose margins stay.
        Buffer buffer = std::move(former.buffer);
        if (buffer && former.shape == value.shape() && former.layout == layout) {
            launch_.arguments.outputs[0].memory = buffer.memory();
            launch({});
        } else if (const std::optional<std::vector<Margin>> margins = margins_of(*update)) {
            if (!buffer) buffer = allocate(*update);
            launch_with_margins(base, *margins, buffer.memory(), {});
        } else {
            return false;
        }
        former = {base.take_buffer(), value.shape(), layout};
        commit(*update, std::move(buffer));
    }
    return true;
}

}  // namespace keel::graph
