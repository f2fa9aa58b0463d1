#pragma once

#include "backends/cpu/loops/codegen.hpp"
#include "backends/cpu/tile_program.hpp"
#include "backends/cpu/tile_table.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace keel::cpu {

/// Turns runs of a program's instructions into machine code.
class PassageBuilder {
public:
    using ValueId = kernels::ValueId;
    using Values = std::span<const ValueId>;

    PassageBuilder(const kernels::Program& program, const Generator& generator, TileTable& tiles);

    /// How many of `values`, which are the computed ones from some point to the end, can be one
    /// passage. It may be none.
    std::size_t longest(Values values) const;
    /// For a run of that length. Also finds tiles for what later steps need.
    Passage take(Values run, bool is_last);

private:
    std::size_t covered(Values values) const;
    Values without_escaping_bools(Values run) const;
    bool escapes(ValueId id, Values run) const noexcept { return last_use_[id] > run.back(); }
    /// Its stores name no tile yet, and are those of the values that escape, in order.
    Passage draft(Values run) const;

    const kernels::Program& program_;
    const Generator& generator_;
    TileTable& tiles_;
    std::vector<std::size_t> last_use_;  // For a result, beyond the code.
};

}  // namespace keel::cpu
