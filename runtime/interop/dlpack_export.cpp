#include "interop/dlpack_export.hpp"

#include "array/handle.hpp"
#include "base/failure.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/transfer.hpp"
#include "interop/host_elements.hpp"

#include <keel/dlpack.hpp>

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

namespace keel {
namespace {

using dlpack::DeviceType;
using graph::Arrangement;

constexpr std::string_view export_name = "to_dlpack";

/// A tensor, and all that it points to.
struct Export {
    dlpack::ManagedTensor managed{};
    Shape shape;
    Dims strides;
    std::shared_ptr<const void> host_memory;
    NodeRef device_memory;
};

void delete_export(DLManagedTensorVersioned* tensor) {
    delete static_cast<Export*>(dlpack::opened(tensor)->context);
}

void place_on_host(Export& result, Node& node, Arrangement arrangement) {
    interop::HostElements elements = interop::host_elements(export_name, node, arrangement);
    result.managed.tensor.data = const_cast<void*>(elements.view.data);
    result.strides = std::move(elements.view.strides);
    result.host_memory = std::move(elements.owner);
}

void place_on_device(Export& result, Node& node, Arrangement arrangement) {
    result.strides = dense_layout(node.shape()).strides;
    if (node.size() == 0) return;
    graph::Place place = graph::pin(node, arrangement);
    throw_if_failed(node.engine()->executor().synchronize());
    auto address = static_cast<std::uintptr_t>(place.data->memory());
    const auto offset = static_cast<std::uint64_t>(place.layout.offset * width_of(node.dtype()));
    // Many consumers overlook byte_offset, so it is used only where memory is no address.
    dlpack::Tensor& tensor = result.managed.tensor;
    (tensor.device_type == DeviceType::OpenCl ? tensor.byte_offset : address) += offset;
    tensor.data = std::bit_cast<void*>(address);
    if (!is_dense(node.shape(), place.layout.strides)) result.strides = place.layout.strides;
    result.device_memory = std::move(place.data);
}

}  // namespace

graph::Node* dlpack::exported_data(const ManagedTensor& managed) noexcept {
    if (managed.deleter != delete_export) return nullptr;
    return static_cast<const Export*>(managed.context)->device_memory.get();
}

DLPackDevice dlpack_device(const Session& session) {
    const NativeApi api = engine_of(session)->executor().native_stream().api;
    if (api != NativeApi::Cuda && api != NativeApi::OpenCl) return {};
    const DeviceType type = api == NativeApi::Cuda ? DeviceType::Cuda : DeviceType::OpenCl;
    return {static_cast<std::int32_t>(type), session.device().ordinal};
}

DLManagedTensorVersioned* to_dlpack(const Array& array, const ToDLPackOptions& options) {
    Node& node = node_of(export_name, array);
    const DLPackDevice device = options.host ? DLPackDevice{} : dlpack_device(array.session());
    const bool on_host = device == DLPackDevice{};
    const bool leaves_device = on_host && !node.engine()->executor().uses_host_memory();
    if (leaves_device && options.copy == false) {
        fail(StatusCode::InvalidArgument, "{}: the elements are on {}, and the host needs a copy",
             export_name, array.session().device().id);
    }

    auto result = std::make_unique<Export>();
    dlpack::ManagedTensor& managed = result->managed;
    managed.context = result.get();
    managed.deleter = delete_export;
    dlpack::Tensor& tensor = managed.tensor;
    tensor.device_type = static_cast<DeviceType>(device.type);
    tensor.device_id = device.id;

    const auto place = on_host ? place_on_host : place_on_device;
    bool is_copy = leaves_device || options.copy == true;
    place(*result, node, is_copy ? Arrangement::Copied : Arrangement::Strided);
    // PyTorch has no negative strides.
    if (!options.copy && std::ranges::any_of(result->strides, [](auto step) { return step < 0; })) {
        is_copy = true;
        tensor.byte_offset = 0;
        place(*result, node, Arrangement::Copied);
    }

    managed.flags = is_copy ? dlpack::copied_flag : dlpack::read_only_flag;
    result->shape = node.shape();
    tensor.ndim = array.ndim();
    tensor.code = dlpack::code_of(node.dtype());
    tensor.bits = static_cast<std::uint8_t>(8 * width_of(node.dtype()));
    tensor.shape = result->shape.begin();
    tensor.strides = result->strides.begin();
    return dlpack::opaque(&result.release()->managed);
}

}  // namespace keel
