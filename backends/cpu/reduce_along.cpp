#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/reduce_task.hpp"
#include "backends/cpu/tile_interpreter.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

namespace keel::cpu {
namespace {

// With at least 256 values to a level, this covers any 64-bit count.
constexpr int cascade_levels = 8;

/// Combines values that arrive in pieces of any size, in the order of one balanced tree: each level
/// collects a tile's worth, and passes their result up to the next.
class Cascade {
public:
    Cascade(const Reduction& reduction, std::byte* memory) noexcept
        : fold_(reduction.fold),
          width_(reduction.width),
          capacity_(reduction.program.tile_size),
          memory_(memory) {}

    /// At most a tile's worth.
    void add(const void* values, std::int64_t count, bool is_last) noexcept {
        if (counts_[0] == 0 && (count == capacity_ || is_last)) {
            pass_up(0, values, count);
            return;
        }
        for (const auto* rest = static_cast<const std::byte*>(values); count > 0;) {
            const std::int64_t taken = std::min(count, capacity_ - counts_[0]);
            std::memcpy(slot(0, counts_[0]), rest, static_cast<std::size_t>(taken * width_));
            rest += taken * width_;
            count -= taken;
            counts_[0] += taken;
            if (counts_[0] == capacity_) pass_up(0, slot(0, 0), capacity_);
        }
    }

    /// Also makes ready for the next output.
    void finish(void* result) noexcept {
        for (int level = 0; level < top_; ++level) {
            if (counts_[level] > 0) pass_up(level, slot(level, 0), counts_[level]);
        }
        fold_.runs(result, slot(top_, 0), counts_[top_], 1, 0);
        counts_[top_] = 0;
        top_ = 0;
    }

private:
    std::byte* slot(int level, std::int64_t index) const noexcept {
        return memory_ + (level * tile_bytes) + (index * width_);
    }

    void pass_up(int level, const void* values, std::int64_t count) noexcept {
        while (true) {
            counts_[level++] = 0;
            fold_.runs(slot(level, counts_[level]++), values, count, 1, 0);
            top_ = std::max(top_, level);
            if (counts_[level] < capacity_) return;
            values = slot(level, 0);
            count = capacity_;
        }
    }

    FoldLoops fold_;
    std::int64_t width_;
    std::int64_t capacity_;
    std::byte* memory_;
    std::array<std::int64_t, cascade_levels> counts_{};
    int top_ = 0;
};

/// The first extreme of values that arrive in order.
class Extreme {
public:
    explicit Extreme(const Reduction& reduction) noexcept : reduction_(reduction) {}

    void add(const void* values, std::int64_t count, std::int64_t first_place) noexcept {
        if (place_ < 0) {
            std::memcpy(&best_, values, static_cast<std::size_t>(reduction_.width));
            place_ = first_place;
        }
        const std::int64_t found = reduction_.fold.improve(&best_, values, count);
        if (found >= 0) place_ = first_place + found;
    }

    void store(const ReduceTask& task, std::int64_t index) const noexcept {
        task.places[index] = place_;
        if (task.values == nullptr) return;
        std::memcpy(task.values + (index * reduction_.width), &best_,
                    static_cast<std::size_t>(reduction_.width));
    }

private:
    const Reduction& reduction_;
    alignas(std::uint64_t) std::array<std::byte, 8> best_{};
    std::int64_t place_ = -1;
};

// Combines `runs` runs that each hold all the task's terms, for the outputs from `output` on.
void combine_runs(const Reduction& reduction, const ReduceTask& task, std::int64_t output,
                  const void* values, std::int64_t runs, std::int64_t stride) noexcept {
    const std::int64_t index = output - task.outputs.begin;
    const std::int64_t terms = task.terms.size();
    if (task.values != nullptr) {
        reduction.fold.runs(task.values + (index * reduction.width), values, terms, runs, stride);
    }
    if (!reduction.finds_place) return;
    reduction.fold.places(task.places + index, values, terms, runs, stride);
    if (task.terms.begin == 0) return;
    for (std::int64_t& place : std::span(task.places + index, runs)) place += task.terms.begin;
}

// Reads the terms where they lie, for many outputs at a time.
void reduce_plain_rows(const Reduction& reduction, const ReduceTask& task,
                       const kernels::Binding& input) {
    const Dims& extents = reduction.arguments.extents;
    const std::int64_t stride = stride_along(input, TileAxes::innermost(reduction.kept).column);
    Dims point = Dims::filled(extents.size(), 0);
    point.back() = task.terms.begin;
    for_each_tile(extents, reduction.kept, task.outputs, whole_rows, point,
                  [&](const Tile& row, std::int64_t output) {
                      combine_runs(
                          reduction, task, output,
                          address(input.memory) + (offset_of(input, point) * reduction.width),
                          row.columns, stride);
                  });
}

// Each tile holds all the terms of one output or more.
void reduce_whole_rows(const Reduction& reduction, const ReduceTask& task, std::byte* memory) {
    const Dims& extents = reduction.arguments.extents;
    const std::int64_t terms = task.terms.size();
    const TileAxes axes{TileAxes::innermost(reduction.kept).column,
                        TileAxes::innermost(reduction.reduced).column};
    TileInterpreter interpreter(reduction.program, reduction.arguments, axes,
                                task.outputs.size() * terms, memory);
    Dims point = Dims::filled(extents.size(), 0);
    point.back() = task.terms.begin;
    const auto reduce_rows = [&](const Tile& outputs, std::int64_t first) {
        combine_runs(reduction, task, first, interpreter.run({point, outputs.size(), terms}),
                     outputs.size(), terms);
    };
    for_each_tile(extents, reduction.kept, task.outputs,
                  {reduction.program.tile_size / terms, false}, point, reduce_rows);
}

void reduce_tile_by_tile(const Reduction& reduction, const ReduceTask& task, std::byte* memory) {
    const Dims& extents = reduction.arguments.extents;
    TileInterpreter interpreter(reduction.program, reduction.arguments,
                                TileAxes::innermost(reduction.reduced), task.terms.size(), memory);
    Cascade cascade(reduction, memory + TileInterpreter::memory_bytes(reduction.program));
    Dims point = Dims::filled(extents.size(), 0);
    const auto each_tile = [&](const auto& visit) {
        for_each_tile(extents, reduction.reduced, task.terms, {reduction.program.tile_size}, point,
                      visit);
    };
    for (std::int64_t index = 0; index < task.outputs.size(); ++index) {
        reduction.kept.locate(extents, task.outputs.begin + index, point);
        if (reduction.finds_place) {
            Extreme extreme(reduction);
            each_tile([&](const Tile& tile, std::int64_t term) {
                extreme.add(interpreter.run(tile), tile.size(), term);
            });
            extreme.store(task, index);
        } else {
            each_tile([&](const Tile& tile, std::int64_t term) {
                cascade.add(interpreter.run(tile), tile.size(),
                            term + tile.size() == task.terms.end);
            });
            cascade.finish(task.values + (index * reduction.width));
        }
    }
}

}  // namespace

std::int64_t along_memory_bytes(const Reduction& reduction) noexcept {
    return TileInterpreter::memory_bytes(reduction.program) + (cascade_levels * tile_bytes);
}

void reduce_along(const Reduction& reduction, const ReduceTask& task, std::byte* memory) noexcept {
    const bool is_one_run = reduction.reduced.rank() == 1;
    const kernels::Binding* plain = find_plain_load(reduction.program, reduction.arguments,
                                                    TileAxes::innermost(reduction.reduced).column);
    // The search for a place reads a run again, which is cheap only from the cache.
    const bool is_read_twice = reduction.finds_place && task.terms.size() * reduction.width > 8192;
    if (is_one_run && plain != nullptr && !is_read_twice) {
        reduce_plain_rows(reduction, task, *plain);
    } else if (is_one_run && task.terms.size() <= reduction.program.tile_size) {
        reduce_whole_rows(reduction, task, memory);
    } else {
        reduce_tile_by_tile(reduction, task, memory);
    }
}

}  // namespace keel::cpu
