#pragma once

#include <functional>
#include <memory>

namespace keel::cpu {

/// Where a pool's helpers run: an arena of oneTBB, to which this is the only door.
///
/// ThreadSanitizer cannot see how a system's oneTBB orders its work, and would raise false alarms.
/// So under it each helper is a plain thread.
class HelperThreads {
public:
    /// `wanted`, or less if the application has limited oneTBB. The caller counts as one.
    static int permitted(int wanted);

    explicit HelperThreads(int threads);
    HelperThreads(const HelperThreads&) = delete;
    HelperThreads& operator=(const HelperThreads&) = delete;
    ~HelperThreads();

    /// Runs `task` some time, perhaps after this object has gone. It gets a number from 1 to
    /// `threads - 1` that no task running at the same time has. Throws if there is no thread.
    void start(std::function<void(int worker)> task);

private:
    struct State;
    std::shared_ptr<State> state_;
};

}  // namespace keel::cpu
