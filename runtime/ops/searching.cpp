#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"
#include "ops/selection.hpp"

#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>
#include <keel/searching.hpp>
#include <keel/sorting.hpp>

#include <array>

namespace keel {
namespace {

// Bisects without branches, so every value takes the same steps. Both arrays have one dtype.
Array bisect(const Array& sorted, const Array& values, SearchSide side) {
    Array low = zeros_like(values, int64);
    if (sorted.size() == 0) return low;
    const Array is_nan = isnan(values);
    const auto goes_before = [&](const Array& place) {
        const Array element = gather(sorted, place);
        Array is_before = side == SearchSide::Left ? element < values : element <= values;
        if (!is_float(values.dtype())) return is_before;
        return is_before | (side == SearchSide::Left ? is_nan & !isnan(element) : is_nan);
    };
    for (std::int64_t length = sorted.size(); length > 1; length -= length / 2) {
        const Array middle = low + length / 2;
        low = where(goes_before(middle), middle, low);
    }
    return low + goes_before(low);
}

/// A flattened array in order, cut into runs of equal elements.
class Runs {
public:
    Runs(std::string_view function, const Array& x, bool keeps_order)
        : shape_(node_of(function, x).shape()) {
        if (keeps_order) order_ = argsort(x, {});
        sorted_ = keeps_order ? gather(x, order_) : sort(x, {});
        is_first_ = ones_like(sorted_, bool_);
        is_first_.at(slice(1, {})) = sorted_(slice(1, {})) != sorted_(slice(-1));
        starts_ = flat_nonzero(is_first_);
    }

    Array values() const { return gather(sorted_, starts_); }
    Array counts() const {
        return diff(starts_, 0, {.append = full({}, sorted_.size(), int64, sorted_.session())});
    }

    // These need the order.
    Array indices() const { return gather(order_, starts_); }
    Array inverse() const {
        return scatter(kernels::Combiner::Only, zeros(shape_, int64, sorted_.session()), order_,
                       cumulative_sum(is_first_) - 1);
    }

private:
    Shape shape_;
    Array order_;
    Array sorted_;
    Array is_first_;
    Array starts_;
};

Array is_among(const Array& x, const Array& candidates) {
    const DType dtype = result_type(x.dtype(), candidates.dtype());
    if (x.size() == 0 || candidates.size() == 0) return zeros_like(x, bool_);
    if (is_complex(dtype)) {
        const Array ranks = Runs("isin", concat({x, candidates}, {}), true).inverse();
        return reshape(is_among(ranks(slice(x.size())), ranks(slice(x.size(), {}))), x.shape());
    }
    // A signed integer with a uint64 promotes to float64, which cannot tell neighbours apart.
    if (is_float(dtype) && is_integer(x.dtype()) && is_integer(candidates.dtype())) {
        const Array natural = candidates(candidates >= 0);
        return is_among(astype(x, uint64), astype(natural, uint64)) & (x >= 0);
    }
    const Array sorted = sort(astype(candidates, dtype), {});
    const Array values = astype(x, dtype);
    return gather(sorted, minimum(bisect(sorted, values, SearchSide::Left), sorted.size() - 1)) ==
           values;
}

}  // namespace

std::vector<Array> nonzero(const Array& x) {
    if (node_of("nonzero", x).shape().empty()) {
        fail(StatusCode::InvalidArgument, "nonzero: needs one axis or more, not shape ()");
    }
    return unravel(flat_nonzero(x), x.shape());
}

Array searchsorted(const Array& sorted, Operand values, const SearchOptions& options) {
    constexpr std::string_view function = "searchsorted";
    required_dtype(function, sorted, Takes::Ordered);
    if (sorted.ndim() != 1) {
        fail(StatusCode::InvalidArgument, "{}: the sorted array must be 1-D, not of shape {}",
             function, sorted.shape());
    }
    Array table = sorted;
    if (options.sorter) {
        required_dtype(function, *options.sorter, Takes::Integers);
        if (options.sorter->shape() != sorted.shape()) {
            fail(StatusCode::InvalidArgument,
                 "{}: the sorter has shape {}, and needs the array's {}", function,
                 options.sorter->shape(), sorted.shape());
        }
        table = gather(sorted, checked_indices(function, beside(function, *options.sorter, sorted),
                                               sorted, 0, CheckReport::AtEveryRead));
    }

    const Array like = zeros({}, sorted.dtype(), sorted.session());
    const std::array list{Operand(like), values};
    const Operands operands(function, list);
    const DType dtype = operands.dtype();
    operands.require(Takes::Ordered, dtype);
    if (values.array() == nullptr && !fits(values.scalar(), dtype)) {
        return full_like(like, values.scalar().as<double>() < 0 ? 0 : sorted.size(), int64);
    }
    return bisect(astype(table, dtype), operands.array(1, dtype), options.side);
}

Array isin(Operand x, Operand candidates, const IsinOptions& options) {
    for (const Operand& operand : {x, candidates}) {
        if (operand.array() != nullptr) node_of("isin", *operand.array());
    }
    Array found;
    if (candidates.array() == nullptr) {
        found = x == candidates;
    } else if (x.array() == nullptr) {
        found = any(x == candidates);
    } else {
        found = is_among(*x.array(), beside("isin", *candidates.array(), *x.array()));
    }
    return options.invert ? !found : found;
}

UniqueAll unique_all(const Array& x) {
    const Runs runs("unique_all", x, true);
    return {runs.values(), runs.indices(), runs.inverse(), runs.counts()};
}

UniqueCounts unique_counts(const Array& x) {
    const Runs runs("unique_counts", x, false);
    return {runs.values(), runs.counts()};
}

UniqueInverse unique_inverse(const Array& x) {
    const Runs runs("unique_inverse", x, true);
    return {runs.values(), runs.inverse()};
}

Array unique_values(const Array& x) {
    return Runs("unique_values", x, false).values();
}

}  // namespace keel
