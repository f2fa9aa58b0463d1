#pragma once

#include "base/function_ref.hpp"

#include <cstdint>
#include <memory>

namespace keel::cpu {

/// A session's threads. One parallel_for at a time.
class ThreadPool {
public:
    /// Receives a task's number, and a worker number below threads() that no task running at the
    /// same time has. It must not throw.
    using Body = FunctionRef<void(std::int64_t task, int worker)>;

    /// Starts no thread; the first parallel_for that needs them does.
    explicit ThreadPool(int threads);
    ThreadPool(const ThreadPool&) = delete;
    ThreadPool& operator=(const ThreadPool&) = delete;
    ~ThreadPool();

    int threads() const noexcept { return threads_; }

    /// Runs tasks 0 to `count - 1`, and returns when all have finished. Each worker starts on a
    /// contiguous share, the same from call to call, and then helps with the others. Tasks must
    /// not wait for each other, and a single task wakes no thread.
    void parallel_for(std::int64_t count, Body body);

private:
    class Arena;

    bool has_arena() noexcept;

    int threads_;
    std::unique_ptr<Arena> arena_;
};

}  // namespace keel::cpu
