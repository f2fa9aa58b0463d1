#pragma once

#include "backends/cpu/direct_map.hpp"
#include "backends/cpu/loops/loops.hpp"
#include "backends/cpu/tile_program.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace keel::cpu {

/// A Rows kernel as maps and folds over a block of rows, which hand values on through buffers.
///
/// Operands are numbered together: the kernel's inputs, its outputs, and then the buffers. The tile
/// programs take any of them as an input, by that number.
struct RowsProgram {
    /// About how many points a block has. Each stage fetches the next block as it works on this
    /// one.
    static constexpr std::int64_t block_points = 4096;

    struct Buffer {
        std::size_t operand;
        std::int64_t width;
        bool per_row;
    };

    /// It has nothing to do if it has no results.
    struct Map {
        TileProgram tiles;
        std::vector<std::size_t> results;  ///< The operands that they go to.
    };

    /// From an operand that is dense over the points, to a buffer with a value for each row.
    struct Fold {
        FoldLoops loops;
        CopyLoops copy;
        std::int64_t width;
        std::size_t terms;
        std::size_t totals;
        /// Which result of the stage's `direct` map has the terms, if that may begin their sum.
        std::optional<std::size_t> result{};
    };

    /// As in kernels::RowStage.
    struct Stage {
        Map rows;
        Map points;
        /// `points` again, for tiles within one row: it takes the per-row buffers as Uniform.
        TileProgram along_row;
        DirectMap direct;  ///< Of `along_row`.
        std::vector<Fold> folds;
    };

    std::vector<Buffer> buffers;
    std::vector<Stage> stages;
    std::int64_t cost = 1;  ///< Rough time for a point, in additions.
};

/// The kernel must be simplified.
RowsProgram compile_stages(const kernels::Kernel& kernel, const Loops& loops);

}  // namespace keel::cpu
