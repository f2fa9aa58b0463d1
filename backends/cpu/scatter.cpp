#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

namespace keel::cpu {
namespace {

using kernels::Arguments;
using kernels::Combiner;

// Combining a value into its element takes about as long as this many additions.
constexpr std::int64_t scatter_cost = 10;
// A block has at least this many points, and this many for each element of the output.
constexpr std::int64_t least_block = 32768;
constexpr std::int64_t least_per_element = 4;
constexpr std::int64_t most_blocks = 16;
// With an output of this size, most of the time goes in waiting for its elements.
constexpr std::int64_t least_divided_bytes = std::int64_t{2} << 20;
// Each owner of a part of the output runs the whole program, so that must be cheap, and they few.
constexpr std::int64_t most_repeated_cost = 24;
constexpr int most_owners = 4;

template <typename T>
void add_floats(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count) {
    const auto* first = static_cast<const T*>(a);
    std::transform(first, first + count, static_cast<const T*>(b), static_cast<T*>(out),
                   std::plus());
}

// For the combiners that may take the points in blocks. Else null.
ElementLoop find_merging_loop(Combiner combiner, DType dtype, const Loops& loops) noexcept {
    if (is_float(dtype)) {
        if (combiner != Combiner::Sum) return nullptr;
        return dtype == float32 ? add_floats<float> : add_floats<double>;
    }
    switch (combiner) {
        case Combiner::Sum: return loops.exact(kernels::Opcode::Add, dtype);
        case Combiner::Min: return loops.exact(kernels::Opcode::Minimum, dtype);
        case Combiner::Max: return loops.exact(kernels::Opcode::Maximum, dtype);
        default: return nullptr;
    }
}

/// An element takes its points in order, or block by block if they are many and the output small.
/// That fixes the last value, and the bits of a sum, whose blocks depend on the two sizes alone.
class ScatterExecutable final : public CpuExecutable {
public:
    ScatterExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          dtype_(combined_dtype(kernel)),
          width_(width_of(dtype_)),
          combiner_(kernel.combiner),
          loop_(loops.scatter(combiner_, dtype_)),
          merge_(find_merging_loop(combiner_, dtype_, loops)),
          sift_(loops.sift(dtype_)) {}

    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t size = arguments.outputs.front().size;
        if (const std::int64_t blocks = block_count(points, size, pool.threads()); blocks > 1) {
            return share_blocks(arguments, blocks, pool, workspace);
        }
        const std::int64_t tasks = task_count(points, program_.cost + scatter_cost, pool.threads());
        if (combiner_ == Combiner::Only) return share_points(arguments, tasks, pool, workspace);
        if (tasks > 1 && size * width_ >= least_divided_bytes &&
            program_.cost <= most_repeated_cost) {
            return share_elements(arguments, pool, workspace);
        }
        return share_points(arguments, 1, pool, workspace);
    }

private:
    std::int64_t block_count(std::int64_t points, std::int64_t size, int threads) const noexcept {
        if (merge_ == nullptr) return 1;
        const std::int64_t most = std::min(points / least_block, points / least_per_element / size);
        if (!is_float(dtype_)) return std::min<std::int64_t>(most, threads);
        return static_cast<std::int64_t>(
            std::bit_floor<std::uint64_t>(std::min(most, most_blocks)));
    }

    Status share_points(const Arguments& arguments, std::int64_t tasks, ThreadPool& pool,
                        Workspace& workspace) const {
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, TileInterpreter::memory_bytes(program_), tasks, pool);
        KEEL_TRY(memory);
        const Table output = table_of(arguments.outputs.front(), width_);
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t share = divide_rounding_up(points, tasks);
        pool.parallel_for(divide_rounding_up(points, share), [&](std::int64_t task, int worker) {
            combine_into(output, arguments, Interval::piece(task, share, points),
                         memory->of(worker));
        });
        return {};
    }

    // Each block goes into a table of its own, and those go into the output in turn.
    Status share_blocks(const Arguments& arguments, std::int64_t blocks, ThreadPool& pool,
                        Workspace& workspace) const {
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, TileInterpreter::memory_bytes(program_), blocks, pool);
        KEEL_TRY(memory);
        const Table output = table_of(arguments.outputs.front(), width_);
        const std::int64_t size = arguments.outputs.front().size;
        const std::int64_t table_bytes = round_up(size * width_, 64);
        const Result<DeviceSpan> tables = workspace.acquire(blocks * table_bytes);
        KEEL_TRY(tables);
        const std::int64_t points = element_count(arguments.extents);
        const std::int64_t share = divide_rounding_up(points, blocks);
        pool.parallel_for(blocks, [&](std::int64_t block, int worker) {
            const Table table{address(*tables) + block * table_bytes, output.size};
            make_neutral(table, output);
            combine_into(table, arguments, Interval::piece(block, share, points),
                         memory->of(worker));
        });
        for (std::int64_t block = 0; block < blocks; ++block) {
            merge_(output.elements, output.elements, address(*tables) + block * table_bytes,
                   nullptr, size);
        }
        return {};
    }

    // Gives the table elements that would leave the output as it is.
    void make_neutral(Table table, Table output) const noexcept {
        if (combiner_ != Combiner::Sum) {
            std::memcpy(table.elements, output.elements, table.size * width_);
        } else if (dtype_ == float32) {
            std::fill_n(static_cast<float*>(table.elements), table.size, -0.0F);
        } else if (dtype_ == float64) {
            std::fill_n(static_cast<double*>(table.elements), table.size, -0.0);
        } else {
            std::memset(table.elements, 0, table.size * width_);
        }
    }

    // Each thread sees every point, and takes those of its own part of the output.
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

    void combine_into(Table table, const Arguments& arguments, Interval points,
                      std::byte* memory) const noexcept {
        compute(arguments, points, memory,
                [&](const void* positions, const void* values, std::int64_t count) {
                    loop_(table, positions, values, count);
                });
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
    DType dtype_;
    std::int64_t width_;
    Combiner combiner_;
    ScatterLoop loop_;
    ElementLoop merge_;
    SiftLoop sift_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_scatter(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<ScatterExecutable>(kernel, loops);
}

}  // namespace keel::cpu
