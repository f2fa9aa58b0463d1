#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

#include <optional>

// Each function reduces the given axes, or all of them for `{}`. float16 and bfloat16 accumulate in
// float32, and are rounded once.

namespace keel {

struct ReduceOptions {
    bool keepdims = false;  ///< Keeps the reduced axes, with size 1.
};

struct SumOptions {
    /// The dtype to convert to and accumulate in. By default a float's own, uint64 for unsigned
    /// integers, and int64 for the rest.
    std::optional<DType> dtype{};
    bool keepdims = false;
};

struct VarianceOptions {
    double correction = 0;  ///< Subtracted from the count: 1 gives the sample variance.
    bool keepdims = false;
};

KEEL_API Array sum(const Array& x, const Axes& axes = {}, const SumOptions& options = {});
KEEL_API Array prod(const Array& x, const Axes& axes = {}, const SumOptions& options = {});

// Integers and bool give float64. No elements give NaN, as does a correction of the count or more.
KEEL_API Array mean(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array var(const Array& x, const Axes& axes = {}, const VarianceOptions& options = {});
KEEL_API Array std(const Array& x, const Axes& axes = {}, const VarianceOptions& options = {});

// NaN wins. Reducing an axis of size 0 is an error.
KEEL_API Array min(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array max(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});

// The int64 position of the first extreme, or of the first NaN. Over several axes, the position
// counts through them in row-major order.
KEEL_API Array argmin(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array argmax(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});

KEEL_API Array any(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array all(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});

/// As int64.
KEEL_API Array count_nonzero(const Array& x, const Axes& axes = {},
                             const ReduceOptions& options = {});

/// `log(sum(exp(x)))`, without overflow. No elements give -inf.
KEEL_API Array logsumexp(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});

// As above, over the elements that are not NaN. If there are none, nanmin() and nanmax() give NaN,
// and the two that give positions are an error when the result is read.
KEEL_API Array nansum(const Array& x, const Axes& axes = {}, const SumOptions& options = {});
KEEL_API Array nanprod(const Array& x, const Axes& axes = {}, const SumOptions& options = {});
KEEL_API Array nanmean(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array nanvar(const Array& x, const Axes& axes = {}, const VarianceOptions& options = {});
KEEL_API Array nanstd(const Array& x, const Axes& axes = {}, const VarianceOptions& options = {});
KEEL_API Array nanmin(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array nanmax(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array nanargmin(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array nanargmax(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});

}  // namespace keel
