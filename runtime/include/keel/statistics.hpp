#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/reduction.hpp>
#include <keel/shape.hpp>

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

namespace keel {

/// What to give for a quantile that lies between two elements.
enum class QuantileMethod : std::uint8_t { Linear, Lower, Higher, Nearest, Midpoint };

struct QuantileOptions {
    QuantileMethod method = QuantileMethod::Linear;
    bool keepdims = false;
};

/// The quantiles to find, each from 0 to 1. A list adds a first axis to the result.
class Quantiles {
public:
    Quantiles(double q) : values_{q}, is_list_(false) {}
    Quantiles(std::initializer_list<double> list) : values_(list) {}
    Quantiles(const std::vector<double>& list) : values_(list.begin(), list.end()) {}

    const std::vector<double>& values() const noexcept { return values_; }
    bool is_list() const noexcept { return is_list_; }

private:
    std::vector<double> values_;
    bool is_list_ = true;
};

// Integers and bool give float64, unless the method picks one element. Any NaN gives NaN, as do no
// elements.
KEEL_API Array median(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array quantile(const Array& x, const Quantiles& q, const Axes& axes = {},
                        const QuantileOptions& options = {});

// Likewise, over the elements that are not NaN.
KEEL_API Array nanmedian(const Array& x, const Axes& axes = {}, const ReduceOptions& options = {});
KEEL_API Array nanquantile(const Array& x, const Quantiles& q, const Axes& axes = {},
                           const QuantileOptions& options = {});

struct BincountOptions {
    std::optional<Array> weights{};  ///< Summed in place of ones, as by sum().
    std::int64_t minlength = 0;
};

/// How often each integer from 0 to the greatest occurs in a 1-D array. It waits for the greatest.
KEEL_API Array bincount(const Array& x, const BincountOptions& options = {});

struct HistogramOptions {
    /// What equal bins span. By default the least to the greatest element, which are waited for.
    std::optional<std::array<double, 2>> range{};
    std::optional<Array> weights{};  ///< Summed in place of ones, as by sum().
    bool density = false;            ///< Scales the counts so that their integral is 1.
};

struct Histogram {
    Array counts;
    Array edges;  ///< One more than the counts.
};

/// Counts all elements in equal bins. Each holds its lower edge, and the last also its upper one.
KEEL_API Histogram histogram(const Array& x, Count bins = 10, const HistogramOptions& options = {});
/// Likewise between these ascending edges.
KEEL_API Histogram histogram(const Array& x, const Array& edges,
                             const HistogramOptions& options = {});

struct CovarianceOptions {
    bool rowvar = true;     ///< Whether each row is a variable, rather than each column.
    double correction = 1;  ///< Subtracted from the number of observations.
};

/// The covariance matrix of the variables of a 2-D array, or the variance of a 1-D one. Integers
/// and bool give float64, and floats keep their dtype.
KEEL_API Array cov(const Array& x, const CovarianceOptions& options = {});

}  // namespace keel
