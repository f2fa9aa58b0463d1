#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"
#include "ops/reducer.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>
#include <keel/sorting.hpp>
#include <keel/statistics.hpp>

#include <limits>

namespace keel {
namespace {

enum class RankedNans : std::uint8_t { Win, AreSkipped };

/// The elements of each result, sorted, as the rows of a matrix.
class Ranking {
public:
    Ranking(std::string_view function, const Array& x, const Axes& axes, RankedNans nans)
        : reducer_(function, x, axes),
          dtype_(inexact_dtype(required_dtype(function, x, Takes::Ordered))),
          rows_(reducer_.terms() > 0
                    ? sort(reducer_.as_rows(x))
                    : full({element_count(reducer_.result_shape(false)), 1},
                           std::numeric_limits<double>::quiet_NaN(), dtype_, x.session())),
          last_(full({1, 1}, rows_.shape(1) - 1, int64, x.session())),
          nans_win_(nans == RankedNans::Win && is_float(rows_.dtype())) {
        if (nans == RankedNans::AreSkipped && is_float(rows_.dtype())) {
            last_ = maximum(last_ - count_nonzero(isnan(rows_), 1, {.keepdims = true}), 0);
        }
    }

    Array median(bool keepdims) const {
        return shaped(midpoint(last_ >> 1, (last_ + 1) >> 1), {}, keepdims);
    }

    Array quantile(const Quantiles& q, const QuantileOptions& options) const {
        const Array place = last_ * asarray(q.values(), rows_.session());
        const Shape leading = q.is_list() ? Shape{q.values().size()} : Shape{};
        return shaped(at(place, options.method), leading, options.keepdims);
    }

private:
    Array pick(const Array& place) const { return gather_along(rows_, astype(place, int64), 1); }
    Array number(const Array& place) const { return astype(pick(place), widened(dtype_)); }

    Array midpoint(const Array& lower, const Array& upper) const {
        const Array a = number(lower);
        const Array b = number(upper);
        const Array sum = a + b;
        return astype(where(isinf(sum), a / 2 + b / 2, sum / 2), dtype_);
    }

    // From the nearer neighbour, as NumPy does, so that the results ascend with the quantile.
    Array interpolated(const Array& place) const {
        const Array a = number(floor(place));
        const Array b = number(ceil(place));
        const Array weight = place - floor(place);
        const Array to_a = astype(weight, a.dtype());
        const Array to_b = astype(1 - weight, a.dtype());
        const Array gap = b - a;
        const Array usual = where(to_a < 0.5, a + gap * to_a, b - gap * to_b);
        return astype(where(a == b, a, where(isinf(gap), a * to_b + b * to_a, usual)), dtype_);
    }

    Array at(const Array& place, QuantileMethod method) const {
        switch (method) {
            case QuantileMethod::Lower: return pick(floor(place));
            case QuantileMethod::Higher: return pick(ceil(place));
            case QuantileMethod::Nearest: return pick(round(place));
            case QuantileMethod::Midpoint: return midpoint(floor(place), ceil(place));
            case QuantileMethod::Linear: break;
        }
        return interpolated(place);
    }

    // From a row for each result and a column for each quantile.
    Array shaped(Array values, Shape shape, bool keepdims) const {
        if (nans_win_) {
            const Array greatest = at_axis(rows_, 1, slice(-1, {}));
            values = where(isnan(greatest), greatest, values);
        }
        for (const std::int64_t size : reducer_.result_shape(keepdims)) shape.push_back(size);
        return reshape(matrix_transpose(values), shape);
    }

    Reducer reducer_;
    DType dtype_;
    Array rows_;
    Array last_;  // The place of each row's last element that counts.
    bool nans_win_;
};

Array checked_quantile(std::string_view function, const Array& x, const Quantiles& q,
                       const Axes& axes, const QuantileOptions& options, RankedNans nans) {
    for (const double value : q.values()) {
        if (!(value >= 0 && value <= 1)) {
            fail(StatusCode::InvalidArgument, "{}: q is {}, and must be from 0 to 1", function,
                 value);
        }
    }
    return Ranking(function, x, axes, nans).quantile(q, options);
}

}  // namespace

Array median(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return Ranking("median", x, axes, RankedNans::Win).median(options.keepdims);
}

Array nanmedian(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return Ranking("nanmedian", x, axes, RankedNans::AreSkipped).median(options.keepdims);
}

Array quantile(const Array& x, const Quantiles& q, const Axes& axes,
               const QuantileOptions& options) {
    return checked_quantile("quantile", x, q, axes, options, RankedNans::Win);
}

Array nanquantile(const Array& x, const Quantiles& q, const Axes& axes,
                  const QuantileOptions& options) {
    return checked_quantile("nanquantile", x, q, axes, options, RankedNans::AreSkipped);
}

}  // namespace keel
