#pragma once

#include "base/dtype_traits.hpp"
#include "dispatch/node.hpp"
#include "dispatch/row_planner.hpp"
#include "dispatch/step.hpp"

#include <keel/backend.hpp>

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace keel::graph {

/// Decides which pending nodes go to memory. All others are fused into the kernels that use them.
///
/// A node is stored if it was asked for, if its user cannot fuse it, or if it costs more than
/// reading it back and would be computed again: by a second kernel, through a second view, under a
/// broadcast, or because an earlier evaluation computed it already. RowPlanner then finds the steps
/// that can do without memory between them after all.
class Planner {
public:
    explicit Planner(const Device& device) noexcept : rows_(device) {}

    /// The pending graph and its leaves, each after its inputs, with Marks::Plan::uses counted.
    /// Both calls give spans that are valid until the next.
    std::span<Node* const> collect(std::span<Node* const> roots);

    /// Sets Marks::Plan::need, and gives the steps in an order in which they can run. A single
    /// root's is the last. They follow `preferred` where they can: if that is not empty, it has the
    /// roots, and any other nodes of their graph.
    std::span<const Step> plan(std::span<Node* const> roots, Need need,
                               std::span<Node* const> preferred = {});

private:
    using Site = Marks::Plan::Site;

    void group_roots(std::span<Node* const> roots);
    void decide(Node& node);
    Site new_site(bool may_reduce);
    bool take_reduction(Site site);

    Stamp stamp_ = 0;
    std::vector<bool> may_reduce_;  // For each kernel: whether it can still take a Reduce node.
    std::vector<Node*> order_;
    std::vector<std::pair<Node*, std::size_t>> stack_;
    std::vector<Step> groups_;
    std::vector<Step> steps_;
    RowPlanner rows_;
};

/// Whether the node can be stored by the kernel that reduces one of its inputs. The two parts of a
/// complex number cannot, since that kernel's outputs are dense.
inline bool may_follow_reduction(const Node& node) noexcept {
    return node.is<Elementwise>() && !is_complex(node.dtype());
}

/// Reading a few elements of a huge formula does not count, and is no reason to store it.
inline bool was_computed(const Node& node) noexcept {
    return 2 * node.marks().computed_elements >= node.size();
}

/// Whether kernels read the node's elements from a buffer of its own.
inline bool is_stored(const Node& node) noexcept {
    return node.is<Data>() || node.marks().plan.explained;
}

/// Whether the node is as much in memory as its Need asks.
inline bool is_satisfied(const Node& node) noexcept {
    return is_stored(node) ||
           (node.is<View>() && node.marks().plan.need != Need::Dense && is_stored(node.input(0)));
}

}  // namespace keel::graph
