#pragma once

#include "dispatch/node.hpp"

#include <keel/kernel.hpp>
#include <keel/status.hpp>

#include <cstdint>

// Fourier transforms as one kernel, on the devices that have it. The input has the dtype that the
// routine takes, and its rows lie along the last axis.

namespace keel::graph {

/// Whether the input's own device runs this routine on it.
bool has_fourier_kernel(kernels::Routine routine, const Node& input);

/// Evaluates the input, which is not empty, launches an Fft kernel on it at once, for signals of
/// this length, and divides by `divisor`. Gives a Data node. That takes over the input's checks, so
/// nothing waits for them.
Result<NodeRef> fourier(kernels::Routine routine, std::int64_t length, double divisor, Node& input);

}  // namespace keel::graph
