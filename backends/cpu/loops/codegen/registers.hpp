#pragma once

#include "backends/cpu/loops/codegen/vector_code.hpp"

#include <optional>
#include <vector>

namespace keel::cpu::codegen {

/// Where the values of a VectorCode live.
struct Registers {
    static constexpr int none = -1;

    /// How many vectors take each step side by side, to hide how long a step takes.
    int unroll = 1;
    /// For each step, the first of its `unroll` registers. An invariant has only one, or else
    /// `none`, and is then fetched into a scratch register for each step that uses it.
    std::vector<int> of{};
    int first_scratch = 0;  ///< A StoreSums step has three.
};

/// Nothing, if even one vector at a time needs more than `available` registers.
std::optional<Registers> assign_registers(const VectorCode& code, int available);

}  // namespace keel::cpu::codegen
