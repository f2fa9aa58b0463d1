#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/foreign_memory.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/transfer.hpp"
#include "interop/dlpack_abi.hpp"
#include "interop/dlpack_export.hpp"

#include <keel/dlpack.hpp>

#include <bit>
#include <span>
#include <tuple>
#include <utility>

namespace keel {
namespace {

using dlpack::DeviceType;
using graph::Engine;

constexpr std::string_view import_name = "from_dlpack";

/// Calls a tensor's deleter once nothing reads it, if it was taken over by then.
class Keeper {
public:
    explicit Keeper(std::shared_ptr<Engine> engine) noexcept : engine_(std::move(engine)) {}
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;
    ~Keeper() {
        // A device that fails here is lost, and reads nothing any more.
        if (is_on_device_) std::ignore = engine_->executor().synchronize();
        if (managed_ != nullptr) dlpack::release(managed_);
    }

    void note_device_reads() noexcept { is_on_device_ = true; }
    void take_over(dlpack::ManagedTensor* managed) noexcept { managed_ = managed; }

private:
    std::shared_ptr<Engine> engine_;
    dlpack::ManagedTensor* managed_ = nullptr;
    bool is_on_device_ = false;
};

DType dtype_of_tensor(const dlpack::Tensor& tensor) {
    for (const DTypeTraits& entry : dtype_table) {
        if (dlpack::code_of(entry.dtype) == tensor.code && 8 * entry.bytes == tensor.bits &&
            tensor.lanes == 1) {
            return entry.dtype;
        }
    }
    fail(StatusCode::InvalidType,
         "{}: Keel has no dtype for type code {} with {} bits and {} lanes", import_name,
         static_cast<int>(tensor.code), tensor.bits, tensor.lanes);
}

Shape shape_of_tensor(const dlpack::Tensor& tensor) {
    if (tensor.ndim > 0 && tensor.shape == nullptr) {
        fail(StatusCode::InvalidArgument, "{}: the tensor has {} axes, and its shape is null",
             import_name, tensor.ndim);
    }
    if (tensor.ndim < 0 || tensor.ndim > max_ndim) {
        fail(StatusCode::InvalidArgument, "{}: the tensor has {} axes, and an array has 0 to {}",
             import_name, tensor.ndim, max_ndim);
    }
    return std::span(tensor.shape, tensor.ndim);
}

graph::Stretch stretch_of(const dlpack::Tensor& tensor) {
    HostView view{.dtype = dtype_of_tensor(tensor), .shape = shape_of_tensor(tensor)};
    if (tensor.strides != nullptr) view.strides = std::span(tensor.strides, tensor.ndim);
    if (tensor.data != nullptr) {
        view.data = static_cast<const std::byte*>(tensor.data) + tensor.byte_offset;
    }
    return {import_name, view};
}

[[noreturn]] void refuse_to_copy(std::string_view cause) {
    fail(StatusCode::InvalidArgument, "{}: a copy is ruled out, but {}", import_name, cause);
}

NodeRef from_host(const graph::Stretch& stretch, const std::shared_ptr<Engine>& engine,
                  const std::shared_ptr<Keeper>& keeper, bool copy) {
    if (copy || stretch.length == 0) return graph::copy_from_host(stretch, engine);
    if (!engine->executor().uses_host_memory()) {
        refuse_to_copy("the tensor is not on " + engine->executor().device().info().id);
    }
    if (!graph::can_share(stretch, *engine)) {
        refuse_to_copy(stretch.dtype == bool_ ? "a bool of the tensor is neither 0 nor 1"
                                              : "the tensor's elements are not aligned");
    }
    return graph::share_from_host(stretch, engine, keeper);
}

NodeRef from_cuda(graph::Stretch stretch, const std::shared_ptr<Engine>& engine,
                  const std::shared_ptr<Keeper>& keeper, bool copy) {
    if (std::bit_cast<std::uintptr_t>(stretch.start) % itemsize(stretch.dtype) != 0) {
        fail(StatusCode::InvalidArgument, "{}: the tensor's elements are not aligned", import_name);
    }
    stretch.align(256);
    keeper->note_device_reads();
    auto terms = std::make_shared<graph::Foreign>(graph::Foreign{.owner = keeper});
    const NodeRef shared = graph::view(graph::foreign_data(stretch, engine, std::move(terms)),
                                       stretch.shape, stretch.layout);
    return copy ? graph::pin(*shared, graph::Arrangement::Copied).data : shared;
}

// Nothing writes to Keel's own tensor once its consumer has handed it back, so it needs no copy.
NodeRef from_keel(Node& data, const graph::Stretch& stretch, const std::shared_ptr<Engine>& engine,
                  bool copy) {
    if (!copy && &data.engine()->executor().device() != &engine->executor().device()) {
        refuse_to_copy("the tensor is not on " + engine->executor().device().info().id);
    }
    const std::int64_t lead = stretch.start - std::bit_cast<const std::byte*>(data.memory());
    const std::int64_t first = lead / width_of(data.dtype());
    if (stretch.dtype != data.dtype() || lead < 0 || first + stretch.length > data.size()) {
        fail(StatusCode::InvalidArgument, "{}: the tensor was changed after to_dlpack",
             import_name);
    }
    const Layout layout{stretch.layout.strides, stretch.layout.offset + first};
    return graph::move_to(*graph::view(NodeRef(data), stretch.shape, layout), engine);
}

NodeRef take_in(const dlpack::ManagedTensor& managed, const Session& session,
                const std::shared_ptr<Keeper>& keeper, bool copy) {
    using enum DeviceType;
    const std::shared_ptr<Engine> engine = engine_of(session);
    const graph::Stretch stretch = stretch_of(managed.tensor);
    const DeviceType type = managed.tensor.device_type;
    if (stretch.length == 0 || type == Cpu || type == CudaHost || type == RocmHost) {
        return from_host(stretch, engine, keeper, copy);
    }
    if (Node* data = dlpack::exported_data(managed)) return from_keel(*data, stretch, engine, copy);
    const DLPackDevice cuda{static_cast<std::int32_t>(Cuda), managed.tensor.device_id};
    if ((type == Cuda || type == CudaManaged) && dlpack_device(session) == cuda) {
        return from_cuda(stretch, engine, keeper, copy);
    }
    fail(StatusCode::Unsupported,
         "{}: the tensor is on device {} of type {}, which a session on {} cannot read. It must be "
         "in host memory, or on the session's CUDA device",
         import_name, managed.tensor.device_id, static_cast<int>(type), session.device().id);
}

}  // namespace

Array from_dlpack(DLManagedTensorVersioned* tensor, OptionalSession session,
                  const FromDLPackOptions& options) {
    auto* const managed = dlpack::opened(tensor);
    if (managed == nullptr)
        fail(StatusCode::InvalidArgument, "{}: the tensor is null", import_name);
    if (managed->major_version != 1) {
        fail(StatusCode::Unsupported, "{}: the tensor has version {}.{}, and Keel takes 1.x",
             import_name, managed->major_version, managed->minor_version);
    }
    const auto keeper = std::make_shared<Keeper>(engine_of(session));
    Array array = to_array(take_in(*managed, session.get(), keeper, options.copy));
    keeper->take_over(managed);
    return array;
}

}  // namespace keel
