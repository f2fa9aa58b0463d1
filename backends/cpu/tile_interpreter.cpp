#include "backends/cpu/tile_interpreter.hpp"

#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

namespace keel::cpu {
namespace {

bool is_copy(const TileProgram& program) noexcept {
    return program.steps.empty() && program.inputs.size() == 1 && program.outputs.size() == 1 &&
           !program.inputs[0].is_position && program.outputs[0].tile == program.inputs[0].tile;
}

}  // namespace

std::int64_t TileInterpreter::memory_bytes(const TileProgram& program) noexcept {
    const std::size_t tables =
        (program.tile_count * sizeof(void*)) + (program.inputs.size() * sizeof(Gathered));
    return (static_cast<std::int64_t>(program.tile_count) * tile_bytes) +
           round_up(static_cast<std::int64_t>(tables), 64);
}

TileInterpreter::TileInterpreter(const TileProgram& program, const kernels::Arguments& arguments,
                                 TileAxes axes, std::int64_t points, std::byte* memory) noexcept
    : program_(program),
      arguments_(arguments),
      axes_(axes),
      storage_(memory),
      tiles_(reinterpret_cast<void**>(memory + (program.tile_count * tile_bytes))),
      gathered_(reinterpret_cast<Gathered*>(tiles_ + program.tile_count)) {
    for (std::size_t i = 0; i < program.tile_count; ++i) tiles_[i] = memory + (i * tile_bytes);
    std::uninitialized_default_construct_n(gathered_, program.inputs.size());

    for (const TileProgram::Invariant& invariant : program.invariants) {
        fill(invariant, std::min(points, program.tile_size));
    }
}

void TileInterpreter::fill(const TileProgram::Invariant& invariant, std::int64_t count) noexcept {
    using Source = TileProgram::Invariant::Source;
    void* const tile = tiles_[invariant.tile];
    std::uint64_t value = 0;
    if (invariant.source == Source::Scalar) {
        value = arguments_.scalars[invariant.number];
    } else if (invariant.source == Source::Literal) {
        value = program_.literals[invariant.number];
    } else {
        const Table table = table_of(arguments_.inputs[invariant.number], invariant.width);
        if (invariant.source == Source::IndexedInput) {
            std::memcpy(tile, &table, sizeof(table));
            return;
        }
        std::memcpy(&value, table.elements, static_cast<std::size_t>(invariant.width));
    }
    std::memcpy(tile, &value, sizeof(value));
    if (invariant.needs_filling) invariant.copy.gather(tile, &value, {.columns = count});
}

std::array<const void*, 2> TileInterpreter::run_pair(const Tile& tile) noexcept {
    fetch_inputs(tile);
    run_steps(tile.size());
    return {tiles_[program_.outputs[0].tile], tiles_[program_.outputs[1].tile]};
}

const void* TileInterpreter::run(const Tile& tile, void* destination) noexcept {
    const TileProgram::Output& output = program_.outputs[0];
    tiles_[TileProgram::destination] = destination != nullptr ? destination : storage_;
    fetch_inputs(tile);
    run_steps(tile.size());
    const void* result = tiles_[output.tile];
    if (destination == nullptr || result != own_tile(output.tile)) return result;
    return std::memcpy(destination, result, static_cast<std::size_t>(tile.size() * output.width));
}

void TileInterpreter::run_and_store(const Tile& tile) noexcept {
    const auto place_of = [&](std::size_t i) {
        const kernels::Binding& binding = arguments_.outputs[i];
        return address(binding.memory) +
               (offset_of(binding, tile.origin) * program_.outputs[i].width);
    };
    if (is_copy(program_) && !bypasses_cache_ && gather_in_place(tile, place_of(0))) return;
    // Only machine code can bypass the cache by itself.
    const bool needs_copy =
        bypasses_cache_ && (program_.steps.empty() || !program_.steps.back().machine);
    fetch_inputs(tile);
    bool are_all_in_place = true;
    for (std::size_t i = 0; i < program_.outputs.size(); ++i) {
        const TileProgram::Output& output = program_.outputs[i];
        const bool in_place = output.is_written_in_place && !needs_copy &&
                              is_contiguous(patch_of(arguments_.outputs[i], axes_, tile));
        if (output.is_written_in_place)
            tiles_[output.tile] = in_place ? place_of(i) : own_tile(output.tile);
        are_all_in_place = are_all_in_place && in_place;
    }
    run_steps(tile.size(), bypasses_cache_ && are_all_in_place);
    if (are_all_in_place) return;

    for (std::size_t i = 0; i < program_.outputs.size(); ++i) {
        const TileProgram::Output& output = program_.outputs[i];
        std::byte* const place = place_of(i);
        if (tiles_[output.tile] == place) continue;
        const Patch patch = patch_of(arguments_.outputs[i], axes_, tile);
        const Patch one_row{.columns = tile.size(), .column_stride = 1};
        (bypasses_cache_ ? output.copy.stream : output.copy.scatter)(
            place, tiles_[output.tile], is_contiguous(patch) ? one_row : patch);
    }
}

// A copy from strided elements to contiguous ones needs no tile in between.
bool TileInterpreter::gather_in_place(const Tile& tile, std::byte* place) const noexcept {
    const TileProgram::Input& input = program_.inputs[0];
    const kernels::Binding& binding = arguments_.inputs[input.number];
    const Patch patch = patch_of(binding, axes_, tile);
    if (is_contiguous(patch) || !is_contiguous(patch_of(arguments_.outputs[0], axes_, tile)))
        return false;
    input.copy.gather(
        place, address(binding.memory) + (offset_of(binding, tile.origin) * input.width), patch);
    return true;
}

std::byte* TileInterpreter::own_tile(TileProgram::TileId tile) const noexcept {
    return storage_ + (tile * tile_bytes);
}

void TileInterpreter::fetch_inputs(const Tile& tile) noexcept {
    Gathered* gathered = gathered_;
    for (const TileProgram::Input& input : program_.inputs) {
        Gathered& held = *gathered++;
        const kernels::Binding& binding = arguments_.inputs[input.number];
        const std::int64_t offset = offset_of(binding, tile.origin);
        const Patch patch = patch_of(binding, axes_, tile);
        if (!input.is_position && is_contiguous(patch)) {
            tiles_[input.tile] = address(binding.memory) + (offset * input.width);
            continue;
        }
        void* const own = own_tile(input.tile);
        tiles_[input.tile] = own;
        const bool is_prefix = tile.rows == 1
                                   ? tile.columns <= held.columns
                                   : tile.columns == held.columns && tile.rows <= held.rows;
        if (offset == held.offset && is_prefix) continue;
        held = {offset, tile.rows, tile.columns};
        if (input.is_position) {
            input.copy.positions(own, offset, patch);
        } else {
            input.copy.gather(own, address(binding.memory) + (offset * input.width), patch);
        }
    }
}

void TileInterpreter::prefetch(const TileProgram::Step& step, std::int64_t count) const noexcept {
    for (std::size_t i = 0; i < step.prefetch_widths.size(); ++i) {
        const void* tile = tiles_[i == 0 ? step.out : step.operands[i - 1]];
        for (std::int64_t at = 0; at < count * step.prefetch_widths[i]; at += cache_line_bytes) {
            prefetch_ahead(tile, prefetch_distance + at);
        }
    }
}

void TileInterpreter::run_steps(std::int64_t count, bool bypass_cache) noexcept {
    const Link* links = program_.links.data();
    for (const TileProgram::Step& step : program_.steps) {
        if (step.machine) {
            (*step.machine)(tiles_, count, bypass_cache && &step == &program_.steps.back());
        } else if (step.chain != nullptr) {
            step.chain(links + step.first_link, links + step.last_link, tiles_, count);
        } else {
            // The processor's own prefetching keeps up with a loop that has the tile to itself.
            if (program_.steps.size() > 1) prefetch(step, count);
            step.loop(tiles_[step.out], tiles_[step.operands[0]], tiles_[step.operands[1]],
                      tiles_[step.operands[2]], count);
        }
    }
}

const kernels::Binding* find_plain_load(const TileProgram& program,
                                        const kernels::Arguments& arguments, int axis) noexcept {
    if (!program.steps.empty() || program.inputs.size() != 1 || program.inputs[0].is_position) {
        return nullptr;
    }
    const kernels::Binding& input = arguments.inputs[program.inputs[0].number];
    return stride_along(input, axis) == 1 ? &input : nullptr;
}

}  // namespace keel::cpu
