#include "distributed/staging.hpp"

#include "base/failure.hpp"
#include "base/shape_rules.hpp"

#include <keel/creation.hpp>
#include <keel/gradients.hpp>

#include <new>
#include <utility>

namespace keel::distributed {
namespace {

bool uses_host_memory(const Session& session) {
    return session.device().id.starts_with("cpu:");
}

}  // namespace

void require_sendable(const Array& x) {
    if (!x.valid()) fail(StatusCode::InvalidArgument, "the array is an empty handle");
    if (keel::detail::TracedCall::is_active_on(x)) {
        throw Error({StatusCode::Unsupported, "no gradient flows between ranks",
                     "Take each rank's gradient and combine those, or use stop_gradient()."});
    }
}

std::size_t bytes_of(const Shape& shape, DType dtype) {
    return static_cast<std::size_t>(element_count(shape)) * itemsize(dtype);
}

std::span<const std::byte> bytes_of(const ReadGuard& guard) {
    const HostView& view = guard.view();
    return {static_cast<const std::byte*>(view.data), bytes_of(view.shape, view.dtype)};
}

Landing::Landing(Shape shape, DType dtype, const Session& session)
    : shape_(std::move(shape)), dtype_(dtype), session_(session) {
    // This also refuses a shape that is too large to count.
    Array blank = empty(shape_, dtype_, session_);
    uses_host_memory(session_) ? write_in_place(std::move(blank)) : allocate_on_host();
}

Landing::Landing(const Array& x) : shape_(x.shape()), dtype_(x.dtype()), session_(x.session()) {
    if (uses_host_memory(session_)) {
        write_in_place(x);
    } else {
        allocate_on_host();
        eval_into(x, bytes_.data(), static_cast<std::size_t>(x.size()), dtype_);
    }
}

Array Landing::finish() {
    if (!in_place_) return asarray(HostView{bytes_.data(), dtype_, shape_}, session_);
    in_place_.reset();
    return std::move(array_);
}

void Landing::write_in_place(Array first) {
    array_ = std::move(first);
    bytes_ = {static_cast<std::byte*>(in_place_.emplace(array_).memory()),
              bytes_of(shape_, dtype_)};
}

void Landing::allocate_on_host() {
    const std::size_t bytes = bytes_of(shape_, dtype_);
    on_host_.reset(new (std::nothrow) std::byte[bytes]);
    if (!on_host_) {
        fail(StatusCode::OutOfMemory, "out of memory: shape {} needs {} on the host", shape_,
             format_bytes(bytes));
    }
    bytes_ = {on_host_.get(), bytes};
}

}  // namespace keel::distributed
