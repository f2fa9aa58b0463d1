#include "dispatch/budget.hpp"

#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/evaluator.hpp"
#include "dispatch/pinned_memory.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

namespace keel::graph {
namespace {

// A node's weight counts shared inputs once for each path to them, so it only says when to count
// properly. The gap between the two limits keeps that counting rare.
constexpr std::int64_t nodes_before_counting = 512;
constexpr std::int64_t max_pending_nodes = 256;
// A write is never fused with the next, so waiting for many more would only fill the cache.
constexpr int writes_at_a_time = 16;
// With more, a solver whose solution nothing reads until the end would push its own working set out
// of the cache.
constexpr std::uint64_t most_pinned_bytes = 4 << 20;
// Settling checks waits for the device, so it is done for many at once.
constexpr std::size_t max_carried_checks = 32;

// Also corrects the node's weight.
bool has_too_many_nodes(Node& root) {
    const std::array roots{&root};
    std::int64_t weight = 0;
    for (const Node* node : root.engine()->evaluator().planner().collect(roots))
        weight += node->own_weight();
    root.set_weight(weight);
    return root.weight() > max_pending_nodes;
}

void limit_pending_nodes(Node& node) {
    if (!has_too_many_nodes(node)) return;
    Engine& engine = *node.engine();
    const std::array roots{&node};
    if (engine.evaluator().run_sections(roots) && !has_too_many_nodes(node)) return;
    // What lies below may be enough. The node itself may be a huge broadcast that is about to be
    // reduced, or a slice write whose base the caller has not yet let go of.
    const auto has_grown = [&] { return engine.growth().has_grown(); };
    while (!engine.evaluator().evaluate_below(node, has_grown)) release_pinned_memory(engine);
    if (has_too_many_nodes(node)) evaluate_within_budget(roots);
}

bool carries_many_checks(const Node& node) noexcept {
    return node.checks() && node.checks()->size() > max_carried_checks;
}

bool ends_writes(const Node& node) noexcept {
    return node.is<Update>() && node.writes_in_a_row() % writes_at_a_time == 0;
}

[[gnu::noinline]] void relieve(Node& node) {
    Engine& engine = *node.engine();
    const std::lock_guard lock(engine.mutex());
    // Not this one, since the caller still holds its base.
    if (ends_writes(node)) engine.evaluator().run_writes(node.input(0));
    if (carries_many_checks(node)) settle_checks(node);
    if (engine.growth().has_grown()) release_pinned_memory(engine);
    if (node.weight() > nodes_before_counting) limit_pending_nodes(node);
}

}  // namespace

GrowthGauge::GrowthGauge(const Allocator& allocator) noexcept
    : allocator_(allocator),
      allowance_(static_cast<std::int64_t>(
          std::min(most_pinned_bytes, allocator.limit().value_or(UINT64_MAX) / 8))) {
    restart(0);
}

bool GrowthGauge::has_grown() noexcept {
    // Threads may race here, which only moves the next look a little.
    const std::int64_t in_use = allocator_.bytes_in_use();
    const std::int64_t growth = in_use - lowest_.load(std::memory_order_relaxed);
    if (growth < 0) lowest_.store(in_use, std::memory_order_relaxed);
    return growth > step_.load(std::memory_order_relaxed);
}

void GrowthGauge::restart(std::size_t pending_nodes) noexcept {
    // Looking at a node takes about as long as computing this many bytes.
    constexpr std::int64_t bytes_per_node = 2048;
    step_ = std::max(allowance_ / 8, static_cast<std::int64_t>(pending_nodes) * bytes_per_node);
    lowest_ = allocator_.bytes_in_use();
}

void enforce_budget(Node& node) {
    if (node.engine()->growth().has_grown() || carries_many_checks(node) || ends_writes(node) ||
        node.weight() > nodes_before_counting) [[unlikely]] {
        relieve(node);
    }
}

void evaluate_within_budget(std::span<Node* const> roots) {
    // Evidence goes along, to share work, and first, to let go of what it reads.
    std::vector<Node*> with_evidence;
    for (const Node* root : roots) {
        if (root->checks()) collect_evidence(*root, with_evidence);
    }
    if (!with_evidence.empty()) {
        with_evidence.insert(with_evidence.end(), roots.begin(), roots.end());
        roots = with_evidence;
    }
    Engine& engine = *roots.front()->engine();
    const auto has_grown = [&] { return engine.growth().has_grown(); };
    while (!engine.evaluator().evaluate(roots, has_grown)) release_pinned_memory(engine);
}

}  // namespace keel::graph
