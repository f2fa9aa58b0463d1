#pragma once

#include "base/function_ref.hpp"
#include "device/executor.hpp"
#include "dispatch/kernel_builder.hpp"
#include "dispatch/launch.hpp"
#include "dispatch/launcher.hpp"
#include "dispatch/liveness.hpp"
#include "dispatch/planner.hpp"

#include <span>
#include <string>
#include <vector>

namespace keel::graph {

/// Turns pending nodes into Data: plans, builds each kernel, finds its outputs a buffer, and
/// launches it. When it throws Error, every node still has its value and can be evaluated again.
class Evaluator {
public:
    Evaluator(Executor& executor, Launcher& launcher) noexcept
        : executor_(executor),
          launcher_(launcher),
          planner_(executor.device()),
          builder_(launch_, executor.device().max_arguments()) {}

    /// Asked between steps. The work that is left can be planned again later.
    using ShouldPause = FunctionRef<bool()>;

    /// Returns false if it paused. Otherwise each root is now as much in memory as `need` says.
    bool evaluate(std::span<Node* const> roots, ShouldPause should_pause,
                  Need need = Need::Resident);
    /// Likewise stores what evaluating `root` would store on the way, but not `root` itself.
    bool evaluate_below(Node& root, ShouldPause should_pause);
    /// Takes the same steps as evaluate(), but writes them down instead.
    std::string explain(Node& root);

    /// Until the next call, stores this node at `memory` rather than in a buffer of its own.
    void redirect(const Node* node, MemoryHandle memory = {}) noexcept {
        redirected_ = node;
        redirection_ = memory;
    }

    Planner& planner() noexcept { return planner_; }

private:
    /// The nodes that a step turned out to need in memory first. Empty if the step is done.
    using Obstacles = std::vector<NodeRef>;

    bool run_all(std::span<const Step> steps, ShouldPause should_pause);
    void run_merged(std::span<const Step> steps);
    bool try_as_rows(std::span<const Step> steps);
    void run(const Step& step);
    void store(Obstacles waiting);
    Obstacles attempt(const Step& step);
    Obstacles attempt_fused(Step step);
    Obstacles attempt_matmul(Node& node);
    Obstacles attempt_along_axis(Node& node);
    Obstacles attempt_concat(Node& node);
    Obstacles attempt_update(Node& node);

    Obstacles builder_obstacles() const;
    Node* find_donor(const Node& output, std::span<Node* const> taken) const;
    Buffer allocate(const Node& node);
    /// `value` must be known to have no obstacles.
    void write(Node& value, const Layout& destination, MemoryHandle memory);
    void launch_into_new_buffer(Node& node);
    void launch();
    void commit(Node& node, Buffer buffer) const noexcept;

    Executor& executor_;
    Launcher& launcher_;
    Planner planner_;
    Launch launch_;
    KernelBuilder builder_;
    Liveness liveness_;
    std::vector<NodeRef> kept_;  // InPlaceWrite::kept, until the steps have run.
    const Node* redirected_ = nullptr;
    MemoryHandle redirection_{};

    bool explaining_ = false;
    std::vector<std::string> explanation_;
};

}  // namespace keel::graph
