#include "kernels/source/generator.hpp"

#include "base/dtype_traits.hpp"
#include "kernels/kernel.hpp"
#include "kernels/source/thin_gemm.hpp"
#include "kernels/source/writer.hpp"

namespace keel::kernels::source {

bool can_generate(const Kernel& kernel) noexcept {
    return kernel.kind < KernelKind::Factor || kernel.kind == KernelKind::Rows;
}

// Groups cannot share a row, so long rows must be enough to keep the whole device busy. On a CPU,
// the barriers cost more than the passes over memory that they save.
bool prefers_rows(const Target& target, std::int64_t rows, std::int64_t length) noexcept {
    constexpr std::int64_t short_length = 4096;
    return !target.is_cpu && (length <= short_length || rows >= 2 * target.compute_units);
}

int atomic_bytes(const Kernel& kernel) noexcept {
    if (kernel.kind != KernelKind::Scatter || kernel.combiner == Combiner::Only) return 0;
    return kernel.combiner != Combiner::Last && width_of(combined_dtype(kernel)) == 8 ? 8 : 4;
}

std::string generate(const Kernel& kernel, const Variant& variant, const Target& target) {
    if (kernel.kind == KernelKind::Gemm && variant.strategy != Strategy::GemmInTiles) {
        return generate(as_reduce(kernel), variant, target);
    }
    Writer out(kernel, variant, target);
    switch (kernel.kind) {
        case KernelKind::Map: write_map(out); break;
        case KernelKind::Reduce: write_reduce(out); break;
        case KernelKind::Gemm: write_gemm(out); break;
        case KernelKind::Scan: write_scan(out); break;
        case KernelKind::Scatter: write_scatter(out); break;
        case KernelKind::Sort: write_sort(out); break;
        case KernelKind::Rows: write_rows(out); break;
        case KernelKind::Factor:
        case KernelKind::Fft: break;
    }

    std::string text(target.dialect.prelude);
    if (uses_dtype(kernel, float64) || out.expressions().borrowed_float64()) {
        text += target.dialect.float64_prelude;
    }
    if (atomic_bytes(kernel) == 8 || (variant.strategy == Strategy::ScatterClaim && variant.wide)) {
        text += target.dialect.wide_atomics_prelude;
    }
    text += variant.wide ? "typedef i64 ix;\n" : "typedef i32 ix;\n";
    return text + out.expressions().functions() + out.text();
}

}  // namespace keel::kernels::source
