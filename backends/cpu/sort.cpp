#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/radix_sort.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/tiling.hpp"
#include "backends/cpu/worker_memory.hpp"

#include <vector>

namespace keel::cpu {
namespace {

using kernels::Arguments;

// Sorting an element takes about as long as this many additions.
constexpr std::int64_t sort_cost = 100;
// A shorter row is not worth sharing between threads.
constexpr std::int64_t least_shared = 32768;

template <typename Key>
struct Bare {
    Key key;

    static Bare of(Key key, std::int64_t /*place*/) noexcept { return {key}; }
    Key result() const noexcept { return key; }
};

template <typename Word>
struct Placed {
    Word key;
    Word place;

    static Placed of(Word key, std::int64_t place) noexcept {
        return {key, static_cast<Word>(place)};
    }
    std::int64_t result() const noexcept { return static_cast<std::int64_t>(place); }
};

/// One launch.
template <typename Key, typename Item>
class SortRun {
public:
    SortRun(const TileProgram& program, const Arguments& arguments, ThreadPool& pool) noexcept
        : program_(program),
          arguments_(arguments),
          pool_(pool),
          extents_(arguments.extents),
          kept_{0, extents_.size() - 1},
          along_{kept_.last, extents_.size()},
          length_(extents_.back()) {}

    Status run(Workspace& workspace) const {
        const std::int64_t rows = kept_.points(extents_);
        if (pool_.threads() > 1 && rows < 2 * pool_.threads() && length_ >= least_shared) {
            return share_rows(rows, workspace);
        }
        const std::int64_t tasks =
            std::min(rows, task_count(rows * length_, program_.cost + sort_cost, pool_.threads()));
        const std::int64_t own_bytes = TileInterpreter::memory_bytes(program_);
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, own_bytes + item_bytes(), tasks, pool_);
        KEEL_TRY(memory);
        const std::int64_t share = divide_rounding_up(rows, tasks);
        pool_.parallel_for(divide_rounding_up(rows, share), [&](std::int64_t task, int worker) {
            TileInterpreter interpreter = interpreter_in(memory->of(worker));
            auto* const items = reinterpret_cast<Item*>(memory->of(worker) + own_bytes);
            const Interval mine = Interval::piece(task, share, rows);
            for (std::int64_t row = mine.begin; row < mine.end; ++row) {
                load(interpreter, row, {0, length_}, items);
                radix::sort(items, items + length_, length_);
                store(row, {0, length_}, items);
            }
        });
        return {};
    }

private:
    // Of a row's items, and as many spare ones.
    std::int64_t item_bytes() const noexcept {
        return round_up(2 * length_ * std::int64_t{sizeof(Item)}, 64);
    }

    TileInterpreter interpreter_in(std::byte* memory) const noexcept {
        return {program_, arguments_, TileAxes::innermost(along_), length_, memory};
    }

    Dims start_of(std::int64_t row) const {
        Dims point = extents_;
        kept_.locate(extents_, row, point);
        point.back() = 0;
        return point;
    }

    void load(TileInterpreter& interpreter, std::int64_t row, Interval part, Item* items) const {
        Dims point = start_of(row);
        for_each_tile(extents_, along_, part, {program_.tile_size}, point,
                      [&](const Tile& tile, std::int64_t first) {
                          const auto* keys = static_cast<const Key*>(interpreter.run(tile));
                          const std::int64_t count = tile.size();
                          for (std::int64_t i = 0; i < count; ++i)
                              items[first + i] = Item::of(keys[i], first + i);
                      });
    }

    void store(std::int64_t row, Interval part, const Item* items) const {
        const kernels::Binding& output = arguments_.outputs.front();
        auto* const out = reinterpret_cast<decltype(items->result())*>(address(output.memory)) +
                          offset_of(output, start_of(row));
        const std::int64_t stride = output.strides.back();
        for (std::int64_t i = part.begin; i < part.end; ++i) out[i * stride] = items[i].result();
    }

    Status share_rows(std::int64_t rows, Workspace& workspace) const {
        const std::int64_t share =
            std::max(divide_rounding_up(length_, 2 * pool_.threads()), least_shared / 4);
        const std::int64_t parts = divide_rounding_up(length_, share);
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, TileInterpreter::memory_bytes(program_), parts, pool_);
        KEEL_TRY(memory);
        const Result<DeviceSpan> span =
            workspace.acquire(item_bytes() + parts * sizeof(radix::Counts));
        KEEL_TRY(span);
        auto* const items = reinterpret_cast<Item*>(address(*span));
        const std::span counts(reinterpret_cast<radix::Counts*>(address(*span) + item_bytes()),
                               parts);

        std::vector<radix::KeyRange> ranges(parts);
        for (std::int64_t row = 0; row < rows; ++row) {
            pool_.parallel_for(parts, [&](std::int64_t number, int worker) {
                TileInterpreter interpreter = interpreter_in(memory->of(worker));
                const Interval part = Interval::piece(number, share, length_);
                load(interpreter, row, part, items);
                ranges[number] = radix::KeyRange::of(items, part);
            });
            radix::KeyRange whole;
            for (const auto [least, greatest] : ranges) {
                whole = {std::min(whole.least, least), std::max(whole.greatest, greatest)};
            }
            radix::sort_in_parallel(items, items + length_, length_, whole, counts, pool_);
            pool_.parallel_for(parts, [&](std::int64_t number, int) {
                store(row, Interval::piece(number, share, length_), items + length_);
            });
        }
        return {};
    }

    const TileProgram& program_;
    const Arguments& arguments_;
    ThreadPool& pool_;
    const Dims& extents_;
    AxisRange kept_;
    AxisRange along_;
    std::int64_t length_;
};

class SortExecutable final : public CpuExecutable {
public:
    SortExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops)),
          is_wide_(combined_dtype(kernel) == uint64),
          gives_places_(kernel.outputs.front().dtype == int64) {}

    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        using Narrow = std::uint32_t;
        using Wide = std::uint64_t;
        const auto run_in = [&]<typename Key, typename Item>(Key /*zero*/, Item /*item*/) {
            return SortRun<Key, Item>(program_, arguments, pool).run(workspace);
        };
        if (!gives_places_)
            return is_wide_ ? run_in(Wide{}, Bare<Wide>{}) : run_in(Narrow{}, Bare<Narrow>{});
        if (is_wide_) return run_in(Wide{}, Placed<Wide>{});
        if (arguments.extents.back() > UINT32_MAX) return run_in(Narrow{}, Placed<Wide>{});
        return run_in(Narrow{}, Placed<Narrow>{});
    }

private:
    TileProgram program_;
    bool is_wide_;
    bool gives_places_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_sort(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<SortExecutable>(kernel, loops);
}

}  // namespace keel::cpu
