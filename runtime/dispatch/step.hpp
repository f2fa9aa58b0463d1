#pragma once

#include <array>
#include <cstddef>
#include <span>

namespace keel::graph {

class Node;
class RowSpace;

/// Nodes of one shape that one kernel stores.
class Step {
public:
    static constexpr std::size_t max_outputs = 4;

    /// Neighbouring steps that point to one space may run as one Rows kernel instead, all of them
    /// or any run of them. That need not store what only those steps read.
    struct Merge {
        const RowSpace* space = nullptr;
        Node* reduction = nullptr;  ///< The Reduce node that the step computes, if any.
        std::size_t reach = 0;      ///< Its nodes are needed until this many steps later.
    };

    explicit Step(Node& first) noexcept : nodes_{&first} {}

    std::span<Node* const> nodes() const noexcept { return std::span(nodes_).first(count_); }
    Node& first() const noexcept { return *nodes_[0]; }
    void add(Node& node) noexcept { nodes_[count_++] = &node; }

    const Merge& merge() const noexcept { return merge_; }
    void set_merge(const Merge& merge) noexcept { merge_ = merge; }

private:
    std::array<Node*, max_outputs> nodes_;
    std::size_t count_ = 1;
    Merge merge_;
};

/// The first step, with those that are merged with it.
inline std::span<const Step> first_merged(std::span<const Step> steps) noexcept {
    const RowSpace* const space = steps.front().merge().space;
    std::size_t count = 1;
    while (space != nullptr && count < steps.size() && steps[count].merge().space == space) ++count;
    return steps.first(count);
}

}  // namespace keel::graph
