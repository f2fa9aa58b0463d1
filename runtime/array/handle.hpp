#pragma once

#include "dispatch/node.hpp"

#include <keel/array.hpp>
#include <keel/session.hpp>

#include <memory>
#include <string_view>

// Between the public handles and the graph. `function` is the name that errors begin with.

namespace keel {

using graph::Node;
using graph::NodeRef;

Array to_array(NodeRef node) noexcept;

/// Throws if the handle is empty.
Node& node_of(std::string_view function, const Array& array);

/// The array's node, brought into `engine` if it belongs to another session on the same device.
NodeRef node_in(std::string_view function, const Array& array,
                const std::shared_ptr<graph::Engine>& engine);

/// graph::cast, but it throws rather than drop an imaginary part.
NodeRef converted(std::string_view function, NodeRef node, DType dtype);

std::shared_ptr<graph::Engine> engine_of(OptionalSession session);

}  // namespace keel
