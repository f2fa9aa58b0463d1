#pragma once

#include <cstdint>

// The structures of DLPack 1.x, as its specification lays them out.

namespace keel::dlpack {

enum class DeviceType : std::int32_t {  // NOLINT(performance-enum-size): the layout is fixed.
    Cpu = 1,
    CudaHost = 3,
    RocmHost = 11,
};

enum class TypeCode : std::uint8_t {
    Int = 0,
    UInt = 1,
    Float = 2,
    BFloat = 4,
    Complex = 5,
    Bool = 6
};

struct Tensor {
    void* data;
    DeviceType device_type;
    std::int32_t device_id;
    std::int32_t ndim;
    TypeCode code;
    std::uint8_t bits;
    std::uint16_t lanes;
    std::int64_t* shape;
    std::int64_t* strides;  ///< In elements. Null means row-major.
    std::uint64_t byte_offset;
};

/// DLManagedTensorVersioned.
struct ManagedTensor {
    std::uint32_t major_version;
    std::uint32_t minor_version;
    void* context;
    void (*deleter)(ManagedTensor* self);
    std::uint64_t flags;
    Tensor tensor;
};

}  // namespace keel::dlpack
