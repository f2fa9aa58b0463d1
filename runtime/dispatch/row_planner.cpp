#include "dispatch/row_planner.hpp"

#include "dispatch/planner.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

namespace keel::graph {
namespace {

// All that a group reads is in memory at once, so groups must not grow with a user's loop.
constexpr std::size_t max_members = 16;
constexpr std::size_t for_good = std::numeric_limits<std::size_t>::max();

std::size_t step_of(const Node& stored) noexcept {
    return static_cast<std::size_t>(stored.marks().plan.site.kernel);
}

bool can_run_in(const RowSpace& space, const Node& node, const Node* reduction) {
    return (node.is<Elementwise>() || node.is<Reduce>() || node.is<Gather>()) &&
           space.fit(node).parts > 0 &&
           (reduction == nullptr || space.combines_rows(*reduction) ||
            space.combines_parts(*reduction));
}

}  // namespace

void RowPlanner::merge(std::vector<Step>& steps, std::span<Node* const> graph,
                       std::span<Node* const> roots) {
    const auto has_space = [&](const Node* node) {
        return node->is<Reduce>() && preferred_space(*node).has_value();
    };
    if (std::ranges::none_of(graph, has_space)) return;

    for (const Node* node : graph) node->marks().plan.site = {};
    if (entries_.size() < steps.size()) entries_.resize(steps.size());
    for (std::size_t number = 0; number < steps.size(); ++number) {
        trace(number, steps[number]);
        while (grow(number)) {
        }
    }
    order_groups(steps.size());
    rewrite(steps, roots);
}

RowPlanner::Path RowPlanner::path_to_input(const Node& node, std::size_t index) {
    if (node.is<Gather>()) return index == 0 ? Path::Elsewhere : Path::InPlace;
    if (node.is<Elementwise>() || node.is<Reduce>()) return Path::InPlace;
    if (!node.is<View>()) return Path::Elsewhere;

    // The view must have the axes of its source, and any others must not move.
    const Shape source = squeezed(node.input(0).shape());
    std::int64_t stride = node.input(0).size();
    std::size_t matched = 0;
    bool is_repeated = false;
    for (std::size_t axis = 0; axis < node.shape().size(); ++axis) {
        const std::int64_t extent = node.shape()[axis];
        const std::int64_t step = node.as<View>().layout.strides[axis];
        if (extent == 1) continue;
        if (matched == 0 && !source.empty() && step == 0 && extent <= RowSpace::max_parts &&
            !std::exchange(is_repeated, true)) {
            continue;
        }
        if (matched < source.size()) {
            if (extent != source[matched]) return Path::Elsewhere;
            ++matched;
        }
        stride /= extent;
        if (step != stride) return Path::Elsewhere;
    }
    if (matched < source.size()) return Path::Elsewhere;
    if (is_repeated) return Path::Repeated;
    return stride == 0 ? Path::Spread : Path::InPlace;
}

std::optional<RowSpace> RowPlanner::preferred_space(const Node& node) const {
    if (device_.kernel_level() < 3) return std::nullopt;
    std::optional<RowSpace> space = RowSpace::of(node);
    if (space && !device_.prefers_rows(space->rows(), space->length())) space.reset();
    return space;
}

// Walks the nodes that the step fuses, for the steps that it reads, and makes it a group of one.
void RowPlanner::trace(std::size_t number, const Step& step) {
    Entry& entry = entries_[number];
    entry.node = &step.first();
    entry.reduction = nullptr;
    entry.reads.clear();
    visits_.clear();
    for (Node* node : step.nodes()) {
        node->marks().plan.site.kernel = static_cast<int>(number);
        visits_.push_back({node, Path::InPlace, nullptr});
    }
    while (!visits_.empty()) {
        const auto [node, path, cause] = visits_.back();
        visits_.pop_back();
        if (node->is<Reduce>()) entry.reduction = node;
        for (std::size_t i = 0; i < node->inputs().size(); ++i) {
            Node& input = node->input(i);
            if (input.is<Data>()) continue;
            const Path onward = std::max(path, path_to_input(*node, i));
            const Marks::Plan::Site site{static_cast<int>(number), onward == path ? cause : node};
            if (input.marks().plan.need != Need::Nothing) {
                entry.reads.push_back({step_of(input), onward});
            } else if (std::exchange(input.marks().plan.site, site) != site) {
                visits_.push_back({&input, onward, site.view});
            }
        }
    }
    entry.group = number;
    entry.reach = 0;
    entry.members.assign(1, number);
    entry.space = entry.reduction != nullptr ? preferred_space(*entry.reduction) : std::nullopt;
}

// Takes in one group that this one reads, if there is one that it can.
bool RowPlanner::grow(std::size_t group) {
    for (const std::size_t member : entries_[group].members) {
        for (const Read read : entries_[member].reads) {
            const std::size_t source = entries_[read.step].group;
            if (source == group || read.path == Path::Elsewhere) continue;
            const std::optional<RowSpace> space = common_space(group, read);
            if (!space || needs_finished(group, source, *space)) continue;
            join(group, source, *space);
            return true;
        }
    }
    return false;
}

// The space in which a group could run together with the one that it reads, if that would pay.
std::optional<RowSpace> RowPlanner::common_space(std::size_t group, Read read) const {
    const Entry& reader = entries_[group];
    const Entry& source = entries_[entries_[read.step].group];
    const auto length_of = [](const Entry& entry) {
        return entry.space ? entry.space->length() : 0;
    };
    // The shorter rows may be the parts of the other's values.
    std::optional<RowSpace> space =
        length_of(reader) >= length_of(source) ? reader.space : source.space;
    if (read.path == Path::Repeated && space && !space->takes_leading_parts()) {
        space = space->with_leading_parts();
        if (space && !device_.prefers_rows(space->rows(), space->length())) return std::nullopt;
    }
    if (!space || reader.members.size() + source.members.size() > max_members) return std::nullopt;

    // Reductions that only add up their results, as in a running total, share no work.
    if (reader.space == space && read.path == Path::InPlace &&
        space->fit(*entries_[read.step].node).per_row) {
        return std::nullopt;
    }
    for (const Entry* side : {&reader, &source}) {
        if (side->space == space && side->members.size() > 1) continue;
        for (const std::size_t member : side->members) {
            const Entry& entry = entries_[member];
            if (!can_run_in(*space, *entry.node, entry.reduction)) return std::nullopt;
        }
    }
    return space;
}

// Whether all of `source` must be done before `group` starts: because that reads other rows of it,
// or reads it by way of a third group.
bool RowPlanner::needs_finished(std::size_t group, std::size_t source, const RowSpace& space) {
    const Path worst = space.takes_leading_parts() ? Path::Repeated : Path::Spread;
    entries_[group].seen = ++stamp_;
    stack_.assign(1, group);
    while (!stack_.empty()) {
        const std::size_t reader = stack_.back();
        stack_.pop_back();
        for (const std::size_t member : entries_[reader].members) {
            for (const Read read : entries_[member].reads) {
                const std::size_t next = entries_[read.step].group;
                if (next == source) {
                    if (reader != group || read.path > worst) return true;
                } else if (std::exchange(entries_[next].seen, stamp_) != stamp_) {
                    stack_.push_back(next);
                }
            }
        }
    }
    return false;
}

void RowPlanner::join(std::size_t group, std::size_t source, const RowSpace& space) {
    std::vector<std::size_t>& members = entries_[group].members;
    for (const std::size_t member : entries_[source].members) {
        entries_[member].group = group;
        members.push_back(member);
    }
    std::ranges::sort(members);
    entries_[group].space = space;
}

// A group takes the place of its last step, unless a step before that reads it.
void RowPlanner::order_groups(std::size_t count) {
    ++stamp_;
    order_.clear();
    const auto is_placed = [&](std::size_t group) { return entries_[group].seen == stamp_; };
    for (std::size_t number = 0; number < count; ++number) {
        if (entries_[number].group != number) continue;
        stack_.assign(1, number);
        while (!stack_.empty()) {
            const std::size_t group = stack_.back();
            const std::size_t height = stack_.size();
            for (const std::size_t member : entries_[group].members | std::views::reverse) {
                for (const Read read : entries_[member].reads) {
                    const std::size_t source = entries_[read.step].group;
                    if (source != group && !is_placed(source)) stack_.push_back(source);
                }
            }
            if (stack_.size() > height) continue;
            stack_.pop_back();
            if (std::exchange(entries_[group].seen, stamp_) == stamp_) continue;
            for (const std::size_t member : entries_[group].members) {
                entries_[member].place = order_.size();
                order_.push_back(member);
            }
        }
    }
}

void RowPlanner::rewrite(std::vector<Step>& steps, std::span<Node* const> roots) {
    for (const std::size_t number : order_) {
        for (const Read read : entries_[number].reads) {
            entries_[read.step].reach = entries_[number].place - entries_[read.step].place;
        }
    }
    for (const Node* root : roots) {
        if (!root->is<Data>()) entries_[step_of(*root)].reach = for_good;
    }
    rewritten_.clear();
    for (const std::size_t number : order_) {
        const Entry& entry = entries_[number];
        const Entry& group = entries_[entry.group];
        Step& step = rewritten_.emplace_back(steps[number]);
        if (group.members.size() == 1 || !group.space) continue;
        step.set_merge(
            {&*group.space, entry.reduction, was_computed(*entry.node) ? for_good : entry.reach});
    }
    steps.swap(rewritten_);
}

std::vector<Node*> outputs_of_rows(std::span<const Step> steps, Liveness& liveness) {
    const RowSpace& space = *steps.front().merge().space;
    const auto visits_points = [&](const Step& step) {
        return step.merge().reduction != nullptr || !space.fit(step.first()).per_row;
    };
    const auto is_done = [](const Step& step) { return is_satisfied(step.first()); };
    if (std::ranges::count_if(steps, visits_points) < 2 || std::ranges::any_of(steps, is_done)) {
        return {};
    }

    std::vector<Node*> outputs;
    // What has one value for each row is small to keep and costly to repeat.
    const auto consider = [&](Node& node, bool is_needed) {
        if (liveness.dies(node) || !(is_needed || space.fit(node).per_row)) return;
        liveness.add_output(node);
        outputs.push_back(&node);
    };
    liveness.start();
    for (std::size_t later = 0; const Step& step : steps | std::views::reverse) {
        const Step::Merge& merge = step.merge();
        for (Node* node : step.nodes() | std::views::reverse) consider(*node, merge.reach > later);
        if (merge.reduction != nullptr && merge.reduction != &step.first()) {
            consider(*merge.reduction, false);
        }
        ++later;
    }
    std::ranges::reverse(outputs);
    return outputs;
}

}  // namespace keel::graph
