#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"

#include <algorithm>
#include <cstring>

namespace keel::cpu {
namespace {

using kernels::Arguments;
using kernels::Combiner;

// Combining a value into its element takes about as long as this many additions.
constexpr std::int64_t scatter_cost = 10;
// Threads get copies of the output if each element of those has this many points on average.
constexpr std::int64_t least_points_per_copied = 4;
// With an output of this size, most of the time goes in waiting for its elements.
constexpr std::int64_t least_divided_bytes = std::int64_t{2} << 20;
// Each owner of a part of the output runs the whole program, so that must be cheap, and they few.
constexpr std::int64_t most_repeated_cost = 24;
constexpr int most_owners = 4;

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

/// Each element takes its points in order, which fixes the last value and the bits of a sum. So
/// threads share the points only if those cannot meet or their order cannot show. Otherwise they
/// may share the elements.
class ScatterExecutable final : public CpuExecutable {
public:
    ScatterExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          loop_(loops.scatter(kernel.combiner, combined_dtype(kernel))),
          merge_(find_merging_loop(kernel.combiner, combined_dtype(kernel), loops)),
          sift_(loops.sift(combined_dtype(kernel))),
          width_(width_of(combined_dtype(kernel))),
          combiner_(kernel.combiner) {}

    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t size = arguments.outputs.front().size;
        const std::int64_t tasks = task_count(points, program_.cost + scatter_cost, pool.threads());
        if (tasks == 1 || combiner_ == Combiner::Only) {
            return share_points(arguments, tasks, 0, pool, workspace);
        }
        if (merge_ != nullptr && size <= points / least_points_per_copied / pool.threads()) {
            return share_points(arguments, tasks, pool.threads() - 1, pool, workspace);
        }
        if (size * width_ >= least_divided_bytes && program_.cost <= most_repeated_cost) {
            return share_elements(arguments, pool, workspace);
        }
        return share_points(arguments, 1, 0, pool, workspace);
    }

private:
    // The first `copies` workers combine into copies of the output, which are merged afterwards.
    Status share_points(const Arguments& arguments, std::int64_t tasks, int copies,
                        ThreadPool& pool, Workspace& workspace) const {
        const Table output = table_of(arguments.outputs.front(), width_);
        const std::int64_t size = arguments.outputs.front().size;
        const std::int64_t own_bytes = TileInterpreter::memory_bytes(program_);
        const Result<WorkerMemory> memory = WorkerMemory::acquire(
            workspace, own_bytes + (copies > 0 ? round_up(size * width_, 64) : 0), tasks, pool);
        KEEL_TRY(memory);
        const auto table_for = [&](int worker) {
            return worker < copies ? Table{memory->of(worker) + own_bytes, output.size} : output;
        };

        for (int worker = 0; worker < copies; ++worker) make_neutral(table_for(worker), output);
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t share = divide_rounding_up(points, tasks);
        pool.parallel_for(divide_rounding_up(points, share), [&](std::int64_t task, int worker) {
            compute(arguments, Interval::piece(task, share, points), memory->of(worker),
                    [&](const void* positions, const void* values, std::int64_t count) {
                        loop_(table_for(worker), positions, values, count);
                    });
        });
        for (int worker = 0; worker < copies; ++worker) {
            merge_(output.elements, output.elements, table_for(worker).elements, nullptr, size);
        }
        return {};
    }

    // Gives the copy elements that would leave the output as it is.
    void make_neutral(Table copy, Table output) const noexcept {
        if (combiner_ == Combiner::Sum) {
            std::memset(copy.elements, 0, copy.size * width_);
        } else {
            std::memcpy(copy.elements, output.elements, copy.size * width_);
        }
    }

    Status share_elements(const Arguments& arguments, ThreadPool& pool,
                          Workspace& workspace) const {
        const int owners = std::min(pool.threads(), most_owners);
        const std::int64_t own_bytes = TileInterpreter::memory_bytes(program_);
        const std::int64_t list_bytes = program_.tile_size * std::int64_t{sizeof(std::uint64_t)};
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, own_bytes + 2 * list_bytes, owners, pool);
        KEEL_TRY(memory);
        const Table output = table_of(arguments.outputs.front(), width_);
        const std::int64_t size = arguments.outputs.front().size;
        pool.parallel_for(owners, [&](std::int64_t owner, int worker) {
            const Interval owned = Interval::piece(owner, divide_rounding_up(size, owners), size);
            std::byte* const lists = memory->of(worker) + own_bytes;
            const Sieve sieve{static_cast<std::uint64_t>(owned.begin),
                              static_cast<std::uint64_t>(owned.size()), lists, lists + list_bytes};
            compute(arguments, {0, element_count(arguments.extents)}, memory->of(worker),
                    [&](const void* positions, const void* values, std::int64_t count) {
                        const std::int64_t kept = sift_(sieve, positions, values, count);
                        loop_(output, sieve.positions, sieve.values, kept);
                    });
        });
        return {};
    }

    template <typename Combine>
    void compute(const Arguments& arguments, Interval points, std::byte* memory,
                 const Combine& combine) const noexcept {
        const AxisRange axes{0, arguments.extents.size()};
        TileInterpreter interpreter(program_, arguments, TileAxes::innermost(axes), points.size(),
                                    memory);
        Dims point = arguments.extents;
        for_each_tile(arguments.extents, axes, points, {program_.tile_size}, point,
                      [&](const Tile& tile, std::int64_t) {
                          const auto [positions, values] = interpreter.run_pair(tile);
                          combine(positions, values, tile.size());
                      });
    }

    TileProgram program_;
    ScatterLoop loop_;
    ElementLoop merge_;
    SiftLoop sift_;
    std::int64_t width_;
    Combiner combiner_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_scatter(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<ScatterExecutable>(kernel, loops);
}

}  // namespace keel::cpu
