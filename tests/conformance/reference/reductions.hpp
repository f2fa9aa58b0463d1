#pragma once

#include "conformance/reference/table.hpp"

#include <keel/array.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace keel::reference {

/// A reduction of Keel's, beside what it should compute.
struct Reduction {
    enum class Family : std::uint8_t { Total, Statistic, Extreme, Place, Truth };

    std::string_view name;
    Family family;
    Array (*tested)(const Array& x, const Axes& axes, bool keepdims);
    /// From the elements of one output, in row-major order. Float sums and products follow the
    /// balanced tree; var and std are computed in extended precision.
    Number (*fold)(std::span<const Number> elements, DType result);

    DType result_dtype(DType input) const;
    bool needs_elements() const { return family == Family::Extreme || family == Family::Place; }
};

std::span<const Reduction> reductions();
const Reduction& reduction(std::string_view name);

/// `axes` names every reduced axis, in any order. Complex numbers have no extremes, and their
/// products are computed in extended precision.
Table reduce(const Reduction& reduction, const Table& x, const Dims& axes, bool keepdims = false);

/// Of vectors, matrices or stacks. With floats, it is exact only where no partial sum is rounded.
Table matmul(const Table& a, const Table& b);

}  // namespace keel::reference
