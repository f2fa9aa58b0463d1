#include "dispatch/pinned_memory.hpp"

#include "base/try.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/evaluator.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

/// Finds, among all of an engine's pending nodes, the ones to evaluate.
class Census {
public:
    explicit Census(Engine& engine) : pending_(Node::all_pending(engine)) {
        std::vector<Node*> roots;
        roots.reserve(pending_.size());
        for (const NodeRef& node : pending_) roots.push_back(node.get());
        order_ = engine.evaluator().planner().collect(roots);
        count_uses();
        find_pinned();
    }

    std::size_t size() const noexcept { return pending_.size(); }

    // Evaluating cannot do much better than to trade inputs for one result of about their size.
    bool exceeds(std::int64_t allowance) const noexcept {
        return pinned_bytes_ > std::max(allowance, 2 * largest_pinned_);
    }

    /// The results that nothing else waits for and that pin a buffer, oldest first: the smallest
    /// of them, up to the size of what is pinned.
    std::vector<NodeRef> choose() {
        std::set<std::pair<std::size_t, std::size_t>> by_size;
        for (std::size_t age = 0; age < pending_.size(); ++age) {
            const Node& node = *pending_[age];
            const Entry& entry = entries_[&node];
            if (entry.uses == 0 && entry.pins && !entry.stands_for_source) {
                by_size.emplace(node.bytes(), age);
            }
        }
        std::set<std::size_t> ages;
        std::int64_t room = pinned_bytes_;
        for (const auto& [bytes, age] : by_size) {
            room -= static_cast<std::int64_t>(bytes);
            if (room < 0) break;
            ages.insert(age);
        }
        std::vector<NodeRef> chosen;
        chosen.reserve(ages.size());
        for (const std::size_t age : ages) chosen.push_back(pending_[age]);
        return chosen;
    }

    /// The pending nodes that these need, oldest first, and some twice. Only size() may be called
    /// afterwards.
    std::vector<Node*> by_age(std::span<Node* const> roots, Planner& planner) const {
        std::vector<Node*> nodes;
        if (roots.empty()) return nodes;
        const Stamp reached = planner.collect(roots).front()->marks().plan.stamp;
        const auto is_needed = [&](const NodeRef& node) {
            return node->marks().plan.stamp == reached;
        };
        // A view counts as old as its source, since a view of a view is made anew from that.
        for (const NodeRef& node : pending_) {
            if (is_needed(node) && node->is<View>() && node->input(0).is<Data>()) {
                nodes.push_back(node.get());
            }
        }
        for (const NodeRef& node : pending_) {
            if (!is_needed(node)) continue;
            nodes.push_back(node.get());
            for (const NodeRef& view : node->views()) {
                if (view->is<View>() && is_needed(view)) nodes.push_back(view.get());
            }
        }
        return nodes;
    }

private:
    struct Entry {
        int uses = 0;  // By pending nodes.
        bool stands_for_source = false;
        bool pins = false;  // It is, or depends on, a pinned buffer.
    };

    // A handle to a view of much of an array is as good as a handle to the array.
    void count_uses() {
        for (std::size_t i = order_.size(); i-- > 0;) {
            const Node& node = *order_[i];
            Entry& entry = entries_[&node];
            const bool has_handle = node.references() - 1 > entry.uses;  // One is in pending_.
            entry.stands_for_source = node.is<View>() && has_handle && !is_small_view(node);
            if (entry.stands_for_source) continue;
            for (const NodeRef& input : node.inputs()) ++entries_[input.get()].uses;
        }
    }

    void find_pinned() {
        for (const Node* node : order_) {
            Entry& entry = entries_[node];
            for (const NodeRef& input : node->inputs()) entry.pins |= entries_[input.get()].pins;
            if (!node->is<Data>() || node->references() != entry.uses) continue;
            entry.pins = true;
            pinned_bytes_ += static_cast<std::int64_t>(node->bytes());
            largest_pinned_ = std::max(largest_pinned_, static_cast<std::int64_t>(node->bytes()));
        }
    }

    std::vector<NodeRef> pending_;
    std::span<Node* const> order_;  // Each node after its inputs.
    std::unordered_map<const Node*, Entry> entries_;
    std::int64_t pinned_bytes_ = 0;
    std::int64_t largest_pinned_ = 0;
};

// Returns false if memory has grown on the way, since that work may pin more of its own.
bool try_to_release(Engine& engine) {
    std::vector<NodeRef> chosen;
    std::vector<Node*> roots;
    // One result after another would keep all that they share until the last. In the order in which
    // the program asked for them, they need no more memory than an eager library would.
    std::vector<Node*> order;
    std::size_t pending_nodes = 0;
    {
        // The census holds every pending node, so it must be gone before buffers can be reused.
        Census census(engine);
        pending_nodes = census.size();
        if (census.exceeds(engine.growth().allowance())) chosen = census.choose();
        roots.reserve(chosen.size());
        for (const NodeRef& node : chosen) roots.push_back(node.get());
        order = census.by_age(roots, engine.evaluator().planner());
    }

    GrowthGauge& growth = engine.growth();
    growth.restart(pending_nodes);
    // The caller did not ask for these results. Whoever reads one that fails here gets the error.
    const Result<bool> is_done = catching([&]() -> Result<bool> {
        return engine.evaluator().evaluate(
            roots, [&] { return growth.has_grown(); }, Need::Dense, order);
    });
    growth.restart(pending_nodes);
    return !is_done.ok() || *is_done;
}

}  // namespace

void release_pinned_memory(Engine& engine) {
    while (!try_to_release(engine)) {
    }
}

}  // namespace keel::graph
