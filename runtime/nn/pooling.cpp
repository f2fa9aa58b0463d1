#include "base/failure.hpp"
#include "nn/float_call.hpp"
#include "nn/windows.hpp"

#include <keel/creation.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <limits>
#include <span>

namespace keel::nn {
namespace {

template <typename Options>
Sweeps pooling_sweeps(std::string_view function, const Array& x, std::size_t rank,
                      const Dims& window, const Options& options) {
    Sweeps sweeps = checked_sweeps(function, x.shape(), rank,
                                   {window, options.stride.value_or(window), options.padding});
    for (const Sweep& sweep : sweeps) {
        if (2 * sweep.padding.before <= sweep.taps) continue;
        fail(StatusCode::InvalidArgument, "{}: padding {} is more than half of the window {}",
             function, options.padding, window);
    }
    return sweeps;
}

Axes tap_axes(std::size_t rank) {
    return rank == 1 ? Axes(0) : Axes(0, 1);
}

Array max_pool(std::string_view function, const Array& x, std::size_t rank, const Dims& window,
               const MaxPoolOptions& options) {
    const FloatCall call(function, x);
    const Sweeps sweeps = pooling_sweeps(function, x, rank, window, options);
    const Array windows =
        windows_of(call.working(x), sweeps, -std::numeric_limits<double>::infinity());
    return call.rounded(max(windows, tap_axes(rank)));
}

Array avg_pool(std::string_view function, const Array& x, std::size_t rank, const Dims& window,
               const AvgPoolOptions& options) {
    const FloatCall call(function, x);
    const Sweeps sweeps = pooling_sweeps(function, x, rank, window, options);
    const Array windows = windows_of(call.working(x), sweeps, 0);
    if (options.count_include_pad) return call.rounded(mean(windows, tap_axes(rank)));
    const Shape shape = x.shape();
    const Array plane = ones(std::span(shape.end() - rank, rank), windows.dtype(), x.session());
    const Array counts = sum(windows_of(plane, sweeps, 0), tap_axes(rank));
    return call.rounded(sum(windows, tap_axes(rank)) / counts);
}

}  // namespace

Array max_pool1d(const Array& x, const Dims& window, const MaxPoolOptions& options) {
    return max_pool("max_pool1d", x, 1, window, options);
}

Array max_pool2d(const Array& x, const Dims& window, const MaxPoolOptions& options) {
    return max_pool("max_pool2d", x, 2, window, options);
}

Array avg_pool1d(const Array& x, const Dims& window, const AvgPoolOptions& options) {
    return avg_pool("avg_pool1d", x, 1, window, options);
}

Array avg_pool2d(const Array& x, const Dims& window, const AvgPoolOptions& options) {
    return avg_pool("avg_pool2d", x, 2, window, options);
}

}  // namespace keel::nn
