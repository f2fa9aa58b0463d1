#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/transfer.hpp"
#include "ops/custom_rule.hpp"

#include <keel/native.hpp>

#include <bit>
#include <tuple>
#include <utility>
#include <vector>

namespace keel {
namespace {

NativeStream stream_of(std::string_view function, graph::Engine& engine) {
    if (engine.is_inherited()) throw Error(inherited_failure(engine.executor().device()));
    const NativeStream stream = engine.executor().native_stream();
    if (stream.api == NativeApi::None) {
        fail(StatusCode::Unsupported, "{}: the backend of {} does not hand out its stream",
             function, engine.executor().device().info().id);
    }
    return stream;
}

// A failure here is the device's, which the next read reports.
void adopt_work_on(const Array& elements) noexcept {
    std::ignore = node_of("", elements).engine()->executor().adopt_native_work();
}

}  // namespace

NativeStream native_stream(const Session& session) {
    return stream_of("native_stream", *engine_of(session));
}

NativeInput::NativeInput(const Array& array) : elements_(array) {
    Node& node = node_of("NativeInput", array);
    const NativeApi api = stream_of("NativeInput", *node.engine()).api;
    if (node.size() == 0) return;
    graph::Place place = graph::pin(node, graph::Arrangement::Dense);
    auto address = static_cast<std::uintptr_t>(place.data->memory());
    if (api == NativeApi::OpenCl) {
        offset_ = static_cast<std::size_t>(place.layout.offset);
    } else {
        address += static_cast<std::size_t>(place.layout.offset * width_of(node.dtype()));
    }
    memory_ = std::bit_cast<void*>(address);
    elements_ = to_array(std::move(place.data));
}

NativeInput::~NativeInput() {
    adopt_work_on(elements_);
}

NativeOutput::NativeOutput(Array& target) : target_(target) {
    Node& node = node_of("NativeOutput", target);
    stream_of("NativeOutput", *node.engine());
    const std::vector<Array> traced =
        is_traced(target) ? std::vector{target} : std::vector<Array>();
    NodeRef data = node.size() == 0 ? NodeRef(node) : pin(node, graph::Arrangement::Owned).data;
    if (node.size() > 0) memory_ = std::bit_cast<void*>(data->memory());
    elements_ = without_rule(to_array(std::move(data)), traced, "NativeOutput");
    target = Array();
}

NativeOutput::~NativeOutput() {
    adopt_work_on(elements_);
    target_ = std::move(elements_);
}

}  // namespace keel
