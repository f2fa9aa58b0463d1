#pragma once

#include "backends/cpu/tile_program.hpp"
#include "backends/cpu/tiling.hpp"

#include <keel/kernel.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace keel::cpu {

/// Runs a TileProgram for one task, in working memory that the caller lends it.
class TileInterpreter {
public:
    /// A multiple of 64.
    static std::int64_t memory_bytes(const TileProgram& program) noexcept;

    /// No tile will have more than `points` points, which saves filling whole tiles for small work.
    TileInterpreter(const TileProgram& program, const kernels::Arguments& arguments, TileAxes axes,
                    std::int64_t points, std::byte* memory) noexcept;

    /// For a program with one result. Returns where that is: in an input, if it is just a
    /// contiguous part of one; else at `destination`, or at a tile of its own if that is null.
    const void* run(const Tile& tile, void* destination = nullptr) noexcept;

    /// For a program with two results. Returns where they are.
    std::array<const void*, 2> run_pair(const Tile& tile) noexcept;

    /// Runs the program and writes every output.
    void run_and_store(const Tile& tile) noexcept;

    /// Whether run_and_store() writes its one output, whose rows must be contiguous, past the
    /// cache. If so, call CopyLoops::fence afterwards.
    void bypass_cache(bool bypasses) noexcept { bypasses_cache_ = bypasses; }

private:
    /// What an input's own tile holds, so that a broadcast is not gathered again and again.
    struct Gathered {
        std::int64_t offset = 0;
        std::int64_t rows = 0;
        std::int64_t columns = 0;
    };

    std::byte* own_tile(TileProgram::TileId tile) const noexcept;
    void fill(const TileProgram::Invariant& invariant, std::int64_t count) noexcept;
    bool gather_in_place(const Tile& tile, std::byte* place) const noexcept;
    void fetch_inputs(const Tile& tile) noexcept;
    void prefetch(const TileProgram::Step& step, std::int64_t count) const noexcept;
    void run_steps(std::int64_t count, bool bypass_cache = false) noexcept;

    const TileProgram& program_;
    const kernels::Arguments& arguments_;
    TileAxes axes_;
    std::byte* storage_;
    void** tiles_;
    Gathered* gathered_;
    bool bypasses_cache_ = false;
};

/// If the program does nothing but load an input whose rows along `axis` are contiguous, that
/// input, which can then be read where it lies and in runs of any length. Else null.
const kernels::Binding* find_plain_load(const TileProgram& program,
                                        const kernels::Arguments& arguments, int axis) noexcept;

}  // namespace keel::cpu
