#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <type_traits>

// Any call into Keel may evaluate, or wait for a session's lock, so none is made with the GIL while
// another thread could want it. In turn, nothing that Keel calls may take the GIL or run Python
// code, since it may hold that lock.

namespace keel::python {

/// Lets other threads run Python for as long as it lives.
class ReleasedGil {
public:
    [[nodiscard]] ReleasedGil() noexcept : state_(PyEval_SaveThread()) {}
    ReleasedGil(const ReleasedGil&) = delete;
    ReleasedGil& operator=(const ReleasedGil&) = delete;
    /// In a daemon thread that has outlived the interpreter, it never returns.
    ~ReleasedGil();

private:
    PyThreadState* state_;
};

/// Has `work`, which must not throw, run soon with the GIL and outside Keel. Any thread may call
/// this at any time.
void defer(std::function<void()> work) noexcept;

/// Runs what has been deferred. The caller holds the GIL, and no other lock.
void run_deferred() noexcept;

struct RunsDeferred {
    ~RunsDeferred() { run_deferred(); }
};

/// Returns `work()`, which must touch no Python object.
template <typename Work>
std::invoke_result_t<const Work&> without_gil(const Work& work) {
    const RunsDeferred afterwards;
    const ReleasedGil released;
    return work();
}

/// Whether Python has no other thread. Work that seldom does more than build a node then keeps the
/// GIL, since releasing it would take longer. Needs the GIL.
bool is_only_thread() noexcept;

}  // namespace keel::python
