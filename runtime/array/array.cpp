#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "base/value.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/lease.hpp"
#include "dispatch/transfer.hpp"
#include "session/session_state.hpp"

#include <keel/array.hpp>

#include <array>

namespace keel {
namespace {

void check_conversion(std::string_view function, DType from, DType to) {
    if (is_complex(from) && !is_complex(to) && to != bool_) {
        fail(StatusCode::InvalidType,
             "{}: {} cannot become {}, which has no imaginary part. Take real(), imag() or abs() "
             "first",
             function, from, to);
    }
}

}  // namespace

struct detail::ArrayAccess {
    static Node* node(const Array& array) noexcept { return array.node_; }
    static Array array(NodeRef node) noexcept {
        Array array;
        array.node_ = node.release();
        return array;
    }
};

Array to_array(NodeRef node) noexcept {
    return detail::ArrayAccess::array(std::move(node));
}

Node& node_of(std::string_view function, const Array& array) {
    if (!array.valid()) {
        fail(StatusCode::InvalidArgument, "{}: the array was never assigned, or was moved from",
             function);
    }
    return *detail::ArrayAccess::node(array);
}

NodeRef node_in(std::string_view function, const Array& array,
                const std::shared_ptr<graph::Engine>& engine) {
    Node& node = node_of(function, array);
    if (node.engine() == engine) return NodeRef(node);
    const Device& here = engine->executor().device();
    const Device& there = node.engine()->executor().device();
    if (&here != &there) {
        fail(StatusCode::InvalidArgument,
             "{}: the operands are on two devices, {} and {}. Move one with to(), or in Python "
             "to_device()",
             function, here.info().id, there.info().id);
    }
    return graph::move_to(node, engine);
}

NodeRef converted(std::string_view function, NodeRef node, DType dtype) {
    check_conversion(function, node->dtype(), dtype);
    return graph::cast(std::move(node), dtype);
}

std::shared_ptr<graph::Engine> engine_of(OptionalSession session) {
    return detail::SessionAccess::engine(session.get());
}

Array::Array(const Array& other) noexcept
    : node_(other.valid() ? NodeRef(*other.node_).release() : nullptr) {}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): the copy is made first.
Array& Array::operator=(const Array& other) & noexcept {
    return *this = Array(other);
}

Array& Array::operator=(Array&& other) & noexcept {
    // The old value goes now, not with `other`: whether it is still wanted decides buffer reuse.
    NodeRef::adopt(std::exchange(node_, std::exchange(other.node_, nullptr)));
    return *this;
}

Array::~Array() {
    NodeRef::adopt(node_);
}

DType Array::dtype() const {
    return node_of("dtype", *this).dtype();
}

Shape Array::shape() const {
    return node_of("shape", *this).shape();
}

std::int64_t Array::shape(std::int64_t axis) const {
    const Shape& sizes = node_of("shape", *this).shape();
    return sizes[resolve_axis("shape", axis, sizes)];
}

int Array::ndim() const {
    return static_cast<int>(node_of("ndim", *this).shape().size());
}

std::int64_t Array::size() const {
    return node_of("size", *this).size();
}

Session Array::session() const {
    return detail::SessionAccess::session(node_of("session", *this).engine());
}

Array Array::to(OptionalSession session) const {
    const Session target = session.get();
    return to_array(graph::move_to(node_of("to", *this), engine_of(target)));
}

Array::operator bool() const {
    const Node& node = node_of("bool", *this);
    if (node.size() != 1) {
        fail(StatusCode::InvalidArgument,
             "bool: an array of shape {} is neither true nor false. Use any() or all(); for each "
             "element, use &, | or maximum() rather than &&, || or std::max",
             node.shape());
    }
    return item<bool>();
}

void Array::fail_for_host_memory(DType dtype) const {
    fail(StatusCode::OutOfMemory, "to_vector: out of memory: shape {} needs {} on the host",
         shape(), format_bytes(static_cast<std::uint64_t>(size() * width_of(dtype))));
}

void Array::read(void* destination, std::size_t count, DType dtype) const {
    Node& node = node_of("copy_to", *this);
    if (count != static_cast<std::size_t>(node.size())) {
        fail(StatusCode::InvalidArgument,
             "copy_to: the destination has {} elements, and an array of shape {} has {}", count,
             node.shape(), node.size());
    }
    const NodeRef elements = converted("copy_to", NodeRef(node), dtype);
    const std::span bytes(static_cast<std::byte*>(destination), elements->bytes());
    graph::check_not_leased("copy_to", bytes);
    graph::Reader(*elements).read(0, bytes);
}

void Array::read_item(void* destination, DType dtype) const {
    Node& node = node_of("item", *this);
    if (node.size() != 1) {
        fail(StatusCode::InvalidArgument, "item: an array of shape {} has {} elements, not one",
             node.shape(), node.size());
    }
    check_conversion("item", node.dtype(), dtype);
    std::array<std::byte, 16> element{};
    graph::Reader(node).read(0, std::span(element).first(node.bytes()));
    Value::load(node.dtype(), element.data()).to(dtype).store(destination);
}

Index::Index(const Array& array)
    : kind_(Kind::Array), array_(std::make_shared<const Array>(array)) {}

}  // namespace keel
