#include "backends/cpu/loops/loops.hpp"

namespace keel::cpu {
namespace {

#ifdef __AVX2__
constexpr const Generator* generator = &own_generator;
#else
constexpr const Generator* generator = nullptr;
#endif

}  // namespace

const Loops& own_loops() noexcept {
    static constexpr Loops loops{.generator = generator,
                                 .exact = find_exact_loop,
                                 .math = find_math_loop,
                                 .cast = find_cast_loop,
                                 .random = find_random_loop,
                                 .chain = find_chain_loop,
                                 .copy = find_copy_loops,
                                 .fft = find_fft_loops,
                                 .fold = find_fold_loops,
                                 .gemm = find_gemm_loops,
                                 .sift = find_sift_loop,
                                 .sort = find_sort_loops,
                                 .factor = find_factor_loops,
                                 .gather = find_gather_loop,
                                 .scatter = find_scatter_loop};
    return loops;
}

}  // namespace keel::cpu
