#pragma once

#include "backends/cpu/tile_program.hpp"
#include "backends/cpu/tiling.hpp"

#include <keel/kernel.hpp>

#include <memory>

namespace keel::cpu {

/// Runs a map that is a single machine loop straight on its operands' rows, without any tiles.
class DirectMap {
public:
    DirectMap() = default;
    DirectMap(TileProgram program, const Loops& loops);

    /// Whether the program is of that kind, and every operand has contiguous rows of some length.
    bool suits(const kernels::Arguments& arguments) const noexcept;

    const TileProgram& program() const noexcept { return program_; }

    /// Takes these points, in row-major order. A Uniform input need be so only along each row.
    /// `bypass_cache` is as for a MachineLoop.
    void run(const kernels::Arguments& arguments, Interval points,
             bool bypass_cache) const noexcept;

private:
    TileProgram program_;
    std::shared_ptr<const MachineLoop> loop_;
};

}  // namespace keel::cpu
