#include "kernels/source/schedule.hpp"

#include "base/dtype_traits.hpp"
#include "base/layout.hpp"
#include "base/shape_rules.hpp"
#include "kernels/source/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>
#include <utility>

namespace keel::kernels::source {
namespace {

// Leaves room above every index for a last, partly empty step of a grid or a tile.
constexpr std::int64_t narrow_limit = (std::int64_t{1} << 31) - (1 << 26);
// With fewer rows or columns, a tile would be mostly empty.
constexpr std::int64_t least_tiled_extent = 12;
// The rows that a group of ReduceAcross reads side by side: two cache lines of float32.
constexpr std::int64_t rows_across = 64;

std::uint64_t bit_of(const Operand& operand) noexcept {
    return operand.number < 64 ? std::uint64_t{1} << operand.number : 0;
}

template <typename Change>
void change_axes(Schedule& schedule, std::int64_t extent, const Change& change) {
    change(schedule.extents, extent);
    for (Binding& binding : schedule.bindings) change(binding.strides, 0);
}

void insert_unit_axis(Schedule& schedule, std::size_t axis) {
    change_axes(schedule, 1, [&](Dims& dims, std::int64_t value) {
        dims.push_back(value);
        std::rotate(dims.begin() + axis, dims.end() - 1, dims.end());
    });
}

bool needs_wide_indices(const Kernel& kernel, const Schedule& schedule) {
    const Dims& extents = schedule.extents;
    // A Gemm never numbers the points of its whole index space.
    const std::size_t numbered = extents.size() - (kernel.kind == KernelKind::Gemm ? 1 : 0);
    if (std::max(element_count(extents, 0, numbered), extents.back()) > narrow_limit) return true;
    // The list and the table of claims take up to five places for each point.
    if (kernel.combiner == Combiner::Last && element_count(extents) > narrow_limit / 5) return true;
    return std::ranges::any_of(operands_of(kernel, schedule.variant), [&](const Operand& operand) {
        if (!operand.accessed && operand.addressing != Addressing::Indexed) return false;
        const Binding& binding = schedule.bindings[operand.number];
        return range_of(extents, binding.strides, binding.offset).greatest + binding.size >
               narrow_limit;
    });
}

// The operands that are contiguous along the last axis, if each vector of theirs is aligned and
// lies within a row. All or none, so that changing offsets make two variants and not dozens.
std::uint64_t vector_operands(const Kernel& kernel, const Schedule& schedule, int lanes) {
    const Variant& variant = schedule.variant;
    const std::size_t last = schedule.extents.size() - 1;
    const int split_rank = kernel.kind == KernelKind::Map ? variant.rank : variant.reduced_rank;
    if (split_rank > 1 && schedule.extents[last] % lanes != 0) return 0;

    std::uint64_t marked = 0;
    for (const Operand& operand : operands_of(kernel, variant)) {
        if (!operand.accessed || operand.in_finish) continue;
        const Binding& binding = schedule.bindings[operand.number];
        if (binding.strides[last] != 1 && !operand.is_output) continue;
        const auto is_aligned = [&](std::int64_t step) { return step % lanes == 0; };
        if (binding.strides[last] != 1 || bit_of(operand) == 0 || !is_aligned(binding.offset) ||
            !std::all_of(binding.strides.begin(), binding.strides.end() - 1, is_aligned)) {
            return 0;
        }
        marked |= bit_of(operand);
    }
    return marked;
}

// Turns the last two kept axes into a grid of square tiles.
void cut_into_tiles(Schedule& schedule, std::int64_t side) {
    const std::size_t rank = schedule.variant.rank;
    std::int64_t& rows = schedule.extents[rank - 2];
    std::int64_t& columns = schedule.extents[rank - 1];
    schedule.sizes.rows = std::exchange(rows, divide_rounding_up(rows, side));
    schedule.sizes.columns = std::exchange(columns, divide_rounding_up(columns, side));
    schedule.sizes.count = element_count(schedule.extents, 0, rank);
    schedule.counts_tiles = true;
}

// The axis along which an input is contiguous, if that is not the last, and both are long enough.
std::optional<std::size_t> transposed_axis(const Dims& extents, const Binding& input) {
    if (extents.back() < least_tiled_extent || std::abs(input.strides.back()) <= 1) return {};
    for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) {
        if (std::abs(input.strides[axis]) == 1 && extents[axis] >= least_tiled_extent) return axis;
    }
    return {};
}

bool schedule_transpose(const Kernel& kernel, const Target& target, Schedule& schedule) {
    std::optional<std::size_t> axis;
    auto room = static_cast<std::int64_t>(target.local_memory_bytes);
    for (const Operand& operand : operands_of(kernel, schedule.variant)) {
        if (!operand.accessed || operand.is_output || bit_of(operand) == 0) continue;
        const auto own = transposed_axis(schedule.extents, schedule.bindings[operand.number]);
        const std::int64_t bytes = transpose_side * (transpose_side + 1) * width_of(operand.dtype);
        if (!own || own != axis.value_or(*own) || bytes > room) continue;
        axis = own;
        room -= bytes;
        schedule.variant.marked |= bit_of(operand);
    }
    if (!axis) return false;

    change_axes(schedule, 0, [&](Dims& dims, std::int64_t /*value*/) {
        std::rotate(dims.begin() + *axis, dims.begin() + *axis + 1, dims.end() - 1);
    });
    schedule.variant.strategy = Strategy::MapInTiles;
    cut_into_tiles(schedule, transpose_side);
    return true;
}

void schedule_map(const Kernel& kernel, const Target& target, Schedule& schedule) {
    if (schedule_transpose(kernel, target, schedule)) return;
    Variant& variant = schedule.variant;
    if (!target.is_cpu || variant.rank > 1) {
        const auto is_wide = [](const Parameter& p) {
            return p.in_memory && width_of(p.dtype) > 4;
        };
        const bool any_wide = std::ranges::any_of(kernel.inputs, is_wide) ||
                              std::ranges::any_of(kernel.outputs, is_wide);
        const std::uint8_t lanes = any_wide ? 2 : 4;  // GPUs move at most 16 bytes at once.
        variant.marked = vector_operands(kernel, schedule, lanes);
        if (variant.marked != 0) variant.lanes = lanes;
    }
    schedule.sizes.length = element_count(schedule.extents);
    schedule.sizes.count = divide_rounding_up(schedule.sizes.length, variant.lanes);
}

// Whether more inputs are contiguous from one result to the next than within a result.
bool lies_across(const Kernel& kernel, const Schedule& schedule) {
    int votes = 0;
    for (const Operand& operand : operands_of(kernel, schedule.variant)) {
        if (!operand.accessed || operand.in_finish) continue;
        const Dims& strides = schedule.bindings[operand.number].strides;
        const std::int64_t within = std::abs(strides.back());
        const std::int64_t between = std::abs(strides[schedule.variant.rank - 1]);
        // What is broadcast either way stays in the cache.
        if (within == 1 && between > 1) --votes;
        if (within > 1 && between == 1) ++votes;
    }
    return votes > 0;
}

void measure_rows(Schedule& schedule) {
    schedule.sizes.rows = element_count(schedule.extents, 0, schedule.variant.rank);
    schedule.sizes.length =
        element_count(schedule.extents, schedule.variant.rank, schedule.extents.size());
}

// Shares a group's slots out between rows, from Sizes::rows and Sizes::length.
void divide_rows(const Kernel& kernel, const Target& target, Schedule& schedule) {
    Sizes& sizes = schedule.sizes;
    const std::int64_t slots = group_size(kernel, schedule.variant, target) * slots_per_thread;
    const std::int64_t runs = divide_rounding_up(sizes.length, schedule.variant.lanes);
    std::int64_t least_rows = 1;
    if (schedule.variant.strategy == Strategy::ReduceAcross) {
        least_rows = std::min({power_of_two_from(sizes.rows), rows_across, slots / 4});
    }
    const std::int64_t span = std::min(power_of_two_from(runs), slots / least_rows);
    sizes.span_log = std::countr_zero(static_cast<std::uint64_t>(span));
    sizes.blocks = divide_rounding_up(runs, span);
    sizes.count = sizes.blocks * divide_rounding_up(sizes.rows, slots / span);
    schedule.counts_tiles = true;
}

void schedule_reduce(const Kernel& kernel, const Target& target, Schedule& schedule) {
    Variant& variant = schedule.variant;
    if (lies_across(kernel, schedule)) {
        variant.strategy = Strategy::ReduceAcross;
        variant.lanes = 8;
    } else {
        variant.strategy = Strategy::ReduceAlong;
        variant.lanes = 4;
        if (!target.is_cpu) variant.marked = vector_operands(kernel, schedule, variant.lanes);
    }
    measure_rows(schedule);
    divide_rows(kernel, target, schedule);
}

// Gives each run of a Scan a thread, from Sizes::rows and Sizes::length.
void divide_runs(const Kernel& kernel, const Target& target, Schedule& schedule) {
    Sizes& sizes = schedule.sizes;
    sizes.blocks = divide_rounding_up(sizes.length, scan_radix);
    sizes.count =
        divide_rounding_up(sizes.rows * sizes.blocks, group_size(kernel, schedule.variant, target));
    schedule.counts_tiles = true;
}

void schedule_scan(const Kernel& kernel, const Target& target, Schedule& schedule) {
    schedule.variant.strategy = Strategy::ScanPrefixes;
    schedule.variant.across = lies_across(kernel, schedule);
    measure_rows(schedule);
    divide_runs(kernel, target, schedule);
}

void schedule_sort(const Kernel& kernel, const Target& target, Schedule& schedule) {
    schedule.variant.strategy = Strategy::SortInTiles;
    measure_rows(schedule);
    divide_rows(kernel, target, schedule);
}

void schedule_rows(const Kernel& kernel, const Target& target, Schedule& schedule) {
    Variant& variant = schedule.variant;
    Sizes& sizes = schedule.sizes;
    variant.lanes = 4;
    if (schedule.extents.back() % variant.lanes == 0) {
        variant.marked = vector_operands(kernel, schedule, variant.lanes);
    }
    measure_rows(schedule);
    const std::int64_t threads = group_size(kernel, variant, target);
    const std::int64_t runs = divide_rounding_up(sizes.length, variant.lanes);
    const std::int64_t span = std::min(power_of_two_from(runs), threads);
    variant.strategy = runs <= threads ? Strategy::RowsAtOnce : Strategy::RowsInTurns;
    sizes.span_log = std::countr_zero(static_cast<std::uint64_t>(span));
    sizes.count = divide_rounding_up(sizes.rows, threads / span);
    schedule.counts_tiles = true;
}

void schedule_scatter(Schedule& schedule) {
    schedule.variant.strategy = Strategy::ScatterAtOnce;
    schedule.sizes.count = element_count(schedule.extents);
}

void schedule_gemm(const Kernel& kernel, const Target& target, Schedule& schedule) {
    Variant& variant = schedule.variant;
    schedule.sizes.length = schedule.extents.back();
    variant.strategy = Strategy::GemmInTiles;
    cut_into_tiles(schedule,
                   gemm_group_side(group_size(kernel, variant, target)) * gemm_thread_side);
}

}  // namespace

Schedule first_pass(const Kernel& kernel, const Arguments& arguments, const Target& target) {
    Schedule schedule{.extents = arguments.extents, .bindings = arguments.inputs};
    schedule.bindings.insert(schedule.bindings.end(), arguments.outputs.begin(),
                             arguments.outputs.end());
    // Generated code has at least one axis of each sort that its kind of kernel has.
    const std::size_t reduced = kernel.kind == KernelKind::Gemm ? 1 : arguments.reduced_rank;
    if (schedule.extents.size() == reduced) insert_unit_axis(schedule, 0);
    const std::size_t kept = schedule.extents.size() - reduced;
    if (kernel.kind == KernelKind::Reduce && reduced == 0) insert_unit_axis(schedule, kept);

    schedule.variant.rank = static_cast<std::uint8_t>(kept);
    schedule.variant.reduced_rank = static_cast<std::uint8_t>(schedule.extents.size() - kept);
    schedule.variant.wide = needs_wide_indices(kernel, schedule);
    switch (kernel.kind) {
        case KernelKind::Map: schedule_map(kernel, target, schedule); break;
        case KernelKind::Reduce: schedule_reduce(kernel, target, schedule); break;
        case KernelKind::Gemm: schedule_gemm(kernel, target, schedule); break;
        case KernelKind::Scan: schedule_scan(kernel, target, schedule); break;
        case KernelKind::Sort: schedule_sort(kernel, target, schedule); break;
        case KernelKind::Scatter: schedule_scatter(schedule); break;
        case KernelKind::Rows: schedule_rows(kernel, target, schedule); break;
        case KernelKind::Factor:
        case KernelKind::Fft: break;
    }
    return schedule;
}

Schedule next_pass(const Kernel& kernel, Schedule schedule, const Target& target) {
    schedule.variant.reads_partials = true;
    schedule.variant.reduced_rank = 1;
    schedule.variant.marked = 0;
    schedule.sizes.length = schedule.sizes.blocks;
    if (kernel.kind == KernelKind::Scan) {
        schedule.variant.rank = 1;
        divide_runs(kernel, target, schedule);
    } else {
        divide_rows(kernel, target, schedule);
    }
    return schedule;
}

}  // namespace keel::kernels::source
