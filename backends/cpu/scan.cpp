#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/scanner.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"

#include <algorithm>
#include <utility>

namespace keel::cpu {
namespace {

using kernels::Arguments;
using kernels::Combiner;

// Threads share a long row in chunks of this many, which is a power of the radix.
constexpr std::int64_t chunk = 65536;
// With fewer rows side by side, a tile across them is not worth its call.
constexpr std::int64_t least_across = 16;

/// One launch.
template <typename T, Combiner How>
class ScanRun {
public:
    ScanRun(const TileProgram& program, const Arguments& arguments, ThreadPool& pool) noexcept
        : program_(program),
          arguments_(arguments),
          pool_(pool),
          extents_(arguments.extents),
          kept_{0, extents_.size() - 1},
          rows_(kept_.points(extents_)),
          length_(extents_.back()),
          output_(arguments.outputs.front()) {}

    Status run(Workspace& workspace) const {
        const std::int64_t tasks = task_count(rows_ * length_, program_.cost + 4, pool_.threads());
        const bool across =
            kept_.rank() > 0 && output_.strides[-2] == 1 && extents_[-2] >= least_across;
        const std::int64_t state = Scan::memory_per_row(length_) * (across ? tile_bytes : 64);
        const Result<WorkerMemory> memory = WorkerMemory::acquire(
            workspace, TileInterpreter::memory_bytes(program_) + state, tasks, pool_);
        KEEL_TRY(memory);
        if (!across && tasks > 1 && rows_ < pool_.threads() && length_ > 2 * chunk) {
            return scan_in_chunks(*memory, workspace);
        }

        const std::int64_t even_share = tasks > 1 ? divide_rounding_up(rows_, tasks) : rows_;
        const std::int64_t share = std::max<std::int64_t>(even_share, across ? 256 : 1);
        pool_.parallel_for(divide_rounding_up(rows_, share), [&](std::int64_t task, int worker) {
            const Interval rows = Interval::piece(task, share, rows_);
            if (across) {
                scan_across(rows, memory->of(worker));
            } else {
                scan_along({rows.begin * length_, rows.end * length_}, Scan::neutral, true,
                           memory->of(worker));
            }
        });
        return {};
    }

private:
    using Scan = Scanner<T, How>;

    T* state_in(std::byte* memory) const noexcept {
        return reinterpret_cast<T*>(memory + TileInterpreter::memory_bytes(program_));
    }

    T* output_at(const Dims& point) const noexcept {
        return reinterpret_cast<T*>(address(output_.memory)) + offset_of(output_, point);
    }

    static void scan_row(Scan& scanner, const T* values, std::int64_t count, T* out,
                         std::int64_t stride) noexcept {
        if (out == nullptr) {
            scanner.take(values, count);
        } else if (stride == 1) {
            scanner.scan(values, count, [out](std::int64_t i, T result) { out[i] = result; });
        } else {
            scanner.scan(values, count,
                         [=](std::int64_t i, T result) { out[i * stride] = result; });
        }
    }

    // `points` are whole rows, or one chunk. Returns what the last of them combine to.
    T scan_along(Interval points, T start, bool stores, std::byte* memory) const noexcept {
        const AxisRange axes{0, extents_.size()};
        const TileAxes tile_axes = TileAxes::innermost(axes);
        TileInterpreter interpreter(program_, arguments_, tile_axes, points.size(), memory);
        Scan scanner(state_in(memory), 1);
        scanner.restart(start);
        Dims point = extents_;
        for_each_tile(extents_, axes, points, {program_.tile_size}, point,
                      [&](const Tile& tile, std::int64_t) {
                          const auto* values = static_cast<const T*>(interpreter.run(tile));
                          const Patch patch = patch_of(output_, tile_axes, tile);
                          for (std::int64_t row = 0; row < tile.rows; ++row) {
                              if (point.back() == 0) scanner.restart(start);
                              T* const out = output_at(point) + (row * patch.row_stride);
                              scan_row(scanner, values + (row * tile.columns), tile.columns,
                                       stores ? out : nullptr, patch.column_stride);
                          }
                      });
        return scanner.so_far();
    }

    void scan_across(Interval rows, std::byte* memory) const noexcept {
        TileInterpreter interpreter(program_, arguments_, TileAxes::innermost(kept_), rows.size(),
                                    memory);
        Dims point = extents_;
        for_each_tile(extents_, kept_, rows, {program_.tile_size, false}, point,
                      [&](const Tile& tile, std::int64_t) {
                          Scan scanner(state_in(memory), tile.size());
                          scanner.restart();
                          for (point.back() = 0; point.back() < length_; ++point.back()) {
                              scanner.scan_across(static_cast<const T*>(interpreter.run(tile)),
                                                  output_at(point));
                          }
                      });
    }

    // First each chunk's total, then from those what comes before it, and then its results.
    Status scan_in_chunks(const WorkerMemory& memory, Workspace& workspace) const {
        const std::int64_t chunks = divide_rounding_up(length_, chunk);
        const Result<DeviceSpan> span =
            workspace.acquire(static_cast<std::size_t>(chunks) * sizeof(T));
        KEEL_TRY(span);
        auto* const carried = reinterpret_cast<T*>(address(*span));
        for (std::int64_t first = 0; first < rows_ * length_; first += length_) {
            const auto points = [&](std::int64_t number) {
                const Interval part = Interval::piece(number, chunk, length_);
                return Interval{first + part.begin, first + part.end};
            };
            pool_.parallel_for(chunks, [&](std::int64_t number, int worker) {
                carried[number] =
                    scan_along(points(number), Scan::neutral, false, memory.of(worker));
            });
            Scan scanner(state_in(memory.of(0)), 1);
            scanner.restart();
            for (std::int64_t number = 0; number < chunks; ++number) {
                const T total = std::exchange(carried[number], scanner.so_far());
                scanner.take(&total, 1);
            }
            pool_.parallel_for(chunks, [&](std::int64_t number, int worker) {
                scan_along(points(number), carried[number], true, memory.of(worker));
            });
        }
        return {};
    }

    const TileProgram& program_;
    const Arguments& arguments_;
    ThreadPool& pool_;
    const Dims& extents_;
    AxisRange kept_;
    std::int64_t rows_;
    std::int64_t length_;
    const kernels::Binding& output_;
};

class ScanExecutable final : public CpuExecutable {
public:
    ScanExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          dtype_(combined_dtype(kernel)),
          is_sum_(kernel.combiner == Combiner::Sum) {}

    // Signed integers have the same bits as unsigned ones.
    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        const auto run_in = [&]<typename T>(T /*zero*/) {
            return is_sum_
                       ? ScanRun<T, Combiner::Sum>(program_, arguments, pool).run(workspace)
                       : ScanRun<T, Combiner::Product>(program_, arguments, pool).run(workspace);
        };
        switch (is_float(dtype_) ? dtype_ : unsigned_dtype(dtype_)) {
            case uint8: return run_in(std::uint8_t{});
            case uint16: return run_in(std::uint16_t{});
            case uint32: return run_in(std::uint32_t{});
            case uint64: return run_in(std::uint64_t{});
            case float32: return run_in(float{});
            default: return run_in(double{});
        }
    }

private:
    TileProgram program_;
    DType dtype_;
    bool is_sum_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_scan(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<ScanExecutable>(kernel, loops);
}

}  // namespace keel::cpu
