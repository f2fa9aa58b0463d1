#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/sort_keys.hpp"
#include "backends/cpu/sort_places.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"

#include <algorithm>
#include <type_traits>

namespace keel::cpu {
namespace {

using kernels::Arguments;

// Sorting an element takes about as long as this many additions.
constexpr std::int64_t sort_cost = 40;
// A shorter row is not worth sharing between threads.
constexpr std::int64_t least_shared = 32768;
// Rows that lie side by side are moved this many at a time, so that whole cache lines are used.
constexpr std::int64_t moved_rows = 16;

/// One launch. It sorts in the output, unless the elements of a row lie apart there.
template <typename Key, bool GivesPlaces>
class SortRun {
public:
    SortRun(const TileProgram& program, const SortLoopsByWidth& loops, const Arguments& arguments,
            ThreadPool& pool) noexcept
        : program_(program),
          loops_(loops),
          arguments_(arguments),
          pool_(pool),
          extents_(arguments.extents),
          output_(arguments.outputs.front()),
          kept_{0, extents_.size() - 1},
          axes_(TileAxes::innermost({0, extents_.size()})),
          rows_(kept_.points(extents_)),
          length_(extents_.back()),
          is_in_output_(output_.strides.back() == 1 &&
                        (rows_ == 1 || output_.strides[-2] == length_)) {}

    Status run(Workspace& workspace) const {
        const bool shares_rows =
            pool_.threads() > 1 && rows_ < 2 * pool_.threads() && length_ >= least_shared;
        return shares_rows ? run_row_by_row(workspace) : run_in_batches(workspace);
    }

private:
    using Item = std::conditional_t<GivesPlaces, std::uint64_t, Key>;

    /// Rows that are neighbours along the last axis but one. Their keys, and their results, follow
    /// each other in memory.
    struct Batch {
        Dims origin;
        std::int64_t rows;
        Key* keys;
        Item* results;
    };

    Status run_in_batches(Workspace& workspace) const {
        const std::int64_t tasks = std::min(
            rows_, task_count(rows_ * length_, program_.cost + sort_cost, pool_.threads()));
        const std::int64_t fitting = std::max<std::int64_t>(program_.tile_size / length_, 1);
        const std::int64_t height =
            is_in_output_ ? fitting
                          : std::max(fitting, std::min(moved_rows, rows_ / pool_.threads()));
        const std::int64_t own_bytes = TileInterpreter::memory_bytes(program_);
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, own_bytes + batch_bytes(height), tasks, pool_);
        KEEL_TRY(memory);
        const std::int64_t share = round_up(divide_rounding_up(rows_, tasks), height);
        pool_.parallel_for(divide_rounding_up(rows_, share), [&](std::int64_t task, int worker) {
            TileInterpreter interpreter = interpreter_in(memory->of(worker));
            Dims point = extents_;
            point.back() = 0;
            const auto sort_batch = [&](const Tile& rows, std::int64_t) {
                Batch batch = batch_at(point, rows.columns, memory->of(worker) + own_bytes);
                load(interpreter, batch, {0, length_});
                sort(batch, batch.rows, length_);
                store(batch, {0, length_});
            };
            for_each_tile(extents_, kept_, Interval::piece(task, share, rows_), {height, false},
                          point, sort_batch);
        });
        return {};
    }

    Status run_row_by_row(Workspace& workspace) const {
        const std::int64_t share =
            round_up(divide_rounding_up(length_, 4 * pool_.threads()), program_.tile_size);
        const std::int64_t parts = divide_rounding_up(length_, share);
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, TileInterpreter::memory_bytes(program_), parts, pool_);
        KEEL_TRY(memory);
        const Result<WorkerMemory> shared =
            WorkerMemory::acquire(workspace, batch_bytes(1), 1, pool_);
        KEEL_TRY(shared);
        Dims point = extents_;
        point.back() = 0;
        for (std::int64_t row = 0; row < rows_; ++row) {
            kept_.locate(extents_, row, point);
            const Batch batch = batch_at(point, 1, shared->of(0));
            pool_.parallel_for(parts, [&](std::int64_t number, int worker) {
                TileInterpreter interpreter = interpreter_in(memory->of(worker));
                load(interpreter, batch, Interval::piece(number, share, length_));
            });
            sort(batch, length_, pool_);
            pool_.parallel_for(is_in_output_ ? 0 : parts, [&](std::int64_t number, int) {
                store(batch, Interval::piece(number, share, length_));
            });
        }
        return {};
    }

    TileInterpreter interpreter_in(std::byte* memory) const noexcept {
        return {program_, arguments_, axes_, rows_ * length_, memory};
    }

    std::int64_t key_bytes(std::int64_t rows) const noexcept {
        return GivesPlaces ? round_up(rows * length_ * std::int64_t{sizeof(Key)}, 64) : 0;
    }

    std::int64_t batch_bytes(std::int64_t rows) const noexcept {
        const std::int64_t results = is_in_output_ ? 0 : rows * length_;
        return key_bytes(rows) + round_up(results * std::int64_t{sizeof(Item)}, 64);
    }

    Item* output_at(const Dims& point) const noexcept {
        return reinterpret_cast<Item*>(address(output_.memory)) + offset_of(output_, point);
    }

    Batch batch_at(const Dims& origin, std::int64_t rows, std::byte* memory) const noexcept {
        Item* const results =
            is_in_output_ ? output_at(origin) : reinterpret_cast<Item*>(memory + key_bytes(rows));
        if constexpr (GivesPlaces) {
            return {origin, rows, reinterpret_cast<Key*>(memory), results};
        } else {
            return {origin, rows, results, results};
        }
    }

    void load(TileInterpreter& interpreter, const Batch& batch, Interval columns) const noexcept {
        const std::int64_t width = program_.tile_size / batch.rows;
        Dims point = batch.origin;
        for (point.back() = columns.begin; point.back() < columns.end; point.back() += width) {
            const Tile tile{point, batch.rows, std::min(width, columns.end - point.back())};
            Key* const to = batch.keys + point.back();
            const bool is_one_run = tile.rows == 1 || tile.columns == length_;
            const auto* keys =
                static_cast<const Key*>(interpreter.run(tile, is_one_run ? to : nullptr));
            if (keys == to) continue;
            for (std::int64_t row = 0; row < tile.rows; ++row) {
                std::copy_n(keys + row * tile.columns, tile.columns, to + row * length_);
            }
        }
    }

    template <typename... How>
    void sort(const Batch& batch, How&... how) const {
        if constexpr (GivesPlaces) {
            sort_places(loops_, batch.keys, batch.results, how...);
        } else {
            sort_keys(loops_.of<Key>(), batch.keys, how...);
        }
    }

    void store(const Batch& batch, Interval columns) const noexcept {
        if (is_in_output_) return;
        Item* const out = output_at(batch.origin);
        const std::int64_t row_stride = stride_along(output_, axes_.row);
        const std::int64_t column_stride = output_.strides.back();
        const std::int64_t rows = batch.rows;
        const std::int64_t length = length_;
        for (std::int64_t column = columns.begin; column < columns.end; ++column) {
            for (std::int64_t row = 0; row < rows; ++row) {
                out[row * row_stride + column * column_stride] =
                    batch.results[row * length + column];
            }
        }
    }

    const TileProgram& program_;
    const SortLoopsByWidth& loops_;
    const Arguments& arguments_;
    ThreadPool& pool_;
    const Dims& extents_;
    const kernels::Binding& output_;
    AxisRange kept_;
    TileAxes axes_;
    std::int64_t rows_;
    std::int64_t length_;
    bool is_in_output_;
};

class SortExecutable final : public CpuExecutable {
public:
    SortExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          loops_(loops.sort()),
          is_wide_(combined_dtype(kernel) == uint64),
          gives_places_(kernel.outputs.front().dtype == int64) {}

    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        const auto run_in = [&]<typename Key>(Key /*zero*/) {
            return gives_places_
                       ? SortRun<Key, true>(program_, loops_, arguments, pool).run(workspace)
                       : SortRun<Key, false>(program_, loops_, arguments, pool).run(workspace);
        };
        return is_wide_ ? run_in(std::uint64_t{}) : run_in(std::uint32_t{});
    }

private:
    TileProgram program_;
    const SortLoopsByWidth& loops_;
    bool is_wide_;
    bool gives_places_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_sort(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<SortExecutable>(kernel, loops);
}

}  // namespace keel::cpu
