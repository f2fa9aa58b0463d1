#include "dispatch/deferred_check.hpp"

#include "base/failure.hpp"
#include "dispatch/budget.hpp"
#include "dispatch/engine.hpp"

#include <algorithm>

namespace keel::graph {

void DeferredCheck::settle() {
    if (evidence() == nullptr) return;
    std::uint64_t value = 0;
    throw_if_failed(
        evidence_->engine()->executor().download(&value, {evidence_->memory(), 0, sizeof(value)}));
    verdict_ = judge_(value);
    evidence_ = {};
    state_ = verdict_.ok() ? State::Closed : State::Failed;
}

Status DeferredCheck::take_verdict() {
    if (!has_failed()) return {};
    if (report_ == Report::Once) state_ = State::Closed;
    return verdict_;
}

std::shared_ptr<const Checks> inherited_checks(std::span<const NodeRef> inputs) {
    Checks open;
    for (const NodeRef& input : inputs) {
        if (!input->checks()) continue;
        for (const std::shared_ptr<DeferredCheck>& check : *input->checks()) {
            const auto stands_for_it = [&](const std::shared_ptr<DeferredCheck>& other) {
                return other == check || (check->has_failed() && other->has_failed() &&
                                          other->report() == check->report());
            };
            if (check->is_open() && std::ranges::none_of(open, stands_for_it))
                open.push_back(check);
        }
    }
    if (open.empty()) return nullptr;
    for (const NodeRef& input : inputs) {
        if (input->checks() && *input->checks() == open) return input->checks();
    }
    return std::make_shared<const Checks>(std::move(open));
}

void collect_evidence(const Node& node, std::vector<Node*>& evidence) {
    if (!node.checks()) return;
    for (const std::shared_ptr<DeferredCheck>& check : *node.checks()) {
        if (check->evidence() != nullptr) evidence.push_back(check->evidence());
    }
}

void settle_checks(const Node& node) {
    std::vector<Node*> evidence;
    collect_evidence(node, evidence);
    if (evidence.empty()) return;
    evaluate_within_budget(evidence);
    for (const std::shared_ptr<DeferredCheck>& check : *node.checks()) check->settle();
}

void enforce_checks(const Node& node) {
    if (!node.checks()) return;
    settle_checks(node);
    Status first;
    for (const std::shared_ptr<DeferredCheck>& check : *node.checks()) {
        const Status verdict = check->take_verdict();
        if (first.ok()) first = verdict;
    }
    throw_if_failed(first);
}

}  // namespace keel::graph
