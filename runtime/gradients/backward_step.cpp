#include "gradients/backward_step.hpp"

#include "base/failure.hpp"
#include "ops/custom_rule.hpp"

#include <variant>
#include <vector>

namespace keel::gradients {

void BackwardStep::refuse(std::string_view what) const {
    throw Error(Status(StatusCode::Unsupported,
                       fmt::format("{}: {} has no gradient rule", function_, what),
                       "If it is meant as a constant, pass its operands through stop_gradient()."));
}

void pull_back(const BackwardStep& step, const graph::Custom& origin) {
    if (!origin.rule->pullback) step.refuse(origin.rule->function);
    RuleInputs in{step.cotangent(), {}, step.result(), {}};
    for (std::size_t i = 0; i < step.record().inputs.size(); ++i) {
        in.operands.push_back(step.input(i));
        in.is_wanted.push_back(step.wants(i));
    }
    const std::vector<Array> terms = origin.rule->pullback(in);
    for (std::size_t i = 0; i < terms.size(); ++i) step.give(i, [&] { return terms[i]; });
}

void pull_back(const BackwardStep& step) {
    std::visit([&](const auto& origin) { pull_back(step, origin); }, step.record().origin);
}

}  // namespace keel::gradients
