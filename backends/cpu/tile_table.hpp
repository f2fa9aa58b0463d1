#pragma once

#include "backends/cpu/tile_program.hpp"

#include <cstdint>
#include <vector>

namespace keel::cpu {

/// Keeps track of which tile holds which value, while a TileProgram is being written.
class TileTable {
public:
    using TileId = TileProgram::TileId;
    using ValueId = kernels::ValueId;

    /// Gives `out` the inputs and invariants of `program`.
    TileTable(const kernels::Program& program, const std::vector<kernels::Parameter>& parameters,
              const Loops& loops, TileProgram& out);

    /// How often the value will still be read, counting results.
    int uses(ValueId id) const noexcept { return values_[id].uses; }
    bool has_tile(ValueId id) const noexcept { return values_[id].has_tile; }
    bool is_invariant(ValueId id) const noexcept { return values_[id].invariant >= 0; }
    /// Of an invariant, this holds only the first element.
    TileId tile(ValueId id) const noexcept { return values_[id].tile; }
    /// The value's tile, for a step that reads all of it.
    TileId whole_tile(ValueId id);
    /// True once for each tile that may lie in an array, when it is first touched.
    bool starts_stream(ValueId id) noexcept;

    /// Finds a tile for a value that is being computed.
    TileId assign(ValueId id);
    /// Likewise for a result that nothing is computed after, so that its tile can be the output.
    TileId assign_final(ValueId id);
    bool is_final(ValueId id) const noexcept { return values_[id].is_final; }
    /// Counts one use, and after the last lets the tile be used again.
    void consume(ValueId id);

    /// A tile that holds no value.
    TileId add_tile() noexcept { return static_cast<TileId>(out_.tile_count++); }

private:
    struct Value {
        int uses = 0;
        int invariant = -1;
        TileId tile = 0;
        bool has_tile = false;
        bool is_temporary = false;
        bool is_final = false;
        bool is_stream = false;
    };

    const kernels::Program& program_;
    TileProgram& out_;
    std::vector<Value> values_;
    std::vector<TileId> free_tiles_;
};

}  // namespace keel::cpu
