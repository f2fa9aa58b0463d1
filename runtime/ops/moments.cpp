#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "ops/custom_rule.hpp"
#include "ops/operands.hpp"
#include "ops/parts.hpp"
#include "ops/primitives.hpp"
#include "ops/reducer.hpp"

#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>
#include <keel/statistics.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

// Means, variances and covariances.

namespace keel {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

enum class Nans : std::uint8_t { Count, AreSkipped };

void check_correction(std::string_view function, double correction) {
    if (std::isnan(correction))
        fail(StatusCode::InvalidArgument, "{}: the correction is NaN", function);
}

double degrees_of_freedom(std::int64_t count, double correction) noexcept {
    const double rest = static_cast<double>(count) - correction;
    return rest > 0 && count > 0 ? rest : not_a_number;
}

/// An array in the dtype in which its moments are computed.
class Sample {
public:
    Sample(std::string_view function, const Array& x, const Axes& axes, Nans nans = Nans::Count)
        : function_(function),
          reducer_(function, x, axes),
          dtype_(inexact_dtype(x.dtype())),
          values_(astype(x, widened(dtype_))),
          skips_(nans == Nans::AreSkipped && is_inexact(x.dtype())) {}

    Array mean(const ReduceOptions& options) const {
        return astype(average(values_, options.keepdims, 0), dtype_);
    }
    Array var(const VarianceOptions& options) const {
        return astype(variance(options), real_dtype(dtype_));
    }
    Array std(const VarianceOptions& options) const {
        return astype(power_flat_at_zero(variance(options), 0.5), real_dtype(dtype_));
    }

private:
    Array total(const Array& terms, bool keepdims) const {
        return reducer_.reduce(kernels::Combiner::Sum, terms, keepdims);
    }

    Array average(const Array& terms, bool keepdims, double correction) const {
        if (!skips_) {
            const double divisor = degrees_of_freedom(reducer_.terms(), correction);
            return on_parts(terms,
                            [&](const Array& part) { return total(part, keepdims) / divisor; });
        }
        const Array counts = !isnan(values_);
        const Array count =
            astype(total(astype(counts, int64), keepdims), real_dtype(terms.dtype()));
        const Array divisor =
            where(count > std::max(correction, 0.0), count - correction, not_a_number);
        return on_parts(terms, [&](const Array& part) {
            return total(where(counts, part, 0), keepdims) / divisor;
        });
    }

    // In two passes: subtracting the square of the mean from the mean of the squares cancels.
    Array variance(const VarianceOptions& options) const {
        check_correction(function_, options.correction);
        Array deviations = values_ - average(values_, true, 0);
        // The square of a NaN would spoil the gradient, although it is left out of the sum.
        if (skips_ && is_traced(values_)) deviations = where(isnan(values_), 0, deviations);
        Array squares = square(real(deviations));
        if (is_complex(dtype_)) squares += square(imag(deviations));
        return average(squares, options.keepdims, options.correction);
    }

    std::string_view function_;
    Reducer reducer_;
    DType dtype_;
    Array values_;
    bool skips_;
};

}  // namespace

Array mean(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return Sample("mean", x, axes).mean(options);
}

Array var(const Array& x, const Axes& axes, const VarianceOptions& options) {
    return Sample("var", x, axes).var(options);
}

Array std(const Array& x, const Axes& axes, const VarianceOptions& options) {
    return Sample("std", x, axes).std(options);
}

Array nanmean(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return Sample("nanmean", x, axes, Nans::AreSkipped).mean(options);
}

Array nanvar(const Array& x, const Axes& axes, const VarianceOptions& options) {
    return Sample("nanvar", x, axes, Nans::AreSkipped).var(options);
}

Array nanstd(const Array& x, const Axes& axes, const VarianceOptions& options) {
    return Sample("nanstd", x, axes, Nans::AreSkipped).std(options);
}

Array cov(const Array& x, const CovarianceOptions& options) {
    const std::size_t rank = node_of("cov", x).shape().size();
    if (rank == 1) return Sample("cov", x, {}).var({.correction = options.correction});
    if (rank != 2)
        fail(StatusCode::InvalidArgument, "cov: takes one axis or two, not shape {}", x.shape());
    check_correction("cov", options.correction);
    const DType dtype = inexact_dtype(x.dtype());
    const Array rows = astype(options.rowvar ? x : matrix_transpose(x), widened(dtype));
    const Array deviations = rows - mean(rows, 1, {.keepdims = true});
    const Array products = matmul(deviations, matrix_transpose(conj(deviations)));
    const double divisor = degrees_of_freedom(rows.shape(1), options.correction);
    return astype(on_parts(products, [&](const Array& part) { return part / divisor; }), dtype);
}

}  // namespace keel
