#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/layout.hpp"
#include "dispatch/lease.hpp"
#include "dispatch/transfer.hpp"
#include "interop/host_elements.hpp"

#include <keel/buffers.hpp>

#include <utility>

namespace keel {

Array detail::copy_of(const HostView& memory, OptionalSession session) {
    return to_array(graph::copy_from_host(graph::Stretch("asarray", memory), engine_of(session)));
}

Borrow::Borrow(const HostView& memory, OptionalSession session)
    : lease_(std::make_shared<graph::Lease>(graph::Stretch("Borrow", memory), engine_of(session))) {
}

Borrow::~Borrow() = default;

Array Borrow::array() const {
    if (!lease_) fail(StatusCode::InvalidArgument, "Borrow: it has ended, or was moved from");
    return to_array(lease_->elements());
}

void Borrow::end() {
    if (lease_) lease_->end();
    lease_.reset();
}

void eval_into(const Array& array, void* destination, std::size_t count, DType dtype) {
    constexpr std::string_view function = "eval_into";
    Node& node = node_of(function, array);
    if (count != static_cast<std::size_t>(node.size())) {
        fail(StatusCode::InvalidArgument,
             "{}: the destination has {} elements, and an array of shape {} has {}", function,
             count, node.shape(), node.size());
    }
    if (destination == nullptr && count > 0) {
        fail(StatusCode::InvalidArgument, "{}: the destination is null", function);
    }
    const NodeRef elements = converted(function, NodeRef(node), checked_dtype(function, dtype));
    auto* const first = static_cast<std::byte*>(destination);
    graph::check_not_leased(function, {first, elements->bytes()});
    graph::evaluate_into(*elements, first);
}

ReadGuard::ReadGuard(const Array& array, const ReadGuardOptions& options) {
    using enum graph::Arrangement;
    interop::HostElements elements = interop::host_elements(
        "ReadGuard", node_of("ReadGuard", array), options.strided ? Strided : Dense);
    view_ = std::move(elements.view);
    owner_ = std::move(elements.owner);
}

std::size_t ReadGuard::count_as(DType dtype) const {
    if (dtype != view_.dtype) {
        fail(StatusCode::InvalidType, "ReadGuard: the elements are {}, not {}. Use astype() first",
             view_.dtype, dtype);
    }
    const std::int64_t count = element_count(view_.shape);
    if (count > 0 && !is_dense(view_.shape, view_.strides)) {
        fail(StatusCode::InvalidArgument,
             "ReadGuard: shape {} with strides {} is not one row-major run. Use view(), or leave "
             "out .strided",
             view_.shape, view_.strides);
    }
    return static_cast<std::size_t>(count);
}

}  // namespace keel
