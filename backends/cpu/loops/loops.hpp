#pragma once

#include "backends/cpu/loops/chain_loop.hpp"
#include "backends/cpu/loops/codegen.hpp"
#include "backends/cpu/loops/copy_loops.hpp"
#include "backends/cpu/loops/element_loop.hpp"
#include "backends/cpu/loops/factor_loops.hpp"
#include "backends/cpu/loops/fft_loops.hpp"
#include "backends/cpu/loops/fold_loops.hpp"
#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/loops/indexed_loops.hpp"
#include "backends/cpu/loops/sort_loops.hpp"

// This folder is compiled once for each instruction set: the baseline into libkeel, and each of
// the others into a module that exports nothing but keel_cpu_loops(). Code outside the folder
// reaches it only through this table, and code inside it calls nothing in libkeel.

namespace keel::cpu {

/// Changes with anything that the table reaches, so that a stale module is refused.
inline constexpr int loops_version = 4;

struct Loops {
    int version = loops_version;
    const Generator* generator = nullptr;  ///< If the instruction set has one.
    decltype(&find_exact_loop) exact = nullptr;
    decltype(&find_math_loop) math = nullptr;
    decltype(&find_cast_loop) cast = nullptr;
    decltype(&find_random_loop) random = nullptr;
    decltype(&find_chain_loop) chain = nullptr;
    decltype(&find_copy_loops) copy = nullptr;
    decltype(&find_fft_loops) fft = nullptr;
    decltype(&find_fold_loops) fold = nullptr;
    decltype(&find_gemm_loops) gemm = nullptr;
    decltype(&find_sift_loop) sift = nullptr;
    decltype(&find_sort_loops) sort = nullptr;
    decltype(&find_factor_loops) factor = nullptr;
    decltype(&find_gather_loop) gather = nullptr;
    decltype(&find_scatter_loop) scatter = nullptr;
};

/// The loops of the library or module that the caller is in.
const Loops& own_loops() noexcept;

}  // namespace keel::cpu
