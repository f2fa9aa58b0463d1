#pragma once

#include "dispatch/node.hpp"
#include "dispatch/transfer.hpp"

#include <keel/host_view.hpp>

#include <memory>
#include <string_view>

namespace keel::interop {

/// A node's elements in host memory, which stays as it is while `owner` lives.
struct HostElements {
    HostView view;  ///< With a stride for each axis.
    std::shared_ptr<const void> owner;
};

/// On a device with memory of its own they are downloaded, in row-major order, for this owner
/// alone.
HostElements host_elements(std::string_view function, graph::Node& node,
                           graph::Arrangement arrangement);

}  // namespace keel::interop
