#pragma once

#include "dispatch/node.hpp"

#include <keel/status.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

// Some mistakes show only in the data, such as an index that is out of range. Waiting for the
// device at the call would cost too much, so a check travels with the result, and with all that is
// computed from it, and is made when one of them is read.

namespace keel::graph {

/// All but is_open() and has_failed() need the engine's lock.
class DeferredCheck {
public:
    enum class Report : std::uint8_t {
        AtEveryRead,  ///< After a failure the elements mean nothing.
        Once,         ///< They are well defined, and worth keeping.
    };
    using Judge = std::function<Status(std::uint64_t evidence)>;

    /// `evidence` is an Elementwise node with one uint64.
    DeferredCheck(NodeRef evidence, Judge judge, Report report) noexcept
        : evidence_(std::move(evidence)), judge_(std::move(judge)), report_(report) {}

    /// Whether it may yet fail a read.
    bool is_open() const noexcept { return state_ != State::Closed; }
    bool has_failed() const noexcept { return state_ == State::Failed; }
    Report report() const noexcept { return report_; }

    /// Null once it has been judged.
    Node* evidence() const noexcept { return evidence_.get(); }
    /// Waits for the evidence, which must have been evaluated, and judges it.
    void settle();
    /// What a read should throw, if anything.
    Status take_verdict();

private:
    enum class State : std::uint8_t { Waiting, Failed, Closed };

    NodeRef evidence_;
    Judge judge_;
    Report report_;
    std::atomic<State> state_ = State::Waiting;
    Status verdict_;
};

/// The open checks of these nodes. Of those that have failed, one of each Report is enough.
std::shared_ptr<const Checks> inherited_checks(std::span<const NodeRef> inputs);

/// Appends the evidence that the node's checks still wait for.
void collect_evidence(const Node& node, std::vector<Node*>& evidence);

/// Judges all of the node's checks, so that what is computed from it need not carry them on.
void settle_checks(const Node& node);

/// Also throws if one has failed.
void enforce_checks(const Node& node);

}  // namespace keel::graph
