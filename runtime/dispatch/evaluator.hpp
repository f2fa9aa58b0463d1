#pragma once

#include "base/function_ref.hpp"
#include "device/executor.hpp"
#include "dispatch/formula_builder.hpp"
#include "dispatch/kernel_builder.hpp"
#include "dispatch/launch.hpp"
#include "dispatch/launcher.hpp"
#include "dispatch/liveness.hpp"
#include "dispatch/margins.hpp"
#include "dispatch/planner.hpp"
#include "dispatch/sections.hpp"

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
          builder_(launch_, executor.device().max_arguments()),
          formula_(launch_, executor.device().max_arguments()),
          sections_(executor.device().max_arguments()) {}

    /// Asked between steps. The work that is left can be planned again later.
    using ShouldPause = FunctionRef<bool()>;

    /// Returns false if it paused. Otherwise each root is now as much in memory as `need` says.
    /// `preferred` is as for Planner::plan().
    bool evaluate(std::span<Node* const> roots, ShouldPause should_pause,
                  Need need = Need::Resident, std::span<Node* const> preferred = {});
    /// Likewise stores what evaluating `root` would store on the way, but not `root` itself.
    bool evaluate_below(Node& root, ShouldPause should_pause);
    /// If the roots are a formula that is too long for one kernel, runs its leading Sections.
    /// Returns whether there were any.
    bool run_sections(std::span<Node* const> roots);
    /// Runs the Update nodes that lead up to `last`, oldest first, for as long as each writes a
    /// formula that nothing else wants to a base that nothing else sees. Returns whether all did.
    bool run_writes(Node& last);
    /// Plans as evaluate() does, but writes the steps down instead.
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

    /// Returns whether the roots are now Data.
    bool try_shortcuts(std::span<Node* const> roots);
    void run_formula(std::span<Node* const> outputs);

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
    // These launch the kernel that has been built. `fused` is what it computes without storing.
    /// Liveness must know the outputs.
    void launch_dense(std::span<Node* const> outputs, std::span<Node* const> fused);
    void launch_with_margins(Node& base, std::span<const Margin> margins, MemoryHandle memory,
                             std::span<Node* const> fused);
    void launch(std::span<Node* const> fused);
    void launch() { launch(builder_.fused()); }
    void commit(Node& node, Buffer&& buffer) const noexcept;

    Executor& executor_;
    Launcher& launcher_;
    Planner planner_;
    Launch launch_;
    KernelBuilder builder_;
    FormulaBuilder formula_;
    Sections sections_;
    Liveness liveness_;
    // Filled anew for each use, and kept so that they stop allocating.
    std::vector<Node*> outputs_;
    std::vector<Node*> writes_;
    std::vector<Node*> donors_;
    std::vector<Buffer> buffers_;
    std::vector<NodeRef> kept_;  // InPlaceWrite::kept, until the steps have run.
    const Node* redirected_ = nullptr;
    MemoryHandle redirection_{};

    bool explaining_ = false;
    std::vector<std::string> explanation_;
};

}  // namespace keel::graph
