#pragma once

#include "dispatch/node.hpp"

#include <keel/kernel.hpp>
#include <keel/status.hpp>

#include <vector>

namespace keel::graph {

struct FactorOutput {
    DType dtype;
    Shape shape;
};

/// Evaluates the inputs, which are of one engine and not empty, and launches a Factor kernel on
/// them at once: its failure, such as a singular matrix, belongs to the call. Gives Data nodes.
Result<std::vector<NodeRef>> factor(kernels::Routine routine, const Dims& extents,
                                    std::vector<NodeRef> inputs,
                                    const std::vector<FactorOutput>& outputs);

}  // namespace keel::graph
