#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"

#include <algorithm>
#include <cstdlib>

namespace keel::cpu {
namespace {

// A transposed input is read in tiles this tall, so that every cache line it brings is used up,
// and those are visited in square blocks, so that the pages being touched stay few.
constexpr std::int64_t band = 16;
constexpr std::int64_t block = 128;

// The axis along which some input is contiguous although it is not along the last one, or -1.
int find_transposed_axis(const TileProgram& program, const kernels::Arguments& arguments) {
    const Dims& extents = arguments.extents;
    if (extents.size() < 2 || extents.back() < band) return -1;
    for (const TileProgram::Input& input : program.inputs) {
        const Dims& strides = arguments.inputs[input.number].strides;
        if (input.is_position || std::abs(strides.back()) < band) continue;
        for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) {
            if (std::abs(strides[axis]) == 1 && extents[axis] >= band)
                return static_cast<int>(axis);
        }
    }
    return -1;
}

// An output too large to stay in the cache is not worth reading in just to be overwritten.
bool should_bypass_cache(const TileProgram& program, const kernels::Arguments& arguments) {
    constexpr std::int64_t least_row_bytes = 1024;
    if (arguments.outputs.size() != 1) return false;
    const kernels::Binding& output = arguments.outputs[0];
    const std::int64_t width = program.outputs[0].width;
    return element_count(arguments.extents) * width >= too_large_for_cache() &&
           output.strides.back() == 1 && arguments.extents.back() * width >= least_row_bytes &&
           std::ranges::count(arguments.inputs, output.memory, &kernels::Binding::memory) == 0;
}

class MapExecutable final : public CpuExecutable {
public:
    MapExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t tasks = task_count(points, program_.cost, pool.threads());
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, TileInterpreter::memory_bytes(program_), tasks, pool);
        KEEL_TRY(memory);
        const int transposed = find_transposed_axis(program_, arguments);
        if (transposed < 0) {
            run_in_order(arguments, tasks, pool, *memory);
        } else {
            run_in_blocks(arguments, transposed, tasks, pool, *memory);
        }
        return {};
    }

private:
    void run_in_order(const kernels::Arguments& arguments, std::int64_t tasks, ThreadPool& pool,
                      const WorkerMemory& memory) const {
        const Dims& extents = arguments.extents;
        const AxisRange axes{0, extents.size()};
        const std::int64_t points = element_count(extents);
        const std::int64_t share =
            tasks == 1 ? points : round_up(divide_rounding_up(points, tasks), program_.tile_size);
        pool.parallel_for(divide_rounding_up(points, share), [&](std::int64_t task, int worker) {
            interpret(arguments, TileAxes::innermost(axes), points, memory.of(worker),
                      [&](TileInterpreter& interpreter) {
                          const bool is_long = !extents.empty() && extents.back() > short_row;
                          const TileLimits limits = is_long && interpreter.takes_whole_rows()
                                                        ? whole_rows
                                                        : TileLimits{program_.tile_size};
                          Dims point = extents;
                          for_each_tile(extents, axes, Interval::piece(task, share, points), limits,
                                        point, [&](const Tile& tile, std::int64_t) {
                                            interpreter.run_and_store(tile);
                                        });
                      });
        });
    }

    template <typename Work>
    void interpret(const kernels::Arguments& arguments, TileAxes axes, std::int64_t points,
                   std::byte* memory, const Work& work) const {
        TileInterpreter interpreter(program_, arguments, axes, points, memory);
        const bool bypasses = should_bypass_cache(program_, arguments);
        if (bypasses) interpreter.bypass_cache();
        work(interpreter);
        if (bypasses) program_.outputs[0].copy.fence();
    }

    void run_in_blocks(const kernels::Arguments& arguments, int row_axis, std::int64_t tasks,
                       ThreadPool& pool, const WorkerMemory& memory) const {
        const Dims& extents = arguments.extents;
        const TileAxes axes{row_axis, static_cast<int>(extents.size()) - 1};
        Dims grid = extents;
        for (const int axis : {axes.row, axes.column}) {
            grid[axis] = divide_rounding_up(extents[axis], block);
        }
        const std::int64_t blocks = element_count(grid);
        const std::int64_t share = divide_rounding_up(blocks, tasks);
        pool.parallel_for(divide_rounding_up(blocks, share), [&](std::int64_t task, int worker) {
            interpret(arguments, axes, program_.tile_size, memory.of(worker),
                      [&](TileInterpreter& interpreter) {
                          Dims point = grid;
                          const Interval mine = Interval::piece(task, share, blocks);
                          for (std::int64_t index = mine.begin; index < mine.end; ++index) {
                              AxisRange{0, grid.size()}.locate(grid, index, point);
                              run_block(
                                  interpreter, axes, point,
                                  Interval::piece(point[axes.row], block, extents[axes.row]),
                                  Interval::piece(point[axes.column], block, extents[axes.column]));
                          }
                      });
        });
    }

    void run_block(TileInterpreter& interpreter, TileAxes axes, Dims& point, Interval rows,
                   Interval columns) const noexcept {
        const std::int64_t width = program_.tile_size / band;
        std::int64_t& row = point[axes.row];
        std::int64_t& column = point[axes.column];
        for (row = rows.begin; row < rows.end; row += band) {
            for (column = columns.begin; column < columns.end; column += width) {
                interpreter.run_and_store(
                    {point, std::min(band, rows.end - row), std::min(width, columns.end - column)});
            }
        }
    }

    TileProgram program_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_map(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<MapExecutable>(kernel, loops);
}

}  // namespace keel::cpu
