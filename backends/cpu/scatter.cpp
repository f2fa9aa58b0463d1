#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"

#include <cstring>

namespace keel::cpu {
namespace {

using kernels::Combiner;

// Combining a value into its element takes about as long as this many additions.
constexpr std::int64_t scatter_cost = 10;
// Threads get copies of the output if each element of those has this many points on average.
constexpr std::int64_t least_points_per_copied = 4;

// For the combiners whose order does not matter. Else null.
ElementLoop find_merging_loop(Combiner combiner, DType dtype, const Loops& loops) noexcept {
    if (is_float(dtype)) return nullptr;
    switch (combiner) {
        case Combiner::Sum: return loops.exact(kernels::Opcode::Add, dtype);
        case Combiner::Min: return loops.exact(kernels::Opcode::Minimum, dtype);
        case Combiner::Max: return loops.exact(kernels::Opcode::Maximum, dtype);
        default: return nullptr;
    }
}

/// Takes the points in order, which fixes the last value and the bits of a sum. Threads share only
/// points that cannot meet, and integers, which they combine into copies of a small output.
class ScatterExecutable final : public CpuExecutable {
public:
    ScatterExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          loop_(loops.scatter(kernel.combiner, combined_dtype(kernel))),
          merge_(find_merging_loop(kernel.combiner, combined_dtype(kernel), loops)),
          width_(width_of(combined_dtype(kernel))),
          combiner_(kernel.combiner) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t size = arguments.outputs.front().size;
        const bool may_copy =
            merge_ != nullptr && size <= points / least_points_per_copied / pool.threads();
        const std::int64_t tasks =
            task_count(points, program_.cost + scatter_cost,
                       may_copy || combiner_ == Combiner::Only ? pool.threads() : 1);
        const int copies = may_copy && tasks > 1 ? pool.threads() - 1 : 0;
        const std::int64_t own_bytes = TileInterpreter::memory_bytes(program_);
        const Result<WorkerMemory> memory = WorkerMemory::acquire(
            workspace, own_bytes + (copies > 0 ? round_up(size * width_, 64) : 0), tasks, pool);
        KEEL_TRY(memory);

        const Table output = table_of(arguments.outputs.front(), width_);
        const auto table_for = [&](int worker) {
            return worker < copies ? Table{memory->of(worker) + own_bytes, output.size} : output;
        };
        for (int worker = 0; worker < copies; ++worker) prepare(table_for(worker), output);
        const std::int64_t share = divide_rounding_up(points, tasks);
        pool.parallel_for(divide_rounding_up(points, share), [&](std::int64_t task, int worker) {
            scatter(arguments, Interval::piece(task, share, points), table_for(worker),
                    memory->of(worker));
        });
        for (int worker = 0; worker < copies; ++worker) {
            merge_(output.elements, output.elements, table_for(worker).elements, nullptr, size);
        }
        return {};
    }

private:
    // Gives the copy elements that would leave the output as it is.
    void prepare(Table copy, Table output) const noexcept {
        if (combiner_ == Combiner::Sum) {
            std::memset(copy.elements, 0, copy.size * width_);
        } else {
            std::memcpy(copy.elements, output.elements, copy.size * width_);
        }
    }

    void scatter(const kernels::Arguments& arguments, Interval points, Table table,
                 std::byte* memory) const noexcept {
        const AxisRange axes{0, arguments.extents.size()};
        TileInterpreter interpreter(program_, arguments, TileAxes::innermost(axes), points.size(),
                                    memory);
        Dims point = arguments.extents;
        for_each_tile(arguments.extents, axes, points, {program_.tile_size}, point,
                      [&](const Tile& tile, std::int64_t) {
                          const auto [positions, values] = interpreter.run_pair(tile);
                          loop_(table, positions, values, tile.size());
                      });
    }

    TileProgram program_;
    ScatterLoop loop_;
    ElementLoop merge_;
    std::int64_t width_;
    Combiner combiner_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_scatter(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<ScatterExecutable>(kernel, loops);
}

}  // namespace keel::cpu
