#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/session.hpp>

struct DLManagedTensorVersioned;  // NOLINT(readability-identifier-naming): DLPack names it.

namespace keel {

/// Copies a DLPack 1.x tensor in host memory, with any strides, and then calls its deleter. After
/// an error the tensor is still the caller's.
KEEL_API Array from_dlpack(DLManagedTensorVersioned* tensor, OptionalSession session = {});

}  // namespace keel
