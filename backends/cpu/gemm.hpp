#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/thread_pool.hpp"

#include <keel/backend.hpp>
#include <keel/status.hpp>

namespace keel::cpu::gemm {

/// Computes one product for another kernel, with the same bits on any number of threads. The
/// target's columns must be adjacent, and it must not overlap the operands. Without a pool, the
/// caller's thread does it all. Acquires from the workspace at most once.
Status multiply(const Product& product, const GemmLoops& loops, ThreadPool* pool,
                Workspace& workspace);

}  // namespace keel::cpu::gemm
