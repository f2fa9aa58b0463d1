#pragma once

#include "dispatch/node.hpp"

#include <vector>

namespace keel::graph {

/// Finds the nodes that die when a kernel's outputs become Data and let go of their inputs.
/// Nobody can look at those again, so the kernel may overwrite them.
class Liveness {
public:
    /// Forgets the previous kernel.
    void start() noexcept { ++stamp_; }

    void add_output(const Node& output) {
        for (const Node* node = &output;; stack_.pop_back()) {
            for (const NodeRef& input : node->inputs()) {
                Marks::Release& release = input->marks().release;
                if (release.stamp != stamp_) release = {.stamp = stamp_};
                if (++release.references != input->references()) continue;
                release.dies = true;
                if (!input->inputs().empty()) stack_.push_back(input.get());
            }
            if (stack_.empty()) return;
            node = stack_.back();
        }
    }

    bool dies(const Node& node) const noexcept {
        return node.marks().release.stamp == stamp_ && node.marks().release.dies;
    }

    /// How many references to the node go away.
    int released_references(const Node& node) const noexcept {
        return node.marks().release.stamp == stamp_ ? node.marks().release.references : 0;
    }

private:
    Stamp stamp_ = 0;
    std::vector<const Node*> stack_;
};

}  // namespace keel::graph
