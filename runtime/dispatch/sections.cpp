#include "dispatch/sections.hpp"

#include "dispatch/formula_builder.hpp"

#include <algorithm>

namespace keel::graph {
namespace {

constexpr std::int64_t max_weight = 192;

}  // namespace

bool Sections::start(std::span<Node* const> graph) {
    nodes_.clear();
    begin_ = 0;
    for (Node* node : graph) {
        if (is_term(*node)) continue;
        if (!node->is<Elementwise>()) return false;
        if (!nodes_.empty() && node->shape() != nodes_.front()->shape()) return false;
        nodes_.push_back(node);
    }
    return true;
}

std::size_t Sections::scan(std::size_t limit) {
    ++stamp_;
    needed_.clear();
    std::size_t needed = 0;
    std::size_t input_arguments = 0;
    std::int64_t weight = 0;
    for (std::size_t end = begin_; end < limit; ++end) {
        Node& node = *nodes_[end];
        for (const NodeRef& input : node.inputs()) {
            Marks::Release& release = input->marks().release;
            if (release.stamp != stamp_) {
                release = {.stamp = stamp_};
                input_arguments += arguments_for(*input);
            }
            if (input->is<Elementwise>() && ++release.references == input->references()) {
                release.dies = true;
                --needed;
            }
        }
        node.marks().release = {.stamp = stamp_};
        ++needed;
        weight += node.own_weight();
        const std::size_t output_arguments = arguments_for(node) * std::min(needed, max_outputs);
        if (input_arguments + output_arguments >= max_arguments_ || weight > max_weight) return end;
        needed_.push_back(needed);
    }
    return limit;
}

std::vector<NodeRef> Sections::next() {
    if (scan(nodes_.size()) == nodes_.size() || needed_.empty()) return {};
    // The last of the best places, in the second half of what fits.
    const auto best =
        std::min_element(needed_.rbegin(), needed_.rend() - (std::ssize(needed_) / 2));
    if (*best > max_outputs) return {};
    const std::size_t end = begin_ + static_cast<std::size_t>(needed_.rend() - best);

    scan(end);
    std::vector<NodeRef> outputs;
    for (; begin_ < end; ++begin_) {
        if (!nodes_[begin_]->marks().release.dies) outputs.emplace_back(*nodes_[begin_]);
    }
    return outputs;
}

}  // namespace keel::graph
