#pragma once

#include "base/dtype_traits.hpp"
#include "dispatch/node.hpp"

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace keel::graph {

/// Nodes of one shape that one kernel stores.
class Step {
public:
    static constexpr std::size_t max_outputs = 4;

    explicit Step(Node& first) noexcept : nodes_{&first} {}

    std::span<Node* const> nodes() const noexcept { return std::span(nodes_).first(count_); }
    Node& first() const noexcept { return *nodes_[0]; }
    void add(Node& node) noexcept { nodes_[count_++] = &node; }

private:
    std::array<Node*, max_outputs> nodes_;
    std::size_t count_ = 1;
};

/// Decides which pending nodes go to memory. All others are fused into the kernels that use them.
///
/// A node is stored if it was asked for, if its user cannot fuse it, or if it costs more than
/// reading it back and would be computed again: by a second kernel, through a second view, under a
/// broadcast, or because an earlier evaluation computed it already.
class Planner {
public:
    /// The pending graph and its leaves, each after its inputs, with Marks::Plan::uses counted.
    /// Both calls give spans that are valid until the next.
    std::span<Node* const> collect(std::span<Node* const> roots);

    /// Sets Marks::Plan::need, and gives the steps in an order in which they can run. A single
    /// root's is the last.
    std::span<const Step> plan(std::span<Node* const> roots, Need need);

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
};

/// Whether the node can be stored by the kernel that reduces one of its inputs. The two parts of a
/// complex number cannot, since that kernel's outputs are dense.
inline bool may_follow_reduction(const Node& node) noexcept {
    return node.is<Elementwise>() && !is_complex(node.dtype());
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
