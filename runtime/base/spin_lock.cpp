#include "base/spin_lock.hpp"

#include <chrono>
#include <thread>

namespace keel {

void SpinLock::wait() noexcept {
    constexpr int yields = 64;
    int rounds = 0;
    while (is_taken_.load(std::memory_order_relaxed) || !try_lock()) {
        if (rounds < yields) {
            ++rounds;
            std::this_thread::yield();
        } else {
            // A yield gives nothing to a holder of lower priority.
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
    }
}

}  // namespace keel
