#include "kernels/source/tiling.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/combiner.hpp"
#include "kernels/kernel.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace keel::kernels::source {
namespace {

// Enough to hide latency on every maker's GPU, and few enough to leave each thread its registers.
constexpr std::int64_t preferred_group_size = 256;
// On a CPU a group is one call, which is to take longer than making it.
constexpr std::int64_t cpu_map_group_size = 2048;

std::int64_t local_bytes(const Kernel& kernel, const Variant& variant, int threads) noexcept {
    if (kernel.kind == KernelKind::Scan)
        return threads * (scan_radix + 1) * partial_bytes(kernel, variant);
    if (kernel.kind == KernelKind::Reduce || variant.strategy == Strategy::SortInTiles) {
        const int slots = threads * slots_per_thread;
        return (slots + slots / 32) * partial_bytes(kernel, variant);
    }
    if (kernel.kind == KernelKind::Rows) {
        std::int64_t totals = 0;
        for (const Instruction& instruction : kernel.body.code) {
            if (combines_row(instruction.opcode)) totals += width_of(instruction.dtype);
        }
        return totals * (threads + turn_levels(variant));
    }
    if (variant.strategy != Strategy::GemmInTiles) return 0;
    const int padded_side = gemm_group_side(threads) * gemm_thread_side + 1;
    return 2 * gemm_depth * padded_side * width_of(kernel.outputs.front().dtype);
}

}  // namespace

bool carries_place(const Kernel& kernel) noexcept {
    if (kernel.kind == KernelKind::Sort) return kernel.outputs.front().dtype == int64;
    return gives_place(kernel.combiner);
}

std::int64_t partial_bytes(const Kernel& kernel, const Variant& variant) noexcept {
    const std::int64_t value = width_of(combined_dtype(kernel));
    const std::int64_t place = variant.wide ? 8 : 4;
    if (kernel.kind == KernelKind::Scatter) return place;
    return carries_place(kernel) ? 2 * std::max(value, place) : value;
}

int group_size(const Kernel& kernel, const Variant& variant, const Target& target) noexcept {
    const bool is_cpu_map = target.is_cpu && variant.strategy == Strategy::MapInOrder;
    const auto allowed = std::clamp<std::int64_t>(
        target.max_group_size, 1, is_cpu_map ? cpu_map_group_size : preferred_group_size);
    auto threads = static_cast<int>(std::bit_floor(static_cast<unsigned>(allowed)));
    while (threads > 1 &&
           std::cmp_greater(local_bytes(kernel, variant, threads), target.local_memory_bytes)) {
        threads /= 2;
    }
    const int side = gemm_group_side(threads);
    return variant.strategy == Strategy::GemmInTiles ? side * side : threads;
}

int gemm_group_side(int group_size) noexcept {
    return 1 << (std::countr_zero(static_cast<unsigned>(group_size)) / 2);
}

}  // namespace keel::kernels::source
