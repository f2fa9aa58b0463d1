#pragma once

#include "array/handle.hpp"
#include "dispatch/tape.hpp"

#include <keel/array.hpp>
#include <keel/operators.hpp>

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <utility>

namespace keel::gradients {

/// The sum of what has reached each traced node so far.
using Cotangents = std::unordered_map<graph::TraceId, Array>;

inline void accumulate(Array& total, Array term) {
    total = total.valid() ? total + term : std::move(term);
}

/// One record, on the way from its result's cotangent to those of its inputs. Rules are written in
/// ordinary functions, so an outer tape records them in turn.
class BackwardStep {
public:
    BackwardStep(std::string_view function, const graph::Tape& tape, const graph::Record& record,
                 Array cotangent, Cotangents& totals) noexcept
        : function_(function),
          tape_(tape),
          record_(record),
          cotangent_(std::move(cotangent)),
          totals_(totals) {}

    const graph::Record& record() const noexcept { return record_; }
    const Array& cotangent() const noexcept { return cotangent_; }
    const Shape& shape(std::size_t input) const noexcept { return record_.inputs[input].shape; }
    // These two are empty handles if the tape did not keep the value.
    Array input(std::size_t index) const noexcept { return to_array(record_.inputs[index].value); }
    Array result() const noexcept { return to_array(record_.result.value); }

    bool wants(std::size_t input) const noexcept { return tape_.follows(record_.inputs[input].id); }
    /// An empty handle until something reaches that input.
    Array& total(std::size_t input) const { return totals_[record_.inputs[input].id]; }

    /// Adds `term()` to the input's cotangent, if that is wanted.
    template <typename Term>
    void give(std::size_t input, const Term& term) const {
        if (wants(input)) accumulate(total(input), term());
    }

    /// Throws the error that `what` has no gradient.
    [[noreturn]] void refuse(std::string_view what) const;

private:
    std::string_view function_;
    const graph::Tape& tape_;
    const graph::Record& record_;
    Array cotangent_;
    Cotangents& totals_;
};

// The rules, one for each origin.

// elementwise_rules.cpp
void pull_back(const BackwardStep& step, const graph::Elementwise& origin);
// layout_rules.cpp
void pull_back(const BackwardStep& step, const graph::View& origin);
void pull_back(const BackwardStep& step, const graph::Update& origin);
void pull_back(const BackwardStep& step, const graph::Join& origin);
void pull_back(const BackwardStep& step, const graph::Move& origin);
// indexed_rules.cpp
void pull_back(const BackwardStep& step, const graph::Gather& origin);
void pull_back(const BackwardStep& step, const graph::Scatter& origin);
// combining_rules.cpp
void pull_back(const BackwardStep& step, const graph::Reduce& origin);
void pull_back(const BackwardStep& step, const graph::Scan& origin);
void pull_back(const BackwardStep& step, const graph::Matmul& origin);
// backward_step.cpp
void pull_back(const BackwardStep& step, const graph::Custom& origin);

/// By the rule for the record's origin.
void pull_back(const BackwardStep& step);

}  // namespace keel::gradients
