#pragma once

#include "dispatch/launch.hpp"
#include "dispatch/node.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace keel::graph {

/// Whether a formula may start from this node: it is stored, a view of what is, a constant or an
/// iota.
inline bool is_term(const Node& node) noexcept {
    return node.is<Data>() || node.is<Constant>() || node.is<Iota>() ||
           (node.is<View>() && node.input(0).is<Data>());
}

/// Builds the map of a formula: a graph of element-wise nodes over terms. Most graphs are one, and
/// since all their nodes have one shape and one index map, they need no plan. The kernel is the
/// one that KernelBuilder would give, in a fraction of the time.
///
/// Each call that returns false has found no formula, or one with too many arguments.
class FormulaBuilder {
public:
    FormulaBuilder(Launch& launch, std::size_t max_arguments) noexcept
        : launch_(launch), max_arguments_(max_arguments) {}

    /// A map whose outputs are `nodes`, dense. They have one shape, and may use each other.
    bool build(std::span<Node* const> nodes);
    /// A map that writes `value` where `destination` says.
    bool build_write(Node& value, const Layout& destination);
    /// A map that writes a part of a Data or a Constant node to the same positions of its output.
    void build_copy(Node& whole, Region part);

    /// Whether the last call failed for its arguments.
    bool is_too_large() const noexcept { return arguments_ >= max_arguments_; }
    /// The element-wise nodes that the kernel computes.
    std::span<Node* const> fused() const noexcept { return fused_; }

private:
    struct Input {
        const Layout* layout;  // Null if it is dense from 0.
        kernels::ValueId value;
    };

    void start() noexcept;
    bool add_result(Node& root);
    void add_term(Node& node);
    void add_input(Node& node, Node* source, const Layout* layout);
    kernels::Instruction& emit(Node& node, kernels::Opcode opcode);
    void bind(const Shape& shape, std::int64_t size, const Layout* destination);

    Launch& launch_;
    std::size_t max_arguments_;
    Stamp stamp_ = Stamp{1} << 63;  // Beyond those of KernelBuilder, whose marks it uses.
    std::size_t arguments_ = 0;
    bool is_strided_ = false;  // Some operand is neither dense nor uniform.
    std::vector<Input> inputs_;
    std::vector<Node*> stack_;
    std::vector<Node*> fused_;
};

/// How many of a kernel's arguments it takes to pass the node.
std::size_t arguments_for(const Node& node) noexcept;

}  // namespace keel::graph
