#pragma once

#include "backends/cpu/tile_program.hpp"
#include "backends/cpu/tile_table.hpp"

#include <cstddef>
#include <optional>
#include <span>

namespace keel::cpu {

/// Turns runs of cheap float arithmetic into chains, which serve where no machine code is made.
class ChainBuilder {
public:
    using ValueId = kernels::ValueId;

    ChainBuilder(const kernels::Program& program, const Loops& loops, TileTable& tiles,
                 TileProgram& out) noexcept
        : program_(program), loops_(loops), tiles_(tiles), out_(out) {}

    /// Adds as many of the first values as one link can compute, and returns how many.
    std::size_t add(std::span<const ValueId> values);
    /// Ends the open chain, if there is one. Call it before adding any other step.
    void end();

private:
    void spill(int immediate);
    void append(Link link);
    void add_link(ValueId id);
    bool add_product(ValueId product, ValueId id);

    const kernels::Program& program_;
    const Loops& loops_;
    TileTable& tiles_;
    TileProgram& out_;
    std::optional<ValueId> accumulator_;  // Set while a chain is open.
    std::size_t first_link_ = 0;
};

}  // namespace keel::cpu
