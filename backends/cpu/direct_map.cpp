#include "backends/cpu/direct_map.hpp"

#include "backends/cpu/cpu_executable.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <utility>

namespace keel::cpu {
namespace {

constexpr std::size_t most_tiles = 64;

// A program without steps copies an input or repeats a value.
std::shared_ptr<const MachineLoop> make_copy_loop(const TileProgram& program, const Loops& loops) {
    const TileProgram::Output& output = program.outputs[0];
    if (loops.generator == nullptr || program.outputs.size() > 1 || output.width < 4)
        return nullptr;
    const auto leaf = program.inputs.empty() ? kernels::Opcode::Scalar : kernels::Opcode::Load;
    return loops.generator->generate({.width = output.width,
                                      .code = {{.opcode = leaf, .operands = {output.tile}}},
                                      .stores = {{0, TileProgram::destination}}});
}

std::shared_ptr<const MachineLoop> find_loop(const TileProgram& program, const Loops& loops) {
    if (program.tile_count > most_tiles ||
        std::ranges::any_of(program.inputs, &TileProgram::Input::is_position)) {
        return nullptr;
    }
    if (program.steps.empty()) return make_copy_loop(program, loops);
    const bool is_all =
        program.steps.size() == 1 &&
        std::ranges::all_of(program.outputs, &TileProgram::Output::is_written_in_place);
    return is_all ? program.steps[0].machine : nullptr;
}

const void* place_of(const TileProgram::Invariant& invariant, const TileProgram& program,
                     const kernels::Arguments& arguments) noexcept {
    using Source = TileProgram::Invariant::Source;
    if (invariant.source == Source::Scalar) return &arguments.scalars[invariant.number];
    if (invariant.source == Source::Literal) return &program.literals[invariant.number];
    return table_of(arguments.inputs[invariant.number], invariant.width).elements;
}

/// Calls `visit(tile, binding, width)` for each operand that the loop moves through.
template <typename Visit>
void for_each_stream(const TileProgram& program, const kernels::Arguments& arguments,
                     const Visit& visit) {
    for (const TileProgram::Input& input : program.inputs) {
        visit(input.tile, arguments.inputs[input.number], input.width);
    }
    for (std::size_t i = 0; i < program.outputs.size(); ++i) {
        const TileProgram::Output& output = program.outputs[i];
        visit(program.steps.empty() ? TileProgram::destination : output.tile, arguments.outputs[i],
              output.width);
    }
}

}  // namespace

DirectMap::DirectMap(TileProgram program, const Loops& loops)
    : program_(std::move(program)), loop_(find_loop(program_, loops)) {}

bool DirectMap::suits(const kernels::Arguments& arguments) const noexcept {
    constexpr std::int64_t shortest_row = 24;
    const Dims& extents = arguments.extents;
    if (!loop_ || (extents.size() > 1 && extents.back() < shortest_row)) return false;
    bool is_contiguous = true;
    for_each_stream(program_, arguments, [&](auto, const kernels::Binding& binding, auto) {
        is_contiguous = is_contiguous && (extents.empty() || binding.strides.back() == 1);
    });
    return is_contiguous;
}

void DirectMap::run(const kernels::Arguments& arguments, Interval points,
                    bool bypass_cache) const noexcept {
    std::array<const void*, most_tiles> tiles;
    for (const TileProgram::Invariant& invariant : program_.invariants) {
        tiles[invariant.tile] = place_of(invariant, program_, arguments);
    }
    const Dims& extents = arguments.extents;
    if (extents.size() <= 1) {
        for_each_stream(program_, arguments,
                        [&](auto tile, const kernels::Binding& binding, std::int64_t width) {
                            tiles[tile] =
                                address(binding.memory) + ((binding.offset + points.begin) * width);
                        });
        (*loop_)(tiles.data(), points.size(), bypass_cache);
        return;
    }

    const auto run_rows = [&](const Tile& rows, std::int64_t /*index*/) {
        struct Stream {
            const void** tile;
            std::int64_t row_bytes;
        };
        std::array<Stream, most_tiles> streams;
        std::size_t count = 0;
        const auto add_stream = [&](auto tile, const kernels::Binding& binding,
                                    std::int64_t width) {
            tiles[tile] = address(binding.memory) + (offset_of(binding, rows.origin) * width);
            streams[count++] = {&tiles[tile], binding.strides[-2] * width};
        };
        for_each_stream(program_, arguments, add_stream);
        for (const TileProgram::Invariant& invariant : program_.invariants) {
            if (invariant.source != TileProgram::Invariant::Source::UniformInput) continue;
            add_stream(invariant.tile, arguments.inputs[invariant.number], invariant.width);
        }
        for (std::int64_t left = rows.rows;;) {
            (*loop_)(tiles.data(), rows.columns, bypass_cache);
            if (--left == 0) break;
            for (const auto [tile, row_bytes] : std::span(streams).first(count)) {
                *tile = static_cast<const std::byte*>(*tile) + row_bytes;
            }
        }
    };
    Dims point = extents;
    for_each_tile(extents, {0, extents.size()}, points, whole_planes, point, run_rows);
}

}  // namespace keel::cpu
