#pragma once

#include "backends/cpu/loops/loops.hpp"
#include "kernels/kernel.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace keel::cpu {

/// The bytes of one tile of the widest dtype in a program. A program's tiles should fit in the
/// first-level cache together, and each be long enough to hide the cost of a call.
inline constexpr std::int64_t tile_bytes = 2048;

/// A scalar program, turned into calls that each work on a whole tile of elements.
struct TileProgram {
    /// An index into the table of tiles.
    using TileId = std::uint16_t;

    /// Stands for wherever the caller wants the result of a program that has only one.
    static constexpr TileId destination = 0;

    /// A tile that is fetched for each point: a Load or a Position.
    struct Input {
        TileId tile;
        std::uint16_t number;
        bool is_position;
        std::int64_t width;
        CopyLoops copy;
    };

    /// A tile that is the same everywhere.
    struct Invariant {
        /// What `number` counts. For a Gather's input, the tile begins with its Table.
        enum class Source : std::uint8_t { Scalar, Literal, UniformInput, IndexedInput };

        TileId tile;
        std::uint16_t number;
        Source source;
        bool needs_filling;  ///< Otherwise only its first element is read.
        std::int64_t width;
        CopyLoops copy;
    };

    /// A loop from `operands` to `out`, a chain over a range of `links`, or machine code.
    struct Step {
        ElementLoop loop = nullptr;
        TileId out = 0;
        std::array<TileId, 3> operands{};
        /// For `out` and then each operand: the width of its elements if it is to be prefetched.
        std::array<std::uint8_t, 4> prefetch_widths{};
        ChainLoop chain = nullptr;
        std::size_t first_link = 0;
        std::size_t last_link = 0;
        std::shared_ptr<const MachineLoop> machine{};
    };

    struct Output {
        TileId tile = 0;
        std::int64_t width = 0;
        CopyLoops copy{};
        /// Its tile is written only once every input has been read, so it may be the output itself.
        bool is_written_in_place = false;
        int terms_per_element = 1;  ///< More, if each is the sum of so many neighbours.
    };

    std::vector<Input> inputs;
    std::vector<Invariant> invariants;
    std::vector<std::uint64_t> literals;
    std::vector<Step> steps;
    std::vector<Link> links;
    std::vector<Output> outputs;
    std::size_t tile_count = 1;
    std::int64_t tile_size = 0;  ///< In elements: a power of two.
    std::int64_t cost = 0;       ///< Rough time for an element, in additions of floats.
};

struct TileOptions {
    /// How many elements ahead machine code asks for its operands. By default about a tile.
    std::int64_t lookahead = 0;
    /// The results, each occurring once, that will only be summed. A program that is one machine
    /// loop then begins those sums, as its outputs say, and can be run only by a DirectMap.
    std::span<const kernels::ValueId> summed{};
    bool is_reduced = false;  ///< The results are combined at once, and never reach memory.
};

/// `program` must be simplified, and `inputs` are those of its kernel.
TileProgram compile_tiles(const kernels::Program& program,
                          const std::vector<kernels::Parameter>& inputs, const Loops& loops,
                          const TileOptions& options = {});

}  // namespace keel::cpu
