#include "dispatch/planner.hpp"

#include "dispatch/margins.hpp"

#include <algorithm>

namespace keel::graph {
namespace {

constexpr int load_cost = kernels::traits(kernels::Opcode::Load).cost;
constexpr int gather_cost = kernels::traits(kernels::Opcode::Gather).cost;
constexpr int very_costly = 1 << 20;

// One load and one cheap operation, as in `x - mean`, are better repeated than stored.
bool is_costly(const Node& node) noexcept {
    const Marks::Plan& plan = node.marks().plan;
    return plan.operations + (load_cost * plan.loads) > load_cost + 1;
}

bool is_broadcast(const Node& view) {
    const Dims& strides = view.as<View>().layout.strides;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        if (strides[axis] == 0 && view.shape()[axis] > 1) return true;
    }
    return view.size() > view.input(0).size();
}

// Only such a view is worth computing in place of its source.
bool is_part(const Node& view) {
    return view.size() < view.input(0).size() && !is_broadcast(view);
}

bool is_fusable(const Node& node) noexcept {
    return node.is<Elementwise>() || node.is<View>() || node.is<Constant>() || node.is<Iota>() ||
           node.is<Reduce>() || node.is<Gather>();
}

void estimate_cost(Node& node) {
    Marks::Plan& plan = node.marks().plan;
    if (node.is<Data>() || !is_fusable(node)) {
        plan.loads = 1;
    } else if (node.is<Reduce>()) {
        plan.operations = very_costly;
        plan.ends_reduction = true;
    } else if (node.is<View>()) {
        // A broadcast reads from the cache, and its source is stored if that is costly.
        const Node& source = node.input(0);
        const bool broadcast = is_broadcast(node);
        plan.operations = broadcast && is_costly(source) ? 0 : source.marks().plan.operations;
        plan.loads = broadcast ? 0 : source.marks().plan.loads;
    } else if (node.is<Gather>()) {
        const Marks::Plan& positions = node.input(1).marks().plan;
        plan.operations = std::min(very_costly, positions.operations + gather_cost);
        plan.loads = positions.loads;
    } else if (node.is<Elementwise>()) {
        plan.operations = traits(node.as<Elementwise>().opcode).cost;
        for (std::size_t i = 0; i < node.inputs().size(); ++i) {
            if (repeats_input(node, i)) continue;
            const Marks::Plan& input = node.input(i).marks().plan;
            plan.operations = std::min(very_costly, plan.operations + input.operations);
            plan.loads = std::min(very_costly, plan.loads + input.loads);
            plan.ends_reduction |= input.ends_reduction;
        }
    }
}

void require(Node& node, Need need) noexcept {
    Need& current = node.marks().plan.need;
    current = std::max(current, node.is<View>() ? need : Need::Dense);
}

void use(const Node& user, Node& input, Marks::Plan::Site site, bool repeated) noexcept {
    Marks::Plan& plan = input.marks().plan;
    plan.repeated |= repeated || (plan.site.kernel >= 0 && plan.site != site);
    plan.has_new_user |= !was_computed(user);
    plan.site = site;
}

// A small part of a large result is stored at once, so that the result can go. Otherwise a list of
// such parts would keep every result until the one kernel that uses them all.
void store_if_small_part(Node& node) {
    constexpr std::size_t least_held = std::size_t{64} << 10;
    Marks::Plan& plan = node.marks().plan;
    if (node.is<Data>()) return;
    for (const NodeRef& input : node.inputs()) {
        plan.held_bytes = std::max(plan.held_bytes, input->marks().plan.held_bytes);
    }
    if (plan.need == Need::Nothing && (node.is<View>() || node.is<Gather>()) &&
        plan.held_bytes >= std::max(least_held, 4 * node.bytes())) {
        plan.need = Need::Dense;
    }
    // A write hands its buffer on to the next, so those do not pile up.
    if (plan.need == Need::Dense)
        plan.held_bytes = node.is<Update>() || node.is<Scatter>() ? 0 : node.bytes();
}

// Nothing waits for such a root, so it can run last, in one kernel with others of its shape.
bool can_be_grouped(const Node& node) noexcept {
    const Marks::Plan& plan = node.marks().plan;
    return plan.uses == 0 && node.is<Elementwise>() && !plan.ends_reduction;
}

}  // namespace

std::span<Node* const> Planner::collect(std::span<Node* const> roots) {
    ++stamp_;
    order_.clear();
    stack_.clear();
    const auto reach = [&](Node& node) {
        if (node.marks().plan.stamp == stamp_) return;
        node.marks().plan = {.stamp = stamp_};
        stack_.emplace_back(&node, 0);
    };
    for (Node* root : roots) {
        reach(*root);
        while (!stack_.empty()) {
            auto& [node, next] = stack_.back();
            if (next < node->inputs().size()) {
                Node& input = node->input(next++);
                reach(input);
                ++input.marks().plan.uses;
            } else {
                order_.push_back(node);
                stack_.pop_back();
            }
        }
    }
    return order_;
}

std::span<const Step> Planner::plan(std::span<Node* const> roots, Need need,
                                    std::span<Node* const> preferred) {
    collect(preferred.empty() ? roots : preferred);
    may_reduce_.clear();
    for (Node* node : order_) estimate_cost(*node);
    for (Node* root : roots) require(*root, need);
    group_roots(roots);
    // Users come first, so a node has heard from all of them before it is decided.
    for (std::size_t i = order_.size(); i-- > 0;) decide(*order_[i]);

    steps_.clear();
    for (Node* node : order_) {
        store_if_small_part(*node);
        if (node->marks().plan.need == Need::Nothing || node->is<Data>()) continue;
        if (!can_be_grouped(*node)) steps_.emplace_back(*node);
    }
    steps_.insert(steps_.end(), groups_.begin(), groups_.end());
    if (steps_.size() > 1) rows_.merge(steps_, order_, roots);
    return steps_;
}

void Planner::group_roots(std::span<Node* const> roots) {
    groups_.clear();
    for (Node* root : roots) {
        Site& site = root->marks().plan.site;
        if (!can_be_grouped(*root) || site.kernel >= 0) continue;
        if (!groups_.empty() && groups_.back().nodes().size() < Step::max_outputs &&
            groups_.back().first().shape() == root->shape()) {
            groups_.back().add(*root);
            site = groups_.back().first().marks().plan.site;
        } else {
            groups_.emplace_back(*root);
            site = new_site(false);
        }
    }
}

Planner::Site Planner::new_site(bool may_reduce) {
    may_reduce_.push_back(may_reduce);
    return {.kernel = static_cast<int>(may_reduce_.size()) - 1};
}

bool Planner::take_reduction(Site site) {
    if (site.view != nullptr || !may_reduce_[site.kernel]) return false;
    may_reduce_[site.kernel] = false;
    return true;
}

void Planner::decide(Node& node) {
    if (node.is<Data>()) return;
    Marks::Plan& plan = node.marks().plan;
    const bool again = plan.repeated || (was_computed(node) && plan.has_new_user);
    if (!is_fusable(node) || (again && is_costly(node) && (!node.is<View>() || is_part(node)))) {
        require(node, Need::Resident);
    }
    // The builder would find this out too, but only after all that the reductions read is stored.
    if (node.is<Reduce>() && plan.need == Need::Nothing && !take_reduction(plan.site)) {
        require(node, Need::Dense);
    }

    const bool stored = plan.need != Need::Nothing;
    Site site = stored && !can_be_grouped(node) ? new_site(may_follow_reduction(node)) : plan.site;
    bool repeated = again && !stored;
    if (node.is<View>()) {
        if (plan.need == Need::Resident && !is_part(node)) require(node.input(0), Need::Dense);
        site.view = &node;
        repeated = repeated || is_broadcast(node);
    } else if (node.is<Matmul>()) {
        for (const NodeRef& operand : node.inputs()) require(*operand, Need::Resident);
    } else if (node.is<Update>() || node.is<Scatter>() || node.is<Gather>()) {
        // Of a constant that is mostly overwritten, as in padding, only the margins are filled.
        if (!node.input(0).is<Constant>() || !margins_of(node)) require(node.input(0), Need::Dense);
    }
    for (const NodeRef& input : node.inputs()) {
        use(node, *input, node.is<Concat>() ? new_site(false) : site, repeated);
    }
}

}  // namespace keel::graph
