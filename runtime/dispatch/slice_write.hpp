#pragma once

#include "dispatch/launch.hpp"
#include "dispatch/liveness.hpp"
#include "dispatch/node.hpp"

#include <optional>
#include <vector>

namespace keel::graph {

/// How an Update or a Scatter node can take over its base's buffer, so that it costs only its
/// slice.
struct InPlaceWrite {
    /// Nodes that need buffers of their own first: views and gathers that are still wanted and
    /// would see the write, or the value, if it reads what is being written. Then ask again.
    std::vector<NodeRef> store_first;
    /// Views that are still wanted and cannot see the write. They must follow the buffer.
    std::vector<NodeRef> untouched_views;
    /// Nodes that storing a gather early could free, while later steps still point to them.
    std::vector<NodeRef> kept;
};

/// Whether `write`, a kernel with one output, may read an element of `base` that it writes at
/// another point. Reading the very element that is being written is safe.
bool reads_what_it_writes(const Node& base, const Launch& write);

/// Gives nothing if the base is still wanted, or if copying it is cheaper than working round it.
/// `write` is the kernel that writes the value, and `liveness` has the update as its output.
std::optional<InPlaceWrite> plan_in_place_write(Node& update, const Launch& write,
                                                const Liveness& liveness);

}  // namespace keel::graph
