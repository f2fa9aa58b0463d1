#include "bindings/gil.hpp"

#include <unistd.h>

#include <atomic>
#include <mutex>
#include <new>
#include <utility>
#include <vector>

namespace keel::python {
namespace {

std::atomic<bool> has_work = false;

struct Queue {
    std::mutex mutex;
    std::vector<std::function<void()>> work;
};

// Never destroyed, since a library may let go of a tensor while the process exits.
Queue& queue() {
    static auto* const instance = new Queue;
    return *instance;
}

// Before 3.14, Python ends a daemon thread that asks for the GIL too late by unwinding its stack,
// which aborts the process at the first destructor. Later versions stop the thread, as this does.
template <typename Call>
void stop_if_too_late(const Call& call) noexcept {
    try {
        call();
    } catch (...) {
        while (true) pause();
    }
}

int run_pending(void* /*unused*/) {
    run_deferred();
    return 0;
}

}  // namespace

ReleasedGil::~ReleasedGil() {
    stop_if_too_late([this] { PyEval_RestoreThread(state_); });
}

bool is_only_thread() noexcept {
    PyThreadState* const first = PyInterpreterState_ThreadHead(PyInterpreterState_Get());
    return first == PyThreadState_Get() && PyThreadState_Next(first) == nullptr;
}

void defer(std::function<void()> work) noexcept {
    try {
        const std::lock_guard lock(queue().mutex);
        queue().work.push_back(std::move(work));
    } catch (const std::bad_alloc&) {
        return;
    }
    // For when no call into Keel follows.
    if (!has_work.exchange(true) && Py_IsInitialized() != 0)
        Py_AddPendingCall(run_pending, nullptr);
}

void run_deferred() noexcept {
    if (!has_work.load(std::memory_order_relaxed) || !has_work.exchange(false)) return;
    std::vector<std::function<void()>> taken;
    {
        const std::lock_guard lock(queue().mutex);
        taken.swap(queue().work);
    }
    const nanobind::error_scope error_in_flight;
    for (const std::function<void()>& work : taken) stop_if_too_late(work);
}

}  // namespace keel::python
