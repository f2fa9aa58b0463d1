#pragma once

#include "device/executor.hpp"
#include "device/plugin/guarded_device.hpp"
#include "dispatch/budget.hpp"
#include "dispatch/launcher.hpp"
#include "dispatch/node_store.hpp"

#include <memory>
#include <mutex>

namespace keel::graph {

class Evaluator;

/// What a session's nodes share: the device that evaluates them, and the lock on their graphs.
class Engine {
public:
    Engine(std::unique_ptr<Executor> executor, FallbackPolicy fallback);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine();

    /// Whether this is a forked child that has lost the device. Either lock may then be held for
    /// good, by a thread that only the parent has.
    bool is_inherited() const noexcept { return keel::is_inherited(executor_->device()); }
    /// Held from the start of an evaluation to its last launch. Throws if is_inherited().
    std::mutex& mutex() {
        if (is_inherited()) throw Error(inherited_failure(executor_->device()));
        return mutex_;
    }
    NodeStore& nodes() noexcept { return nodes_; }
    /// Thread-safe.
    GrowthGauge& growth() noexcept { return growth_; }

    // These need mutex(), except for what they state to be thread-safe.
    Executor& executor() noexcept { return *executor_; }
    Launcher& launcher() noexcept { return launcher_; }
    Evaluator& evaluator() noexcept { return *evaluator_; }

private:
    std::mutex mutex_;
    NodeStore nodes_;
    std::unique_ptr<Executor> executor_;
    GrowthGauge growth_;
    Launcher launcher_;
    std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace keel::graph
