#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/reduce_task.hpp"
#include "backends/cpu/tile_interpreter.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"
#include "base/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>

namespace keel::cpu {
namespace {

using kernels::Arguments;
using kernels::Kernel;

/// How a launch is cut into tasks: a grid of groups of outputs by chunks of terms.
struct Split {
    bool across = false;
    std::int64_t outputs = 0;
    std::int64_t terms = 0;
    std::int64_t group = 0;
    std::int64_t chunk = 0;  // A power of two, unless it is all the terms.
    bool parallel = false;

    std::int64_t groups() const noexcept { return divide_rounding_up(outputs, group); }
    std::int64_t chunks() const noexcept { return divide_rounding_up(terms, chunk); }
};

// How many inputs would have to be gathered by tiles that lie along these axes.
std::int64_t count_gathers(const Reduction& reduction, AxisRange axes) noexcept {
    return std::ranges::count_if(reduction.program.inputs, [&](const TileProgram::Input& input) {
        const kernels::Binding& binding = reduction.arguments.inputs[input.number];
        return !input.is_position &&
               std::abs(stride_along(binding, TileAxes::innermost(axes).column)) > 1;
    });
}

Split choose_split(const Reduction& reduction, int threads) noexcept {
    constexpr std::int64_t vector = 16;       // Shorter runs than this waste the vector unit.
    constexpr std::int64_t row_bytes = 8192;  // Long enough to prefetch, short enough to cache.
    const Dims& extents = reduction.arguments.extents;
    Split split{.outputs = reduction.kept.points(extents),
                .terms = reduction.reduced.points(extents)};
    const std::int64_t cost = reduction.program.cost + divide_rounding_up(reduction.width, 4);
    const std::int64_t tasks = task_count(split.outputs * split.terms, cost, threads);
    const bool outputs_are_adjacent =
        count_gathers(reduction, reduction.kept) < count_gathers(reduction, reduction.reduced);
    split.parallel = tasks > 1;
    const bool is_plain = reduction.reduced.rank() == 1 &&
                          find_plain_load(reduction.program, reduction.arguments,
                                          TileAxes::innermost(reduction.reduced).column) != nullptr;
    const std::int64_t few_terms = is_plain ? 2 : vector / 2;
    // A small window, as in pooling, has rows too short for a tile to lie along.
    const bool is_window = reduction.reduced.rank() > 1 && reduction.kept.rank() > 0 &&
                           extents.back() < vector / 2 &&
                           extents[reduction.kept.last - 1] > extents.back();
    split.across =
        split.outputs >= vector && (split.terms < few_terms || is_window || outputs_are_adjacent);

    std::int64_t chunks = 1;
    if (split.across) {
        const std::int64_t groups = divide_rounding_up(split.outputs * reduction.width, row_bytes);
        split.group =
            std::min(split.outputs, round_up(divide_rounding_up(split.outputs, groups), 64));
        // Each chunk costs a row of partial results, so take fewer than for other work.
        chunks =
            divide_rounding_up(std::min<std::int64_t>(tasks, std::int64_t{8} * threads), groups);
    } else if (outputs_are_adjacent && split.outputs > 1) {
        // A few narrow columns: take all of them while a chunk of their rows is in the cache.
        split.group = split.outputs;
        chunks = std::clamp<std::int64_t>(split.terms / 4096, 1, 4096);
    } else {
        split.group = divide_rounding_up(split.outputs, tasks);
        chunks = divide_rounding_up(tasks, split.outputs);
    }
    split.chunk = std::min(split.terms, power_of_two_from(divide_rounding_up(split.terms, chunks)));
    return split;
}

/// One row of results for each chunk.
struct Partials {
    std::byte* values = nullptr;
    std::int64_t* places = nullptr;
};

void fold_partials(const Reduction& reduction, const Split& split, std::byte* rows,
                   std::byte* result) noexcept {
    const std::int64_t row_bytes = split.outputs * reduction.width;
    for (std::int64_t count = split.chunks(); count > 1;) {
        const std::int64_t groups = divide_rounding_up(count, max_folded_rows);
        for (std::int64_t group = 0; group < groups; ++group) {
            const Interval members = Interval::piece(group, max_folded_rows, count);
            std::array<const void*, max_folded_rows> sources{};
            for (std::int64_t i = 0; i < members.size(); ++i) {
                sources[i] = rows + ((members.begin + i) * row_bytes);
            }
            reduction.fold.rows(groups == 1 ? result : rows + (group * row_bytes),
                                Rows(sources).first(members.size()), {}, split.outputs);
        }
        count = groups;
    }
}

void pick_partials(const Reduction& reduction, const Split& split, Partials partials,
                   std::int64_t* result) noexcept {
    // First the winning chunk of each output, then the place that this chunk found.
    std::fill_n(result, split.outputs, 0);
    for (std::int64_t chunk = 1; chunk < split.chunks(); ++chunk) {
        reduction.fold.improve_columns(partials.values, result,
                                       partials.values + (chunk * split.outputs * reduction.width),
                                       chunk, split.outputs);
    }
    for (std::int64_t i = 0; i < split.outputs; ++i) {
        result[i] = partials.places[(result[i] * split.outputs) + i];
    }
}

// Writes the combined value of each output to `result`, densely.
Status combine(const Reduction& reduction, std::byte* result, ThreadPool& pool,
               Workspace& workspace) {
    const Split split = choose_split(reduction, pool.threads());
    const std::int64_t groups = split.groups();
    const std::int64_t tasks = groups * split.chunks();
    const Result<WorkerMemory> memory = WorkerMemory::acquire(
        workspace,
        split.across ? across_memory_bytes(reduction, split.group, split.chunk)
                     : along_memory_bytes(reduction),
        split.parallel ? tasks : 1, pool);
    KEEL_TRY(memory);

    auto* const places = reinterpret_cast<std::int64_t*>(result);
    Partials partials = reduction.finds_place ? Partials{.places = places} : Partials{result};
    if (split.chunks() > 1) {
        const std::int64_t count = split.chunks() * split.outputs;
        const std::int64_t place_bytes = reduction.finds_place ? count * width_of(int64) : 0;
        const Result<DeviceSpan> span =
            workspace.acquire(static_cast<std::size_t>(place_bytes + (count * reduction.width)));
        KEEL_TRY(span);
        partials = {address(*span) + place_bytes, reinterpret_cast<std::int64_t*>(address(*span))};
    }

    const auto run_task = [&](std::int64_t task, int worker) {
        const std::int64_t chunk = task / groups;
        const Interval outputs = Interval::piece(task % groups, split.group, split.outputs);
        const std::int64_t first = (chunk * split.outputs) + outputs.begin;
        (split.across ? reduce_across : reduce_along)(
            reduction,
            {outputs, Interval::piece(chunk, split.chunk, split.terms),
             partials.values != nullptr ? partials.values + (first * reduction.width) : nullptr,
             reduction.finds_place ? partials.places + first : nullptr},
            memory->of(worker));
    };
    if (split.parallel) {
        pool.parallel_for(tasks, run_task);
    } else {
        for (std::int64_t task = 0; task < tasks; ++task) run_task(task, 0);
    }

    if (split.chunks() > 1 && reduction.finds_place) {
        pick_partials(reduction, split, partials, places);
    } else if (split.chunks() > 1) {
        fold_partials(reduction, split, partials.values, result);
    }
    return {};
}

// The `finish` program as a map, which loads the combined values as one more input.
Kernel finish_as_map(const Kernel& reduce, DType combined) {
    Kernel map;
    map.inputs = reduce.inputs;
    map.inputs.push_back({combined, kernels::Access::Dense});
    map.outputs = reduce.outputs;
    map.scalars = reduce.scalars;
    map.body = reduce.finish;
    for (kernels::Instruction& instruction : map.body.code) {
        if (instruction.opcode != kernels::Opcode::Reduced) continue;
        instruction.opcode = kernels::Opcode::Load;
        instruction.operands[0] = static_cast<kernels::ValueId>(reduce.inputs.size());
    }
    return map;
}

Arguments finish_arguments(Arguments arguments, DeviceSpan combined, std::int64_t width) {
    for (; arguments.reduced_rank > 0; --arguments.reduced_rank) {
        arguments.extents.pop_back();
        for (kernels::Binding& input : arguments.inputs) input.strides.pop_back();
        for (kernels::Binding& output : arguments.outputs) output.strides.pop_back();
    }
    arguments.inputs.push_back({combined.memory, static_cast<std::int64_t>(combined.offset) / width,
                                dense_layout(arguments.extents).strides});
    return arguments;
}

class ReduceExecutable final : public CpuExecutable {
public:
    ReduceExecutable(const Kernel& kernel, const Loops& loops)
        : program_(compile_tiles(kernel.body, kernel.inputs, loops, {.is_reduced = true})),
          dtype_(combined_dtype(kernel)),
          fold_(loops.fold(kernel.combiner, dtype_)),
          finds_place_(kernels::gives_place(kernel.combiner)),
          combined_(finds_place_ ? int64 : dtype_) {
        // An output may hold the combined values first, if nothing reads them after it is written.
        const std::size_t last = kernel.outputs.size() - 1;
        in_last_output_ = width_of(kernel.outputs[last].dtype) == width_of(combined_);
        if (kernel.finish.code.size() > 1 || last > 0 ||
            kernel.finish.code[0].opcode != kernels::Opcode::Reduced) {
            finish_ = compile_map(finish_as_map(kernel, combined_), loops);
        }
    }

    Status run(const Arguments& arguments, ThreadPool& pool, Workspace& workspace) const override {
        const std::size_t rank = arguments.extents.size();
        const AxisRange kept{0, rank - arguments.reduced_rank};
        const std::int64_t width = width_of(combined_);
        const auto bytes = static_cast<std::size_t>(kept.points(arguments.extents) * width);
        const kernels::Binding& output = arguments.outputs.back();
        const Result<DeviceSpan> combined =
            in_last_output_
                ? DeviceSpan{output.memory, static_cast<std::size_t>(output.offset * width), bytes}
                : workspace.acquire(bytes);
        KEEL_TRY(combined);
        KEEL_TRY(combine(
            {program_, arguments, fold_, finds_place_, width_of(dtype_), kept, {kept.last, rank}},
            address(*combined), pool, workspace));
        if (!finish_) return {};
        return finish_->run(finish_arguments(arguments, *combined, width), pool, workspace);
    }

private:
    TileProgram program_;
    DType dtype_;
    FoldLoops fold_;
    bool finds_place_;
    DType combined_;
    bool in_last_output_ = false;
    std::unique_ptr<CpuExecutable> finish_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_reduce(const Kernel& kernel, const Loops& loops) {
    return std::make_unique<ReduceExecutable>(kernel, loops);
}

}  // namespace keel::cpu
