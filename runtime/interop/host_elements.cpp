#include "interop/host_elements.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/layout.hpp"
#include "dispatch/engine.hpp"

#include <new>
#include <utility>

namespace keel::interop {
namespace {

std::shared_ptr<std::byte> allocate(std::string_view function, const graph::Node& node) {
    static constexpr std::align_val_t alignment{64};
    void* const memory = operator new(node.bytes(), alignment, std::nothrow);
    if (memory == nullptr) {
        fail(StatusCode::OutOfMemory, "{}: out of memory: shape {} needs {} on the host", function,
             node.shape(), format_bytes(node.bytes()));
    }
    return {static_cast<std::byte*>(memory),
            [](void* block) { operator delete(block, alignment); }};
}

}  // namespace

HostElements host_elements(std::string_view function, graph::Node& node,
                           graph::Arrangement arrangement) {
    HostView view{.dtype = node.dtype(), .shape = node.shape()};
    if (node.size() == 0 || !node.engine()->executor().uses_host_memory()) {
        const graph::Reader reader(node);
        std::shared_ptr<std::byte> memory = allocate(function, node);
        reader.read(0, {memory.get(), node.bytes()});
        view.data = memory.get();
        view.strides = dense_layout(node.shape()).strides;
        return {std::move(view), std::move(memory)};
    }
    graph::Place place = graph::pin(node, arrangement);
    view.data = graph::host_address(*place.data) + (place.layout.offset * width_of(node.dtype()));
    view.strides = is_dense(node.shape(), place.layout.strides) ? dense_layout(node.shape()).strides
                                                                : place.layout.strides;
    return {std::move(view), std::make_shared<graph::NodeRef>(std::move(place.data))};
}

}  // namespace keel::interop
