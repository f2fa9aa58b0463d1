#pragma once

#include "device/allocator.hpp"
#include "dispatch/node.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

// Laziness has two costs, which these keep bounded by evaluating early: the pending nodes of a
// graph, and the buffers that a session's pending nodes pin after their handles have gone.

namespace keel::graph {

/// Says when a session's memory has grown enough to look for pinned buffers. Thread-safe.
class GrowthGauge {
public:
    explicit GrowthGauge(const Allocator& allocator) noexcept;

    /// How much pending nodes may always pin.
    std::int64_t allowance() const noexcept { return allowance_; }
    /// Whether memory in use has risen by a step above its lowest since restart().
    bool has_grown() noexcept;
    /// The step is a part of the allowance, or more if looking at that many nodes is slow.
    void restart(std::size_t pending_nodes) noexcept;

private:
    const Allocator& allocator_;
    std::int64_t allowance_;
    std::atomic<std::int64_t> step_{0};
    std::atomic<std::int64_t> lowest_{0};
};

/// For each new node. Takes the engine's lock only near a limit.
void enforce_budget(Node& node);

/// Evaluator::evaluate of the roots and their checks' evidence, pausing when memory has grown to
/// finish other work that pins some. Needs the engine's lock.
void evaluate_within_budget(std::span<Node* const> roots);

}  // namespace keel::graph
