#pragma once

#include "dispatch/liveness.hpp"
#include "dispatch/node.hpp"
#include "dispatch/row_space.hpp"
#include "dispatch/step.hpp"

#include <keel/backend.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace keel::graph {

/// Finds the steps of a plan that can run row by row as one kernel: reductions, what feeds them
/// and what they feed, wherever a row needs nothing from another row.
///
/// It only groups and reorders steps, so each of them can still run by itself.
class RowPlanner {
public:
    explicit RowPlanner(const Device& device) noexcept : device_(device) {}

    /// Sets each Step::Merge, which is valid until the next call. `graph` has all the nodes of the
    /// plan, whose Marks::Plan::site it overwrites.
    void merge(std::vector<Step>& steps, std::span<Node* const> graph,
               std::span<Node* const> roots);

private:
    /// Where a step finds the elements of a node, from the best case to the worst.
    enum class Path : std::uint8_t {
        InPlace,
        Spread,    ///< Each is repeated along further axes.
        Repeated,  ///< All are, along a first axis short enough to be parts.
        Elsewhere,
    };

    struct Read {
        std::size_t step;
        Path path;
    };

    struct Visit {
        Node* node;
        Path path;
        const Node* cause;  ///< Of that path.
    };

    /// One for each step. A group goes by the number of one of its steps.
    struct Entry {
        const Node* node = nullptr;
        Node* reduction = nullptr;
        std::vector<Read> reads;
        std::size_t group = 0;
        std::size_t reach = 0;
        std::size_t place = 0;  ///< In the new order.

        // Of a group.
        std::vector<std::size_t> members;  ///< Ascending.
        std::optional<RowSpace> space;
        Stamp seen = 0;
    };

    static Path path_to_input(const Node& node, std::size_t index);
    std::optional<RowSpace> preferred_space(const Node& node) const;
    void trace(std::size_t number, const Step& step);
    bool grow(std::size_t group);
    std::optional<RowSpace> common_space(std::size_t group, Read read) const;
    bool needs_finished(std::size_t group, std::size_t source, const RowSpace& space);
    void join(std::size_t group, std::size_t source, const RowSpace& space);
    void order_groups(std::size_t count);
    void rewrite(std::vector<Step>& steps, std::span<Node* const> roots);

    const Device& device_;
    Stamp stamp_ = 0;
    std::vector<Entry> entries_;  // Never shrinks, so that its vectors stop allocating.
    std::vector<Visit> visits_;
    std::vector<std::size_t> stack_;
    std::vector<std::size_t> order_;
    std::vector<Step> rewritten_;
};

/// What one Rows kernel would store for these merged steps, each node before its users. Empty if
/// they are better run apart.
std::vector<Node*> outputs_of_rows(std::span<const Step> steps, Liveness& liveness);

}  // namespace keel::graph
