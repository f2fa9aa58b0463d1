#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "dispatch/graph.hpp"
#include "nn/float_call.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/gradients.hpp>
#include <keel/manipulation.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

namespace keel::nn {
namespace {

// The greatest becomes 0, which changes no probability and no gradient.
Array shifted(const FloatCall& call, const Array& x, const Axes& axes) {
    resolve_axes(call.function(), axes, x.shape());
    Array logits = call.working(x);
    if (x.size() == 0) return logits;
    return logits - stop_gradient(max(logits, axes, {.keepdims = true}));
}

Array log_probabilities(const FloatCall& call, const Array& x, const Axes& axes) {
    const Array logits = shifted(call, x, axes);
    return logits - log(sum(exp(logits), axes, {.keepdims = true}));
}

// The same array, whose readers throw if any of `strays` is true.
Array with_labels_checked(const Array& x, const Array& strays, std::int64_t classes) {
    const auto judge = [classes](std::uint64_t count) {
        if (count == 0) return Status();
        return failure(
            StatusCode::OutOfRange,
            "cross_entropy: a label must be from 0 to {}, or ignore_index, and {} are not",
            classes - 1, count);
    };
    const Array count = sum(strays, {}, {.dtype = uint32});
    return to_array(graph::checked(NodeRef(node_of("cross_entropy", x)),
                                   NodeRef(node_of("cross_entropy", astype(count, uint64))), judge,
                                   graph::DeferredCheck::Report::AtEveryRead));
}

void check_targets(const Array& logits, const Array& targets, std::size_t axis,
                   const CrossEntropyOptions& options) {
    const bool are_labels = is_integer(targets.dtype());
    const Shape shape =
        are_labels ? reduced_shape(logits.shape(), AxisSet().set(axis), false) : logits.shape();
    if (targets.shape() != shape) {
        fail(StatusCode::InvalidArgument,
             "cross_entropy: for logits of shape {} with classes along axis {}, {} must have shape "
             "{}, not {}",
             logits.shape(), axis, are_labels ? "labels" : "probabilities", shape, targets.shape());
    }
    if (!(options.label_smoothing >= 0 && options.label_smoothing <= 1)) {
        fail(StatusCode::InvalidArgument,
             "cross_entropy: label_smoothing is {}, and must be from 0 to 1",
             options.label_smoothing);
    }
    if (options.ignore_index && !are_labels) {
        fail(StatusCode::InvalidArgument,
             "cross_entropy: ignore_index is for integer labels, and the targets are {}",
             targets.dtype());
    }
}

}  // namespace

Array softmax(const Array& x, const Axes& axes) {
    const FloatCall call("softmax", x);
    const Array powers = exp(shifted(call, x, axes));
    return call.rounded(powers / sum(powers, axes, {.keepdims = true}));
}

Array log_softmax(const Array& x, const Axes& axes) {
    const FloatCall call("log_softmax", x);
    return call.rounded(log_probabilities(call, x, axes));
}

Array cross_entropy(const Array& logits, const Array& targets, Axis axis,
                    const CrossEntropyOptions& options) {
    const bool are_labels = is_integer(node_of("cross_entropy", targets).dtype());
    const FloatCall call("cross_entropy", logits, {are_labels ? logits : targets});
    const std::size_t along = resolve_axis(call.function(), axis.value(), logits.shape());
    const std::int64_t classes = logits.shape()[along];
    check_targets(logits, targets, along, options);

    const Array logs = log_probabilities(call, logits, along);
    Array given = beside(call.function(), targets, logits);
    Array losses;
    if (are_labels) {
        Array strays = (given < 0) | (given >= classes);
        if (options.ignore_index) strays = strays & (given != *options.ignore_index);
        // The gradient reads the labels and not the loss, so it is they that carry the check.
        given = with_labels_checked(given, strays, classes);
        // Unlike an indexed read, this joins the kernel of its row, and so does its gradient.
        const Array numbers = coordinates(logs, classes, along, logits.shape().size());
        losses = -sum(where(numbers == expand_dims(given, along), logs, 0), along);
        if (classes == 0) losses = with_labels_checked(losses, strays, classes);  // None was read.
    } else {
        losses = -sum(call.working(given) * where((given == 0) & isinf(logs), 0, logs), along);
    }
    if (const double share = options.label_smoothing; share > 0) {
        losses = (1 - share) * losses - share * mean(logs, along);
    }

    const Array counts =
        options.ignore_index ? given != *options.ignore_index : ones_like(losses, bool_);
    if (options.ignore_index) losses = where(counts, losses, 0);
    if (options.reduction != LossReduction::None) losses = sum(losses);
    if (options.reduction == LossReduction::Mean) {
        losses = options.ignore_index ? losses / sum(counts, {}, {.dtype = losses.dtype()})
                                      : losses / counts.size();
    }
    return call.rounded(losses);
}

}  // namespace keel::nn
