#include "dispatch/graph.hpp"

#include "base/dtype_traits.hpp"
#include "dispatch/budget.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/tape.hpp"

#include <mutex>
#include <optional>
#include <utility>

namespace keel::graph {
namespace {

template <typename Kind>
NodeRef make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape, Kind operation,
             Inputs&& inputs = {}) {
    if (element_count(shape) == 0) return Node::make(engine, dtype, shape, Data{});
    NodeRef node = Node::make(engine, dtype, shape, std::move(operation), std::move(inputs));
    enforce_budget(*node);
    return node;
}

template <typename Kind>
NodeRef make_recorded(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                      Kind operation, Inputs&& inputs) {
    Recorder recorder(inputs, operation);
    return recorder.finish(make(engine, dtype, shape, std::move(operation), std::move(inputs)));
}

// The source will not do for a view of all of it where a tape could tell them apart.
NodeRef make_view(NodeRef viewed, const Shape& shape, const Layout& layout, bool must_be_new) {
    Inputs inputs{std::move(viewed)};  // Before the lock, which must not outlive the engine.
    NodeRef& source = inputs[0];
    const std::shared_ptr<Engine>& engine = source->engine();
    const DType dtype = source->dtype();
    // The lock keeps evaluation from changing the source, or from missing one of its views.
    const std::lock_guard lock(engine->mutex());
    if (source->is<Constant>()) return Node::make(engine, dtype, shape, source->as<Constant>());

    View view{layout};
    while (source->is<View>()) {
        std::optional<Layout> both =
            compose(shape, view.layout, source->shape(), source->as<View>().layout);
        if (!both) break;
        view.layout = *std::move(both);
        source = NodeRef(source->input(0));
    }
    if (!must_be_new && source->trace() == untraced && shape == source->shape() &&
        is_dense(shape, view.layout.strides)) {
        return std::move(source);
    }
    return Node::make(engine, dtype, shape, std::move(view), std::move(inputs));
}

// Needs the engine's lock.
bool is_whole_view(const Node& node) {
    return node.is<View>() && node.size() == node.input(0).size() &&
           is_dense(node.shape(), node.as<View>().layout.strides);
}

}  // namespace

NodeRef constant(const std::shared_ptr<Engine>& engine, const Shape& shape, Value value) {
    if (is_complex(value.dtype)) {
        return elementwise(
            kernels::Opcode::MakeComplex, value.dtype,
            {constant(engine, shape, value.real()), constant(engine, shape, value.imag())});
    }
    // It has no inputs, so it brings no limit of the budget nearer.
    NodeRef node = Node::make(engine, value.dtype, shape, Constant{value.bits});
    return node->size() > 0 ? std::move(node) : Node::make(engine, value.dtype, shape, Data{});
}

NodeRef iota(const std::shared_ptr<Engine>& engine, const Shape& shape) {
    return make(engine, int64, shape, Iota{});
}

NodeRef elementwise(kernels::Opcode opcode, DType dtype, Inputs&& operands) {
    const Node& first = *operands[0];
    if (first.size() == 0) return Node::make(first.engine(), dtype, first.shape(), Data{});
    Recorder recorder(operands, Elementwise{opcode});
    NodeRef node =
        Node::make(first.engine(), dtype, first.shape(), Elementwise{opcode}, std::move(operands));
    enforce_budget(*node);
    return recorder.finish(std::move(node));
}

NodeRef cast(NodeRef node, DType dtype) {
    if (node->dtype() == dtype) return node;
    return elementwise(kernels::Opcode::Cast, dtype, {std::move(node)});
}

NodeRef view(NodeRef source, const Shape& shape, const Layout& layout) {
    if (element_count(shape) == 0) return make(source->engine(), source->dtype(), shape, Data{});
    if (source->trace() != untraced) [[unlikely]] {
        if (shape == source->shape() && is_dense(shape, layout.strides)) return source;
        Recorder recorder({&source, 1}, View{layout});
        NodeRef node = make_view(std::move(source), shape, layout, true);
        enforce_budget(*node);
        return recorder.finish(std::move(node));
    }
    NodeRef node = make_view(std::move(source), shape, layout, false);
    enforce_budget(*node);
    return node;
}

NodeRef alias(NodeRef source) {
    const Shape shape = source->shape();
    if (source->size() == 0) return make(source->engine(), source->dtype(), shape, Data{});
    return make_view(std::move(source), shape, dense_layout(shape), true);
}

NodeRef reshape(NodeRef source, const Shape& shape) {
    if (source->shape() == shape) return source;
    return view(std::move(source), shape, dense_layout(shape));
}

NodeRef broadcast(NodeRef source, const Shape& shape) {
    const Shape& from = source->shape();
    if (from == shape) return source;
    const Dims dense = dense_layout(from).strides;
    Layout layout{.strides = Dims::filled(shape.size() - from.size(), 0)};
    for (std::size_t axis = 0; axis < from.size(); ++axis) {
        layout.strides.push_back(from[axis] == 1 ? 0 : dense[axis]);
    }
    return view(std::move(source), shape, layout);
}

NodeRef permute(NodeRef source, const Dims& order) {
    const Dims dense = dense_layout(source->shape()).strides;
    Shape shape;
    Layout layout;
    for (const std::int64_t axis : order) {
        shape.push_back(source->shape()[axis]);
        layout.strides.push_back(dense[axis]);
    }
    return view(std::move(source), shape, layout);
}

NodeRef reduce(kernels::Combiner combiner, NodeRef operand, AxisSet axes, bool keepdims) {
    const Node& input = *operand;
    const Shape shape = reduced_shape(input.shape(), axes, keepdims);
    const bool gives_place = kernels::gives_place(combiner);
    if (element_count(shape) == input.size()) {  // Each result has a single element to look at.
        return gives_place ? constant(input.engine(), shape, Value::of(std::int64_t{0}))
                           : reshape(std::move(operand), shape);
    }
    return make_recorded(input.engine(), gives_place ? int64 : input.dtype(), shape,
                         Reduce{combiner, axes}, {std::move(operand)});
}

NodeRef matmul(NodeRef a, NodeRef b, const Shape& shape) {
    const Node& first = *a;
    if (first.shape().back() == 0) return constant(first.engine(), shape, {first.dtype(), 0});
    return make_recorded(first.engine(), first.dtype(), shape, Matmul{},
                         {std::move(a), std::move(b)});
}

NodeRef concat(std::vector<NodeRef> pieces, std::size_t axis) {
    const NodeRef first = pieces.front();
    Shape shape = first->shape();
    shape[axis] = 0;
    for (const NodeRef& piece : pieces) shape[axis] += piece->shape()[axis];
    std::erase_if(pieces, [](const NodeRef& piece) { return piece->size() == 0; });
    if (pieces.size() == 1) return pieces.front();
    Recorder recorder(pieces, Join{axis});
    return recorder.finish(
        make(first->engine(), first->dtype(), shape, Concat{axis, std::move(pieces)}));
}

NodeRef update(NodeRef base, const Layout& layout, NodeRef value) {
    const Node& old = *base;
    if (value->size() == 0) return base;
    if (value->size() == old.size() && is_dense(value->shape(), layout.strides)) {
        return reshape(std::move(value), old.shape());
    }
    return make_recorded(old.engine(), old.dtype(), old.shape(), Update{layout},
                         {std::move(base), std::move(value)});
}

Strided unview(Node& node) {
    if (node.is<View>() && node.trace() == untraced) {
        const std::lock_guard lock(node.engine()->mutex());
        if (node.is<View>() && node.input(0).trace() == untraced) {
            return {NodeRef(node.input(0)), node.as<View>().layout};
        }
    }
    return {NodeRef(node), dense_layout(node.shape())};
}

NodeRef gather(NodeRef table, NodeRef positions) {
    const std::shared_ptr<Engine> engine = table->engine();
    const DType dtype = table->dtype();
    const Shape shape = positions->shape();
    if (positions->size() == 0) return make(engine, dtype, shape, Data{});
    Inputs inputs{std::move(table), std::move(positions)};
    Recorder recorder(inputs, Gather{});
    // The lock keeps a slice write from missing one of the table's readers.
    std::unique_lock lock(engine->mutex());
    if (is_whole_view(*inputs[0])) inputs[0] = NodeRef(inputs[0]->input(0));
    NodeRef node = Node::make(engine, dtype, shape, Gather{}, std::move(inputs));
    lock.unlock();
    enforce_budget(*node);
    return recorder.finish(std::move(node));
}

NodeRef scatter(kernels::Combiner combiner, NodeRef base, NodeRef values, NodeRef positions) {
    const Node& old = *base;
    if (values->size() == 0) return base;
    if (values->size() == 1 && combiner == kernels::Combiner::Last)
        combiner = kernels::Combiner::Only;
    return make_recorded(old.engine(), old.dtype(), old.shape(), Scatter{combiner},
                         {std::move(base), std::move(values), std::move(positions)});
}

NodeRef scan(kernels::Combiner combiner, NodeRef operand, std::size_t axis) {
    const Node& input = *operand;
    if (input.shape()[axis] == 1) return operand;
    return make_recorded(input.engine(), input.dtype(), input.shape(), Scan{combiner, axis},
                         {std::move(operand)});
}

NodeRef sort(NodeRef keys, std::size_t axis, DType dtype) {
    const Node& input = *keys;
    if (input.shape()[axis] == 1) {
        return dtype == int64 ? constant(input.engine(), input.shape(), {.dtype = int64}) : keys;
    }
    return make(input.engine(), dtype, input.shape(), Sort{axis}, {std::move(keys)});
}

NodeRef checked(NodeRef node, NodeRef evidence, DeferredCheck::Judge judge,
                DeferredCheck::Report report) {
    if (node->size() == 0) return node;
    // A cast to the same dtype makes a node of its own, and no instruction.
    const auto copy = [](NodeRef original) {
        const Node& same = *original;
        return Node::make(same.engine(), same.dtype(), same.shape(),
                          Elementwise{kernels::Opcode::Cast}, {std::move(original)});
    };
    Recorder recorder({&node, 1}, Elementwise{kernels::Opcode::Cast});
    NodeRef guarded = copy(std::move(node));
    guarded->add_check(
        std::make_shared<DeferredCheck>(copy(std::move(evidence)), std::move(judge), report));
    return recorder.finish(std::move(guarded));
}

}  // namespace keel::graph
