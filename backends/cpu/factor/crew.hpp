#pragma once

#include "backends/cpu/loops/loops.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "base/function_ref.hpp"

#include <keel/backend.hpp>
#include <keel/status.hpp>

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

namespace keel::cpu::factor {

using gemm::Effect;

/// Packing space for the many products of one launch: a piece for each worker, which is reused.
/// Thread-safe.
class PackingSpace {
public:
    PackingSpace(Workspace& workspace, int workers) noexcept
        : workspace_(workspace), workers_(workers) {}

    /// What the worker was given before, if that is enough.
    Result<DeviceSpan> acquire(int worker, std::size_t bytes);
    /// The first refusal. After one, products have been left out, and results mean nothing.
    Status status() const;

private:
    Workspace& workspace_;
    int workers_;
    mutable std::mutex mutex_;
    std::vector<DeviceSpan> pieces_;
    Status status_;
};

/// The threads that work on one matrix, with their loops. Callers cut work into tasks by its size
/// alone, so a result's bits do not depend on how many threads there are.
class Crew {
public:
    using Task = FunctionRef<void(std::int64_t task, const Crew& alone)>;

    Crew(const Loops& loops, PackingSpace& space, ThreadPool& pool) noexcept
        : loops_(&loops.factor()), gemm_(loops.gemm(float64)), space_(&space), pool_(&pool) {}

    /// One worker of a parallel_for on the pool.
    Crew alone(int worker) const noexcept;

    const FactorLoops& loops() const noexcept { return *loops_; }

    /// Takes `left · right` to the target. Each has adjacent rows or adjacent columns. Nothing
    /// happens if one is empty.
    void multiply(Block target, Effect effect, Block left, Block right) const;

    /// Runs independent tasks, which must not throw.
    void share(std::int64_t count, Task task) const;
    /// Calls `task(first, count, alone)` for ranges that cover `columns` columns, each of which
    /// costs about this many cycles.
    void share_columns(std::int64_t columns, std::int64_t cycles,
                       FunctionRef<void(std::int64_t, std::int64_t, const Crew&)> task) const;

private:
    const FactorLoops* loops_;
    const GemmLoops* gemm_;
    PackingSpace* space_;
    ThreadPool* pool_;  ///< Null for a crew of one.
    int worker_ = 0;
};

}  // namespace keel::cpu::factor
