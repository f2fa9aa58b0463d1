#pragma once

#include "base/layout.hpp"
#include "base/value.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/node.hpp"

#include <cstddef>
#include <memory>
#include <vector>

// Builds nodes. The caller has checked shapes and dtypes, and all inputs are of one engine.
// Kernels never see an empty array, because an empty result is made as Data from the start.
// Any of these may evaluate, to keep the graph within its budget, and so may throw. What is made of
// traced nodes goes on their tapes.

namespace keel::graph {

NodeRef constant(const std::shared_ptr<Engine>& engine, const Shape& shape, Value value);
NodeRef iota(const std::shared_ptr<Engine>& engine, const Shape& shape);

/// The operands have one shape, and `dtype` is the result's.
NodeRef elementwise(kernels::Opcode opcode, DType dtype, Inputs&& operands);
NodeRef cast(NodeRef node, DType dtype);

/// A view of a view refers straight to the first one's source, wherever strides can say both.
NodeRef view(NodeRef source, const Shape& shape, const Layout& layout);
/// A new node of the same value, which copies nothing and is not traced.
NodeRef alias(NodeRef source);
NodeRef reshape(NodeRef source, const Shape& shape);
NodeRef broadcast(NodeRef source, const Shape& shape);
/// Axis `i` of the result is axis `order[i]` of the source.
NodeRef permute(NodeRef source, const Dims& order);

/// Unless the result is empty, there must be at least one element to combine. The operand is real,
/// and for a Sum or a Product primitive, here and in scan() and matmul().
NodeRef reduce(kernels::Combiner combiner, NodeRef operand, AxisSet axes, bool keepdims);
NodeRef matmul(NodeRef a, NodeRef b, const Shape& shape);
NodeRef concat(std::vector<NodeRef> pieces, std::size_t axis);
/// `layout` maps the value's shape to distinct positions of the base.
NodeRef update(NodeRef base, const Layout& layout, NodeRef value);

/// What a node's elements are picked from: its source if it is a view of which neither end is
/// traced, and else the node itself.
struct Strided {
    NodeRef source;
    Layout layout;
};
Strided unview(Node& node);

/// The table is not empty, unless the positions are.
NodeRef gather(NodeRef table, NodeRef positions);
/// `values` and `positions` have one shape. Halves can only be set, and complex numbers also added.
NodeRef scatter(kernels::Combiner combiner, NodeRef base, NodeRef values, NodeRef positions);
NodeRef scan(kernels::Combiner combiner, NodeRef operand, std::size_t axis);
/// Of uint32 or uint64 keys. `dtype` is theirs, or int64 for the places that they came from.
NodeRef sort(NodeRef keys, std::size_t axis, DType dtype);

/// The same elements, whose readers throw if `judge` objects to `evidence`, a single uint64.
NodeRef checked(NodeRef node, NodeRef evidence, DeferredCheck::Judge judge,
                DeferredCheck::Report report);

}  // namespace keel::graph
