#pragma once

#include <cstdint>

namespace keel {

/// The interface that a device is driven through.
enum class NativeApi : std::uint8_t {
    None,
    Host,  ///< Its memory is any host memory, and its work is done when the call returns.
    Cuda,
    OpenCl,
};

/// A session's queue of kernels, as its driver knows it. The handles stay the session's.
struct NativeStream {
    NativeApi api = NativeApi::None;
    void* stream = nullptr;   ///< A CUstream, which is a cudaStream_t, or a cl_command_queue.
    void* context = nullptr;  ///< The device's primary CUcontext, or a cl_context.
    void* device = nullptr;   ///< A cl_device_id. For CUDA, see DeviceInfo::ordinal.
};

}  // namespace keel
