#pragma once

#include "base/layout.hpp"
#include "dispatch/node.hpp"

#include <optional>
#include <vector>

namespace keel::graph {

/// A part of what a write leaves as it was.
struct Margin {
    Shape shape;
    Layout layout;
};

/// All of its base that an Update node does not write, if that is the lesser half and lies around
/// a box. Such a write is best made to a new buffer, to which only the margins are copied.
std::optional<std::vector<Margin>> margins_of(const Node& update);

}  // namespace keel::graph
