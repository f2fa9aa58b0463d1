#pragma once

#include "kernels/program.hpp"

#include <cstddef>
#include <cstdint>

namespace keel::graph {

class Node;

/// What must become of a node in the current evaluation.
enum class Need : std::uint8_t {
    Nothing,   ///< It is computed inside the kernels that use it.
    Resident,  ///< It is in memory, which for a view may mean that its source is.
    Dense,     ///< It has a buffer of its own.
};

/// Numbers the walks over an engine's graphs. A mark counts only while its stamp is current, which
/// saves clearing marks, and looking nodes up in tables.
using Stamp = std::uint64_t;

/// The notes that evaluation keeps in each node.
struct Marks {
    /// The Planner's.
    struct Plan {
        /// Where a node is computed: in which kernel, and seen through which view.
        struct Site {
            int kernel = -1;
            const Node* view = nullptr;
            friend bool operator==(const Site&, const Site&) = default;
        };

        Stamp stamp = 0;
        Site site{};
        int uses = 0;        ///< By pending nodes of this walk.
        int operations = 0;  ///< The cost of computing an element, with `loads`.
        int loads = 0;
        std::size_t held_bytes = 0;   ///< The largest result of this plan that it keeps in memory.
        Need need = Need::Nothing;    ///< KernelBuilder raises it for the obstacles that it meets.
        bool ends_reduction = false;  ///< Only element-wise nodes lie between it and a Reduce.
        bool repeated = false;        ///< Fusing it would compute elements more than once.
        bool has_new_user = false;    ///< A user has not been computed before.
        bool explained = false;       ///< A dry run has passed it, so it counts as in memory.
    } plan;

    /// The KernelBuilder's: the node's value under the index map that it was last reached by.
    struct Build {
        Stamp stamp = 0;
        int map = 0;
        kernels::ValueId value = 0;
    } build;

    /// Liveness's: how many references to the node go away with the current kernel.
    struct Release {
        Stamp stamp = 0;
        int references = 0;
        bool dies = false;
    } release;

    /// How much of the node kernels have computed without storing it.
    std::int64_t computed_elements = 0;
    /// How often a slice write has had to look at a view.
    std::int64_t moves = 0;
};

}  // namespace keel::graph
