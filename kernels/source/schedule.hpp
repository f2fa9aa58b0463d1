#pragma once

#include "kernels/source/signature.hpp"
#include "kernels/source/target.hpp"
#include "kernels/source/variant.hpp"

#include <keel/kernel.hpp>

#include <cstdint>
#include <vector>

// Chooses a strategy for a launch, from its sizes and strides.

namespace keel::kernels::source {

/// How one pass runs.
struct Schedule {
    Variant variant{};  ///< Complete but for `loops` and `reads_table`.
    Sizes sizes{};
    /// What an item's, a tile's or a row's number is split over, followed by the reduced extents.
    Dims extents{};
    std::vector<Binding> bindings{};  ///< By operand, with strides in the order of `extents`.
    bool counts_tiles = false;        ///< Whether Sizes::count is of groups rather than threads.
};

/// The only pass, or the first that runs the body.
Schedule first_pass(const Kernel& kernel, const Arguments& arguments, const Target& target);

/// The pass over the partial results of one of a Reduce or a Scan that has more than one block.
Schedule next_pass(const Kernel& kernel, Schedule schedule, const Target& target);

}  // namespace keel::kernels::source
