#pragma once

#include "base/dtype_traits.hpp"

#include <keel/dlpack.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

// The structures of DLPack 1.x, as its specification lays them out.

namespace keel::dlpack {

enum class DeviceType : std::int32_t {  // NOLINT(performance-enum-size): the layout is fixed.
    Cpu = 1,
    Cuda = 2,
    CudaHost = 3,
    OpenCl = 4,
    RocmHost = 11,
    CudaManaged = 13,
};

enum class TypeCode : std::uint8_t {
    Int = 0,
    UInt = 1,
    Float = 2,
    BFloat = 4,
    Complex = 5,
    Bool = 6
};

constexpr TypeCode code_of(DType dtype) noexcept {
    constexpr std::array by_kind{TypeCode::Bool, TypeCode::UInt, TypeCode::Int, TypeCode::Float,
                                 TypeCode::Complex};
    return dtype == bfloat16 ? TypeCode::BFloat : by_kind[static_cast<std::size_t>(kind_of(dtype))];
}

inline constexpr std::uint64_t read_only_flag = 1;
inline constexpr std::uint64_t copied_flag = 2;

struct Tensor {
    void* data = nullptr;
    DeviceType device_type = DeviceType::Cpu;
    std::int32_t device_id = 0;
    std::int32_t ndim = 0;
    TypeCode code = TypeCode::Int;
    std::uint8_t bits = 0;
    std::uint16_t lanes = 1;
    std::int64_t* shape = nullptr;
    std::int64_t* strides = nullptr;  ///< In elements. Null means row-major.
    std::uint64_t byte_offset = 0;
};

/// DLManagedTensorVersioned.
struct ManagedTensor {
    std::uint32_t major_version = 1;
    std::uint32_t minor_version = 0;
    void* context = nullptr;
    /// Other libraries define and call this, so it has just the type that they give it.
    void (*deleter)(DLManagedTensorVersioned* self) = nullptr;
    std::uint64_t flags = 0;
    Tensor tensor{};
};

inline ManagedTensor* opened(DLManagedTensorVersioned* tensor) noexcept {
    return reinterpret_cast<ManagedTensor*>(tensor);
}

inline DLManagedTensorVersioned* opaque(ManagedTensor* tensor) noexcept {
    return reinterpret_cast<DLManagedTensorVersioned*>(tensor);
}

inline void release(ManagedTensor* tensor) {
    if (tensor->deleter != nullptr) tensor->deleter(opaque(tensor));
}

}  // namespace keel::dlpack
