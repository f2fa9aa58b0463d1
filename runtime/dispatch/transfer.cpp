#include "dispatch/transfer.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/evaluator.hpp"
#include "dispatch/foreign_memory.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/tape.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

// Evaluates and checks the node. Needs the engine's lock.
Place locate(Node& node) {
    const std::array roots{&node};
    if (!node.is<Data>()) evaluate_within_budget(roots);
    enforce_checks(node);
    if (node.is<View>()) return {NodeRef(node.input(0)), node.as<View>().layout};
    return {NodeRef(node), dense_layout(node.shape())};
}

NodeRef copy_of(Node& node) {
    return Node::make(node.engine(), node.dtype(), node.shape(), Elementwise{kernels::Opcode::Cast},
                      {NodeRef(node)});
}

// As locate(), for a dense copy. That is a node of its own, so a view goes on costing no memory.
Place locate_copy(Node& node) {
    return locate(*copy_of(node));
}

// As locate(), for memory that stays for as long as the place is held.
Place locate_for_good(Node& node) {
    Place place = locate(node);
    return place.data->is_leased() ? locate_copy(node) : place;
}

// A second node of the same value, whose last kernel writes the elements without storing the first.
NodeRef twin_of(Node& node) {
    const auto repeat = [&](Operation operation) {
        Inputs inputs;
        if (!node.is<Concat>()) std::ranges::copy(node.inputs(), inputs.begin());
        return Node::make(node.engine(), node.dtype(), node.shape(), std::move(operation),
                          std::move(inputs));
    };
    if (node.is<Matmul>()) return repeat(Matmul{});
    if (node.is<Concat>()) return repeat(node.as<Concat>());
    if (node.is<Scan>()) return repeat(node.as<Scan>());
    if (node.is<Sort>()) return repeat(node.as<Sort>());
    return copy_of(node);
}

NodeRef lend(Node& node, const std::shared_ptr<Engine>& engine) {
    std::unique_lock lock(node.engine()->mutex());
    // A loan of a few elements should not pin, and so force copies of, all the others.
    const Place place = is_small_view(node) ? locate_copy(node) : locate_for_good(node);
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

NodeRef value_in(Node& node, const std::shared_ptr<Engine>& engine) {
    if (const std::optional<Value> value = constant_value(node)) {
        return constant(engine, node.shape(), *value);
    }
    const bool same_device = &node.engine()->executor().device() == &engine->executor().device();
    return same_device ? lend(node, engine) : copy(node, engine);
}

}  // namespace

Reader::Reader(Node& node) : data_(node), bytes_(node.bytes()) {
    if (node.size() == 0) return;
    const std::lock_guard lock(node.engine()->mutex());
    Place place = locate(node);
    if (!is_dense(node.shape(), place.layout.strides)) place = locate_copy(node);
    data_ = std::move(place.data);
    offset_ = static_cast<std::size_t>(place.layout.offset * width_of(node.dtype()));
}

DeviceSpan Reader::span() const {
    return bytes_ == 0 ? DeviceSpan{} : DeviceSpan{data_->memory(), offset_, bytes_};
}

void Reader::read(std::size_t offset, std::span<std::byte> destination) const {
    if (destination.empty()) return;
    Engine& engine = *data_->engine();
    const std::lock_guard lock(engine.mutex());
    throw_if_failed(engine.executor().download(
        destination.data(), {data_->memory(), offset_ + offset, destination.size()}));
}

void evaluate_into(Node& node, std::byte* destination) {
    if (node.size() == 0) return;
    Engine& engine = *node.engine();
    const std::lock_guard lock(engine.mutex());
    const bool is_in_place =
        engine.executor().uses_host_memory() && is_aligned(destination, node.dtype());
    if (is_in_place) {
        const NodeRef twin = twin_of(node);
        const auto undo = [](Evaluator* evaluator) { evaluator->redirect(nullptr); };
        const std::unique_ptr<Evaluator, decltype(undo)> at_exit(&engine.evaluator(), undo);
        engine.evaluator().redirect(twin.get(), std::bit_cast<MemoryHandle>(destination));
        locate(*twin);
        enforce_checks(node);
        return;
    }
    const Place place = locate(node.is<Data>() ? node : *twin_of(node));
    enforce_checks(node);
    throw_if_failed(
        engine.executor().download(destination, {place.data->memory(), 0, node.bytes()}));
}

Place pin(Node& node, Arrangement arrangement) {
    const std::lock_guard lock(node.engine()->mutex());
    if (arrangement == Arrangement::Copied) return locate_copy(node);
    if (arrangement == Arrangement::Owned) {
        if (node.references() > 1 || node.is<View>()) return locate_copy(node);
        Place place = locate(node);
        return node.owns_buffer() ? place : locate_copy(node);
    }
    Place place = locate_for_good(node);
    const bool will_do =
        arrangement == Arrangement::Strided || is_dense(node.shape(), place.layout.strides);
    return will_do ? place : locate_copy(node);
}

NodeRef allocate_data(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape) {
    const auto bytes = static_cast<std::size_t>(element_count(shape) * width_of(dtype));
    Buffer buffer = bytes == 0 ? Buffer() : *engine->executor().allocator().allocate(bytes);
    return Node::make(engine, dtype, shape, Data{.buffer = std::move(buffer)});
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

std::byte* host_address(Node& data) {
    if (!data.engine()->executor().uses_host_memory()) return nullptr;
    return std::bit_cast<std::byte*>(data.memory());
}

NodeRef move_to(Node& node, const std::shared_ptr<Engine>& engine) {
    if (node.engine() == engine) return NodeRef(node);
    NodeRef moved = value_in(node, engine);
    if (node.trace() == untraced && moved->trace() == untraced) return moved;
    // A loan that comes home is a node that tapes may know by another way.
    const std::array inputs{NodeRef(node)};
    return Recorder(inputs, Move{node.engine()}).finish(alias(std::move(moved)));
}

}  // namespace keel::graph
