#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"

namespace keel::cpu {
namespace {

/// Takes the points in order, which fixes the last value and the bits of a sum. Only points that
/// cannot meet are shared between threads.
class ScatterExecutable final : public CpuExecutable {
public:
    ScatterExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          loop_(loops.scatter(kernel.combiner, combined_dtype(kernel))),
          width_(width_of(combined_dtype(kernel))),
          is_parallel_(kernel.combiner == kernels::Combiner::Only) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        const Dims& extents = arguments.extents;
        const std::int64_t points = element_count(extents);
        const std::int64_t tasks =
            task_count(points, program_.cost, is_parallel_ ? pool.threads() : 1);
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, TileInterpreter::memory_bytes(program_), tasks, pool);
        KEEL_TRY(memory);

        const Table output = table_of(arguments.outputs.front(), width_);
        const AxisRange axes{0, extents.size()};
        const std::int64_t share = divide_rounding_up(points, tasks);
        pool.parallel_for(divide_rounding_up(points, share), [&](std::int64_t task, int worker) {
            TileInterpreter interpreter(program_, arguments, TileAxes::innermost(axes), points,
                                        memory->of(worker));
            Dims point = extents;
            for_each_tile(extents, axes, Interval::piece(task, share, points), {program_.tile_size},
                          point, [&](const Tile& tile, std::int64_t) {
                              const auto [positions, values] = interpreter.run_pair(tile);
                              loop_(output, positions, values, tile.size());
                          });
        });
        return {};
    }

private:
    TileProgram program_;
    ScatterLoop loop_;
    std::int64_t width_;
    bool is_parallel_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_scatter(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<ScatterExecutable>(kernel, loops);
}

}  // namespace keel::cpu
