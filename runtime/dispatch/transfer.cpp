#include "dispatch/transfer.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/graph.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

/// Where a node's elements are. Holding `data` keeps a slice write from reusing them.
struct Place {
    NodeRef data;
    Layout layout;
};

// Evaluates and checks the node. Needs the engine's lock.
Place locate(Node& node) {
    const std::array roots{&node};
    if (!node.is<Data>()) evaluate_within_budget(roots);
    enforce_checks(node);
    if (node.is<View>()) return {NodeRef(node.input(0)), node.as<View>().layout};
    return {NodeRef(node), dense_layout(node.shape())};
}

// As locate(), for a dense copy. That is a node of its own, so a view goes on costing no memory.
Place locate_copy(Node& node) {
    const NodeRef copy = Node::make(node.engine(), node.dtype(), node.shape(),
                                    Elementwise{kernels::Opcode::Cast}, {NodeRef(node)});
    return locate(*copy);
}

NodeRef borrow(Node& node, const std::shared_ptr<Engine>& engine) {
    std::unique_lock lock(node.engine()->mutex());
    // A loan of a few elements should not pin, and so force copies of, all the others.
    const Place place = is_small_view(node) ? locate_copy(node) : locate(node);
    const Data& data = place.data->as<Data>();
    // Always from the owner, so that loans do not pile up.
    NodeRef shared(data.loan ? data.loan->lender() : *place.data);
    lock.unlock();

    if (shared->engine() != engine) {
        throw_if_failed(engine->executor().wait_for(shared->engine()->executor()));
        shared = Node::make(engine, shared->dtype(), shared->shape(),
                            Data{.loan = std::make_unique<Loan>(shared, *engine)});
    }
    return view(std::move(shared), node.shape(), place.layout);
}

NodeRef copy(Node& node, const std::shared_ptr<Engine>& engine) {
    const Reader source(node);
    NodeRef data = allocate_data(engine, node.dtype(), node.shape());
    const std::scoped_lock lock(node.engine()->mutex(), engine->mutex());
    throw_if_failed(copy_between(node.engine()->executor(), source.span(), engine->executor(),
                                 data->as<Data>().buffer.span()));
    return data;
}

std::optional<Value> constant_value(const Node& node) {
    const std::lock_guard lock(node.engine()->mutex());
    if (node.size() == 0) return Value{.dtype = node.dtype()};
    if (node.is<Constant>()) return Value{node.dtype(), node.as<Constant>().bits};
    return std::nullopt;
}

}  // namespace

Reader::Reader(Node& node) : data_(node) {
    if (node.size() == 0) return;
    const std::lock_guard lock(node.engine()->mutex());
    Place place = locate(node);
    if (!is_dense(node.shape(), place.layout.strides)) place = locate_copy(node);
    data_ = std::move(place.data);
    span_ = {data_->memory(),
             static_cast<std::size_t>(place.layout.offset * width_of(node.dtype())), node.bytes()};
}

void Reader::read(std::size_t offset, std::span<std::byte> destination) const {
    if (destination.empty()) return;
    Engine& engine = *data_->engine();
    const std::lock_guard lock(engine.mutex());
    throw_if_failed(engine.executor().download(
        destination.data(), {span_.memory, span_.offset + offset, destination.size()}));
}

NodeRef allocate_data(std::shared_ptr<Engine> engine, DType dtype, const Shape& shape) {
    const auto bytes = static_cast<std::size_t>(element_count(shape) * width_of(dtype));
    Buffer buffer = bytes == 0 ? Buffer() : *engine->executor().allocator().allocate(bytes);
    return Node::make(std::move(engine), dtype, shape, Data{.buffer = std::move(buffer)});
}

void write_data(Node& data, std::size_t offset, std::span<const std::byte> source) {
    if (source.empty()) return;
    // Kernels rely on a bool being 0 or 1.
    std::vector<std::byte> truths;
    if (data.dtype() == bool_ && std::ranges::max(source) > std::byte{1}) {
        for (const std::byte byte : source) truths.push_back(std::min(byte, std::byte{1}));
        source = truths;
    }
    Engine& engine = *data.engine();
    const std::lock_guard lock(engine.mutex());
    throw_if_failed(
        engine.executor().upload({data.memory(), offset, source.size()}, source.data()));
}

NodeRef move_to(Node& node, const std::shared_ptr<Engine>& engine) {
    if (node.engine() == engine) return NodeRef(node);
    if (const std::optional<Value> value = constant_value(node)) {
        return constant(engine, node.shape(), *value);
    }
    const bool same_device = &node.engine()->executor().device() == &engine->executor().device();
    return same_device ? borrow(node, engine) : copy(node, engine);
}

}  // namespace keel::graph
