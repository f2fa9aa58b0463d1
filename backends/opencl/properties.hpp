#pragma once

#include "backends/opencl/driver.hpp"
#include "kernels/source/target.hpp"

#include <keel/device_info.hpp>
#include <keel/status.hpp>

#include <string>

namespace keel::opencl {

/// What a driver says about a device, and what follows for Keel.
struct Properties {
    DeviceInfo info;
    kernels::source::Target target;
    bool has_opencl_1_2 = false;
    int atomic_bytes = 0;  ///< The widest atomic operations that can be used.
    std::string build_options;
    /// Names the device and the driver's version: all else that a compiled program depends on.
    std::string compiler;
    /// Why Keel cannot use the device, if it cannot.
    Status refusal;
};

/// Creates no context. A question that fails becomes the refusal, so it costs only this device.
Properties read_properties(const FoundDevice& found);

}  // namespace keel::opencl
