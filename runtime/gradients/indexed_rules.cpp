#include "gradients/backward_step.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>

namespace keel::gradients {
namespace {

using kernels::Combiner;

// Where several values went to one position, only the last counts.
void pull_back_writes(const BackwardStep& step, Combiner combiner) {
    const Array& g = step.cotangent();
    const Array positions = step.input(2);
    step.give(0,
              [&] { return scatter(combiner, g, positions, zeros({}, g.dtype(), g.session())); });
    step.give(1, [&] {
        if (combiner == Combiner::Only) return gather(g, positions);
        const Array numbers = reshape(coordinates(g, positions.size()), positions.shape());
        const Array winners =
            scatter(combiner, zeros(g.shape(), int64, g.session()), positions, numbers);
        return where(gather(winners, positions) == numbers, gather(g, positions), 0);
    });
}

// All that tie for the extreme at a position share its cotangent.
void pull_back_extremes(const BackwardStep& step) {
    const Array& g = step.cotangent();
    const Array positions = step.input(2);
    const Array base_wins = step.input(0) == step.result();
    const Array value_wins = step.input(1) == gather(step.result(), positions);
    const Array share = g / scatter(Combiner::Sum, astype(base_wins, g.dtype()), positions,
                                    astype(value_wins, g.dtype()));
    step.give(0, [&] { return where(base_wins, share, 0); });
    step.give(1, [&] { return where(value_wins, gather(share, positions), 0); });
}

}  // namespace

void pull_back(const BackwardStep& step, const graph::Gather& /*origin*/) {
    const Array& g = step.cotangent();
    Array& total = step.total(0);
    if (!total.valid()) total = zeros(step.shape(0), g.dtype(), g.session());
    total = scatter(Combiner::Sum, total, step.input(1), g);
}

void pull_back(const BackwardStep& step, const graph::Scatter& origin) {
    if (origin.combiner == Combiner::Sum) {
        step.give(0, [&] { return step.cotangent(); });
        step.give(1, [&] { return gather(step.cotangent(), step.input(2)); });
    } else if (origin.combiner == Combiner::Min || origin.combiner == Combiner::Max) {
        pull_back_extremes(step);
    } else {
        pull_back_writes(step, origin.combiner);
    }
}

}  // namespace keel::gradients
