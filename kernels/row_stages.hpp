#pragma once

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

// A Rows kernel passes over a row several times, since a point's value may need a combination of
// the whole row. This says what each pass does, for the CPU and for generated code alike.

namespace keel::kernels {

/// Values of the kernel's body, in the order of that program, and numbers of its outputs.
struct RowStage {
    /// First, what is the same all along a row is computed once. It stays for all later stages.
    std::vector<ValueId> per_row;
    std::vector<std::size_t> row_outputs;

    /// Then each point takes back what earlier stages have kept, and computes its own values.
    std::vector<ValueId> recalled;
    std::vector<ValueId> per_point;
    std::vector<ValueId> kept;
    std::vector<std::size_t> point_outputs;

    /// Last come these instructions that combine the row, whose operands are now known.
    std::vector<ValueId> combinations;

    bool visits_points() const noexcept { return !point_outputs.empty() || !combinations.empty(); }
};

/// What to do about a costly value of a point that a later stage needs again, as softmax needs
/// `exp(x - max)`. A cheap one is always computed again.
enum class Reuse : std::uint8_t { Keep, Recompute };

/// The kernel must be simplified. Everything happens in the earliest stage that it can.
std::vector<RowStage> split_into_stages(const Kernel& kernel, Reuse reuse);

}  // namespace keel::kernels
