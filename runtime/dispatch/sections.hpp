#pragma once

#include "dispatch/node.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace keel::graph {

/// Cuts a formula that is too long for one kernel, such as many steps of a loop, into sections.
/// Each is a run of nodes that ends where few values are still needed, and stores just those. So
/// arrays that depend on each other advance together, in the buffers that they had.
class Sections {
public:
    static constexpr std::size_t max_outputs = 8;

    explicit Sections(std::size_t max_arguments) noexcept : max_arguments_(max_arguments) {}

    /// `graph` has each node after its inputs. Returns false unless it is a formula.
    bool start(std::span<Node* const> graph);
    /// The nodes that the next section stores, once those of the last are Data. There are none if
    /// the rest fits one kernel, or has no such place to end.
    std::vector<NodeRef> next();

private:
    /// Counts the references that nodes from `begin_` on hold, for as long as they fit one kernel
    /// and lie before `limit`. Returns where it stopped.
    std::size_t scan(std::size_t limit);

    std::size_t max_arguments_;
    Stamp stamp_ = Stamp{1} << 63;  // Beyond those of Liveness, whose marks it uses.
    std::vector<Node*> nodes_;      // The element-wise ones. Those before `begin_` may be gone.
    std::size_t begin_ = 0;
    std::vector<std::size_t> needed_;  // After each node of the scan: how many values still are.
};

}  // namespace keel::graph
