#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/tape.hpp"
#include "gradients/backward_step.hpp"
#include "ops/custom_rule.hpp"
#include "ops/operands.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/gradients.hpp>

namespace keel {
namespace {

void check_floats(std::string_view function, std::string_view role,
                  const std::vector<Array>& arrays) {
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const DType dtype = node_of(function, arrays[i]).dtype();
        if (is_float(dtype)) continue;
        fail(StatusCode::InvalidType, "{}: {} {} is {}, and gradients need real floats", function,
             role, i, dtype);
    }
}

Array fitted_cotangent(std::string_view function, const Array& given, const Array& output) {
    if (node_of(function, given).shape() != output.shape()) {
        fail(StatusCode::InvalidArgument, "{}: a cotangent has shape {}, and its output {}",
             function, given.shape(), output.shape());
    }
    const Array cotangent = beside(function, given, output);
    return to_array(converted(function, NodeRef(node_of(function, cotangent)), output.dtype()));
}

}  // namespace

namespace detail {

TracedCall::TracedCall(const char* function, const std::vector<Array>& inputs)
    : function_(function), tape_(std::make_shared<graph::Tape>()) {
    check_floats(function, "input", inputs);
    for (const Array& input : inputs) {
        // A node of its own, so that other uses of the same array do not count.
        const NodeRef given(node_of(function, input));
        graph::Recorder for_outer_tapes({&given, 1}, graph::View{dense_layout(given->shape())});
        NodeRef node = for_outer_tapes.finish(graph::alias(given));
        tape_->watch(*node);
        inputs_.push_back(to_array(std::move(node)));
    }
}

bool TracedCall::is_active_on(const Array& x) {
    return graph::Tape::any_open_follows(node_of("a function", x).trace());
}

void TracedCall::finish(const std::vector<Array>& outputs) {
    tape_->close();
    check_floats(function_, "output", outputs);
    outputs_ = outputs;
}

std::vector<Array> TracedCall::pull_back(const std::vector<Array>& cotangents) const {
    if (cotangents.size() != outputs_.size()) {
        fail(StatusCode::InvalidArgument, "{}: there are {} cotangents for {} outputs", function_,
             cotangents.size(), outputs_.size());
    }
    gradients::Cotangents totals;
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        Array cotangent = fitted_cotangent(function_, cotangents[i], outputs_[i]);
        const graph::TraceId id = node_of(function_, outputs_[i]).trace();
        if (tape_->follows(id) && cotangent.size() > 0)
            gradients::accumulate(totals[id], std::move(cotangent));
    }

    const auto records = tape_->records();
    for (std::size_t i = records.size(); i-- > 0;) {
        auto total = totals.extract(records[i]->result.id);
        if (total.empty()) continue;
        gradients::pull_back({function_, *tape_, *records[i], std::move(total.mapped()), totals});
    }

    std::vector<Array> results;
    results.reserve(inputs_.size());
    for (const Array& input : inputs_) {
        const Array& total = totals[node_of(function_, input).trace()];
        results.push_back(total.valid() ? total : zeros_like(input));
    }
    return results;
}

std::vector<Array> TracedCall::gradients() const {
    const Array& value = outputs_.at(0);
    if (value.size() != 1) {
        fail(StatusCode::InvalidArgument,
             "{}: the function must give a single number, not shape {}. Reduce it, or use vjp()",
             function_, value.shape());
    }
    return pull_back({ones_like(value)});
}

}  // namespace detail

Array stop_gradient(const Array& x) {
    node_of("stop_gradient", x);
    return as_constant(x);
}

}  // namespace keel
