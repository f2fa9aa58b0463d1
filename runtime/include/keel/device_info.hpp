#pragma once

#include <cstdint>
#include <string>

namespace keel {

/// What a device is.
enum class DeviceKind : std::uint8_t { DiscreteGpu, IntegratedGpu, Accelerator, Cpu };

/// What a backend knows about a device before opening it.
struct DeviceInfo {
    std::string id{};    ///< The backend's name and a number, such as "cpu:0".
    std::string name{};  ///< The maker's name for it.
    DeviceKind kind = DeviceKind::Cpu;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_allocation_bytes = UINT64_MAX;  ///< The size of the largest buffer.
    std::string isa{};  ///< The instruction set that its kernels use, such as "avx2".
    int threads = 0;    ///< The most host threads that run its kernels; 0 on a GPU.
    bool has_float64 = true;
    bool flushes_subnormals = false;
    bool rounds_division_correctly = true;
    std::uint32_t vendor_id = 0;  ///< The maker's PCI id, if it is known.
    std::string uuid{};           ///< The same through every backend; empty if it is not known.
    std::string driver{};  ///< Which of the backend's drivers has it, such as an OpenCL ICD's file.
    int ordinal = 0;       ///< Its place among that driver's devices.
};

}  // namespace keel
