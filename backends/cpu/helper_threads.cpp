#include "backends/cpu/helper_threads.hpp"

#include "base/sanitizers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace keel::cpu {

// oneTBB writes a warning to stderr when an arena asks for more threads than it may start.
int HelperThreads::permitted(int wanted) {
    const std::size_t limit =
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    return static_cast<int>(std::min(static_cast<std::size_t>(wanted), limit));
}

#ifdef KEEL_THREAD_SANITIZER

struct HelperThreads::State {
    explicit State(int threads) : seats(static_cast<std::size_t>(threads - 1)) {}
    std::vector<std::mutex> seats;
};

void HelperThreads::start(std::function<void(int worker)> task) {
    std::thread([state = state_, run = std::move(task)] {
        std::size_t seat = 0;
        while (!state->seats[seat].try_lock()) seat = (seat + 1) % state->seats.size();
        const std::lock_guard lock(state->seats[seat], std::adopt_lock);
        run(static_cast<int>(seat) + 1);
    }).detach();
}

#else

struct HelperThreads::State {
    explicit State(int threads) : arena(threads) {
        arena.initialize();  // An arena that fails to do this later hangs on its next use.
    }
    tbb::task_arena arena;
};

void HelperThreads::start(std::function<void(int worker)> task) {
    // The arena keeps its first slot for the caller, so these count from 1.
    state_->arena.enqueue(
        [run = std::move(task)] { run(tbb::this_task_arena::current_thread_index()); });
}

#endif

HelperThreads::HelperThreads(int threads) : state_(std::make_shared<State>(threads)) {}

HelperThreads::~HelperThreads() = default;

}  // namespace keel::cpu
