#pragma once

#include "base/shape_rules.hpp"

#include <keel/array.hpp>
#include <keel/kernel.hpp>
#include <keel/reduction.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel {

/// A shape and the checked axes to reduce it over. All arrays that it is given have that shape.
class Reducer {
public:
    Reducer(std::string_view function, const Array& x, const Axes& axes);

    /// How many elements make each result.
    std::int64_t terms() const noexcept { return terms_; }
    Shape result_shape(bool keepdims) const { return reduced_shape(shape_, axes_, keepdims); }

    /// In the values' dtype, unless the combiner gives a place. With no terms, a sum is 0, a
    /// product 1, and all else an error.
    Array reduce(kernels::Combiner combiner, const Array& values, bool keepdims) const;
    /// As sum() or prod().
    Array accumulate(kernels::Combiner combiner, const Array& values,
                     const SumOptions& options) const;
    /// The values as a matrix, with a row for each result.
    Array as_rows(const Array& values) const;

private:
    Array complex_product(const Array& values) const;

    std::string_view function_;
    Shape shape_;
    AxisSet axes_;
    std::int64_t terms_ = 1;
};

/// `x`, converted to the dtype that a sum with this option accumulates in.
Array as_summed(std::string_view function, const Array& x, std::optional<DType> dtype);

}  // namespace keel
