#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/direct_map.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"

#include <algorithm>
#include <cstdlib>

namespace keel::cpu {
namespace {

// A transposed input is read in tiles this tall, so that every cache line it brings is used up.
// Those follow its rows, which the processor then prefetches, within blocks that touch few pages.
constexpr std::int64_t transposed_band = 16;
constexpr std::int64_t transposed_rows = 512;
constexpr std::int64_t transposed_columns = 128;

// The axis along which some input is contiguous although it is not along the last one, or -1.
int find_transposed_axis(const TileProgram& program, const kernels::Arguments& arguments) {
    const Dims& extents = arguments.extents;
    if (extents.size() < 2 || extents.back() < transposed_band) return -1;
    for (const TileProgram::Input& input : program.inputs) {
        const Dims& strides = arguments.inputs[input.number].strides;
        if (input.is_position || std::abs(strides.back()) < transposed_band) continue;
        for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) {
            if (std::abs(strides[axis]) == 1 && extents[axis] >= transposed_band)
                return static_cast<int>(axis);
        }
    }
    return -1;
}

// An output too large to stay in the cache is not worth reading in just to be overwritten.
bool should_bypass_cache(const TileProgram& program, const kernels::Arguments& arguments,
                         std::int64_t points) {
    constexpr std::int64_t least_row_bytes = 1024;
    const std::int64_t width = program.outputs[0].width;
    if (points * width < too_large_for_cache() || arguments.outputs.size() != 1) return false;
    const kernels::Binding& output = arguments.outputs[0];
    const bool has_long_rows =
        output.strides.back() == 1 && arguments.extents.back() * width >= least_row_bytes;
    // An input's line is in the cache anyway.
    return has_long_rows &&
           std::ranges::count(arguments.inputs, output.memory, &kernels::Binding::memory) == 0;
}

class MapExecutable final : public CpuExecutable {
public:
    MapExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)), direct_(program_, loops) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        const std::int64_t points = element_count(arguments.extents);
        const Work work{arguments, points, task_count(points, program_.cost, pool.threads()),
                        should_bypass_cache(program_, arguments, points), pool};
        if (direct_.suits(arguments)) {
            share_out(work, points, program_.tile_size, [&](Interval mine, int /*worker*/) {
                direct_.run(arguments, mine, work.bypasses_cache);
            });
            return {};
        }
        const Result<WorkerMemory> memory = WorkerMemory::acquire(
            workspace, TileInterpreter::memory_bytes(program_), work.tasks, pool);
        KEEL_TRY(memory);
        if (const int transposed = find_transposed_axis(program_, arguments); transposed >= 0) {
            run_in_blocks(work, transposed, *memory);
        } else {
            run_in_order(work, *memory);
        }
        return {};
    }

private:
    struct Work {
        const kernels::Arguments& arguments;
        std::int64_t points;
        std::int64_t tasks;
        bool bypasses_cache;
        ThreadPool& pool;
    };

    /// Calls `task(interval, worker)` for intervals that start at multiples of `grain`.
    template <typename Task>
    void share_out(const Work& work, std::int64_t count, std::int64_t grain,
                   const Task& task) const {
        const auto run_task = [&](Interval mine, int worker) {
            task(mine, worker);
            if (work.bypasses_cache) program_.outputs[0].copy.fence();
        };
        if (work.tasks == 1) {
            run_task({0, count}, 0);
            return;
        }
        const std::int64_t share = round_up(divide_rounding_up(count, work.tasks), grain);
        work.pool.parallel_for(divide_rounding_up(count, share), [&](std::int64_t i, int worker) {
            run_task(Interval::piece(i, share, count), worker);
        });
    }

    void run_in_order(const Work& work, const WorkerMemory& memory) const {
        const Dims& extents = work.arguments.extents;
        const AxisRange axes{0, extents.size()};
        share_out(work, work.points, program_.tile_size, [&](Interval mine, int worker) {
            TileInterpreter interpreter(program_, work.arguments, TileAxes::innermost(axes),
                                        work.points, memory.of(worker));
            interpreter.bypass_cache(work.bypasses_cache);
            Dims point = extents;
            for_each_tile(extents, axes, mine, {program_.tile_size}, point,
                          [&](const Tile& tile, std::int64_t) { interpreter.run_and_store(tile); });
        });
    }

    void run_in_blocks(const Work& work, int row_axis, const WorkerMemory& memory) const {
        const Dims& extents = work.arguments.extents;
        const TileAxes axes{row_axis, static_cast<int>(extents.size()) - 1};
        Dims grid = extents;
        grid[axes.row] = divide_rounding_up(extents[axes.row], transposed_rows);
        grid[axes.column] = divide_rounding_up(extents[axes.column], transposed_columns);
        share_out(work, element_count(grid), 1, [&](Interval mine, int worker) {
            TileInterpreter interpreter(program_, work.arguments, axes, program_.tile_size,
                                        memory.of(worker));
            interpreter.bypass_cache(work.bypasses_cache);
            Dims point = grid;
            for (std::int64_t index = mine.begin; index < mine.end; ++index) {
                AxisRange{0, grid.size()}.locate(grid, index, point);
                run_block(
                    interpreter, axes, point,
                    Interval::piece(point[axes.row], transposed_rows, extents[axes.row]),
                    Interval::piece(point[axes.column], transposed_columns, extents[axes.column]));
            }
        });
    }

    void run_block(TileInterpreter& interpreter, TileAxes axes, Dims& point, Interval rows,
                   Interval columns) const noexcept {
        const std::int64_t width = program_.tile_size / transposed_band;
        std::int64_t& row = point[axes.row];
        std::int64_t& column = point[axes.column];
        for (column = columns.begin; column < columns.end; column += width) {
            for (row = rows.begin; row < rows.end; row += transposed_band) {
                interpreter.run_and_store({point, std::min(transposed_band, rows.end - row),
                                           std::min(width, columns.end - column)});
            }
        }
    }

    TileProgram program_;
    DirectMap direct_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_map(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<MapExecutable>(kernel, loops);
}

}  // namespace keel::cpu
