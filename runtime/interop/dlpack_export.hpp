#pragma once

#include "dispatch/node.hpp"
#include "interop/dlpack_abi.hpp"

namespace keel::dlpack {

/// The Data node that a tensor from to_dlpack() points into, if that is on a device; else null.
graph::Node* exported_data(const ManagedTensor& managed) noexcept;

}  // namespace keel::dlpack
