#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/transfer.hpp"
#include "io/dlpack_abi.hpp"

#include <keel/dlpack.hpp>

#include <algorithm>
#include <span>

namespace keel {
namespace {

using dlpack::TypeCode;

constexpr std::string_view function = "from_dlpack";

TypeCode code_of(DType dtype) noexcept {
    constexpr std::array by_kind{TypeCode::Bool, TypeCode::UInt, TypeCode::Int, TypeCode::Float,
                                 TypeCode::Complex};
    return dtype == bfloat16 ? TypeCode::BFloat : by_kind[static_cast<std::size_t>(kind_of(dtype))];
}

DType dtype_of_tensor(const dlpack::Tensor& tensor) {
    for (const DTypeTraits& entry : dtype_table) {
        if (code_of(entry.dtype) == tensor.code && 8 * entry.bytes == tensor.bits &&
            tensor.lanes == 1) {
            return entry.dtype;
        }
    }
    fail(StatusCode::InvalidType,
         "{}: Keel has no dtype for type code {} with {} bits and {} lanes", function,
         static_cast<int>(tensor.code), tensor.bits, tensor.lanes);
}

Shape shape_of_tensor(const dlpack::Tensor& tensor) {
    if (tensor.ndim > 0 && tensor.shape == nullptr) {
        fail(StatusCode::InvalidArgument, "{}: the tensor has {} axes, and its shape is null",
             function, tensor.ndim);
    }
    if (tensor.ndim < 0 || tensor.ndim > max_ndim) {
        fail(StatusCode::InvalidArgument, "{}: the tensor has {} axes, and an array has 0 to {}",
             function, tensor.ndim, max_ndim);
    }
    Shape shape(std::span(tensor.shape, tensor.ndim));
    check_shape(function, shape);
    return shape;
}

// Copies all that lies between the first and the last element, and takes a view of that.
NodeRef copy_elements(const dlpack::Tensor& tensor, const std::shared_ptr<graph::Engine>& engine) {
    const DType dtype = dtype_of_tensor(tensor);
    const Shape shape = shape_of_tensor(tensor);
    if (element_count(shape) == 0) return graph::allocate_data(engine, dtype, shape);
    if (tensor.data == nullptr) {
        fail(StatusCode::InvalidArgument, "{}: the data for shape {} is null", function, shape);
    }

    Layout layout = dense_layout(shape);
    std::int64_t spanned = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1) continue;
        if (tensor.strides != nullptr) layout.strides[axis] = tensor.strides[axis];
        const std::int64_t longest = (std::int64_t{1} << 53) / shape[axis];
        if (layout.strides[axis] < -longest || layout.strides[axis] > longest) {
            fail(StatusCode::InvalidArgument,
                 "{}: a stride of {} in shape {} reaches beyond any memory", function,
                 layout.strides[axis], shape);
        }
        const std::int64_t reach = layout.strides[axis] * (shape[axis] - 1);
        layout.offset += std::max<std::int64_t>(-reach, 0);
        spanned += std::max(reach, -reach);
    }
    NodeRef data = graph::allocate_data(engine, dtype, {spanned});
    const std::byte* const origin = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset;
    graph::write_data(*data, 0, {origin - (layout.offset * width_of(dtype)), data->bytes()});
    return graph::view(std::move(data), shape, layout);
}

}  // namespace

Array from_dlpack(DLManagedTensorVersioned* tensor, OptionalSession session) {
    using enum dlpack::DeviceType;
    auto* const managed = reinterpret_cast<dlpack::ManagedTensor*>(tensor);
    if (managed == nullptr) fail(StatusCode::InvalidArgument, "{}: the tensor is null", function);
    if (managed->major_version != 1) {
        fail(StatusCode::Unsupported, "{}: the tensor has version {}.{}, and Keel takes 1.x",
             function, managed->major_version, managed->minor_version);
    }
    const dlpack::DeviceType device = managed->tensor.device_type;
    if (device != Cpu && device != CudaHost && device != RocmHost) {
        fail(StatusCode::Unsupported,
             "{}: the tensor is on a device of type {}, and must be in host memory", function,
             static_cast<int>(device));
    }
    Array array = to_array(copy_elements(managed->tensor, engine_of(session)));
    if (managed->deleter != nullptr) managed->deleter(managed);
    return array;
}

}  // namespace keel
