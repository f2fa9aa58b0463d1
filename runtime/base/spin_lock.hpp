#pragma once

#include <atomic>

namespace keel {

/// A lock for data that threads seldom want at once. Taking it and giving it back costs one atomic
/// instruction, where a mutex costs two and two calls. A thread that finds it taken yields, and
/// then naps.
class SpinLock {
public:
    bool try_lock() noexcept { return !is_taken_.exchange(true, std::memory_order_acquire); }
    void lock() noexcept {
        if (!try_lock()) wait();
    }
    void unlock() noexcept { is_taken_.store(false, std::memory_order_release); }

private:
    void wait() noexcept;

    std::atomic<bool> is_taken_ = false;
};

}  // namespace keel
