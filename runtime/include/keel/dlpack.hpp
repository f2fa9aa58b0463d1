#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/session.hpp>

#include <cstdint>
#include <optional>

// DLPack 1.x. Its own header defines this struct, for a program that needs to look inside.
struct DLManagedTensorVersioned;  // NOLINT(readability-identifier-naming): DLPack names it.

namespace keel {

struct FromDLPackOptions {
    /// If false, the array uses the tensor's own memory, or else it is an error. The producer must
    /// then never write to it again, and any thread may come to call the deleter.
    bool copy = true;
};

/// Takes over a tensor with any strides, in host memory or on the session's CUDA device, where it
/// must be ready. After an error the tensor is still the caller's.
KEEL_API Array from_dlpack(DLManagedTensorVersioned* tensor, OptionalSession session = {},
                           const FromDLPackOptions& options = {});

struct ToDLPackOptions {
    /// True gives a copy that the consumer may write to. False makes it an error if the elements
    /// would have to leave their device.
    std::optional<bool> copy{};
    bool host = false;  ///< Gives host memory, whatever the device.
};

/// The elements, ready and on their device. Unless it is a copy the tensor is read-only, and keeps
/// its values whatever happens to the array. The consumer must call its deleter.
[[nodiscard]] KEEL_API DLManagedTensorVersioned* to_dlpack(const Array& array,
                                                           const ToDLPackOptions& options = {});

/// A DLDevice.
struct DLPackDevice {
    std::int32_t type = 1;  ///< 1 for the host, 2 for CUDA and 4 for OpenCL.
    std::int32_t id = 0;

    friend bool operator==(const DLPackDevice&, const DLPackDevice&) = default;
};

/// Where to_dlpack() puts this session's arrays: on the host, if DLPack has no name for the device.
KEEL_API DLPackDevice dlpack_device(const Session& session);

}  // namespace keel
