#pragma once

#include "dispatch/launch.hpp"
#include "dispatch/node.hpp"
#include "dispatch/row_space.hpp"

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace keel::graph {

/// Fuses pending nodes into one kernel.
///
/// It walks down from the outputs with an index map: a Layout from the kernel's index space to the
/// row-major positions of the node at hand. Element-wise nodes pass the map on, views compose it
/// with their own, and at a stored node it becomes the strides of a load.
///
/// Where it cannot go on, it names nodes in obstacles(). Store those, and build again.
class KernelBuilder {
public:
    KernelBuilder(Launch& launch, std::size_t max_arguments) noexcept
        : launch_(launch), max_arguments_(max_arguments) {}

    /// A kernel whose outputs are `nodes`, dense. A single node may end a reduction.
    void build(std::span<Node* const> nodes);
    /// A map that writes `value` where `destination` says.
    void build_write(Node& value, const Layout& destination);
    /// The kernel of a Scan or a Sort node.
    void build_along_axis(Node& node);
    /// The kernel that combines a Scatter node's values into its base.
    void build_scatter(Node& node);
    /// A Rows kernel whose outputs are the parts of `nodes`. It fuses all that is not yet stored,
    /// whatever its Need. Returns whether that kernel is fit to launch; if it is not, and there
    /// are no obstacles, it never will be.
    bool build_rows(const RowSpace& space, std::span<Node* const> nodes);
    /// Makes the fused Reduce node a further output.
    void also_store_reduction();

    std::span<Node* const> obstacles() const noexcept { return obstacles_; }
    /// The Reduce node that the kernel computes, if any.
    Node* reduction() const noexcept { return reduction_; }
    /// The pending nodes that the kernel computes.
    std::span<Node* const> fused() const noexcept { return fused_; }

private:
    using ValueId = kernels::ValueId;

    struct Visit {
        Node* node = nullptr;
        int map = 0;
        Node* viewed = nullptr;  // The source of the nearest view above.
        std::size_t arguments_before = 0;
        std::size_t input_count = 0;  // A Reduce node that combines parts has one for each.
        std::size_t next_input = 0;
        std::array<ValueId, RowSpace::max_parts> values{};
    };

    void start(const Shape& extents);
    void build_reduction();
    void add_output(DType dtype, const Layout& layout);
    void finish();

    ValueId lower(Node& root, bool is_output, int map = 0);
    void enter(Node& node, int map, Node* viewed, bool is_output);
    void enter_reduction(Node& node, int map, Node* viewed);
    void enter_terms(const Visit& visit);
    void leave();
    ValueId combine(const Visit& visit);
    void deliver(Node& node, int map, ValueId value);
    ValueId emit(kernels::Opcode opcode, DType dtype, std::array<ValueId, 3> operands = {});
    ValueId load(Node& node, int map);
    ValueId add_table(Node& table);
    ValueId obstruct(Node& node);
    int intern(const Layout& map);
    std::size_t argument_count() const noexcept;

    Launch& launch_;
    std::size_t max_arguments_;
    Stamp stamp_ = 0;
    kernels::Program* program_ = nullptr;
    std::vector<Layout> maps_;
    std::vector<Visit> stack_;
    ValueId result_ = 0;
    std::size_t complex_operands_ = 0;  // Each becomes two arguments.

    const RowSpace* rows_ = nullptr;  // Set for a Rows kernel.
    bool may_reduce_ = false;
    Node* reduction_ = nullptr;
    ValueId reduced_value_ = 0;
    std::size_t finish_inputs_ = 0;

    // Where to cut if there are too many arguments: the node that takes the most with it.
    Node* cut_ = nullptr;
    std::size_t cut_arguments_ = 0;

    std::vector<Node*> obstacles_;
    std::vector<Node*> fused_;
};

}  // namespace keel::graph
