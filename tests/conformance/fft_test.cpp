#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keel::reference {
namespace {

using fft::Norm;

enum class Form : std::uint8_t { Complex, FromReal, ToReal };

/// A transform along one axis, beside its definition.
struct Transform {
    std::string_view name;
    Array (*tested)(const Array&, Axis, const fft::Options&);
    Form form;
    bool inverse;
};

constexpr Transform forward{"fft", fft::fft, Form::Complex, false};
constexpr Transform backward{"ifft", fft::ifft, Form::Complex, true};
constexpr Transform real_forward{"rfft", fft::rfft, Form::FromReal, false};
constexpr Transform real_backward{"irfft", fft::irfft, Form::ToReal, true};
constexpr std::array transforms{forward,
                                backward,
                                real_forward,
                                real_backward,
                                Transform{"hfft", fft::hfft, Form::ToReal, false},
                                Transform{"ihfft", fft::ihfft, Form::FromReal, true}};

/// A transform along several axes: `last` along the last that is named, and `others` along the
/// rest.
struct NdTransform {
    std::string_view name;
    Array (*tested)(const Array&, const Axes&, const fft::NdOptions&);
    Transform last;
    Transform others;
};

constexpr std::array nd_transforms{NdTransform{"fftn", fft::fftn, forward, forward},
                                   NdTransform{"ifftn", fft::ifftn, backward, backward},
                                   NdTransform{"rfftn", fft::rfftn, real_forward, forward},
                                   NdTransform{"irfftn", fft::irfftn, real_backward, backward}};

std::span<const DType> dtypes_for(const Transform& transform) {
    if (transform.form == Form::FromReal) return real_dtypes;
    return every_dtype;
}

DType result_dtype(const Transform& transform, DType input) {
    const bool single = is_inexact(input) && part_dtype(input) != float64;
    const DType whole = single ? complex64 : complex128;
    return transform.form == Form::ToReal ? part_dtype(whole) : whole;
}

Lane roots_of_unity(std::int64_t n, bool inverse) {
    const Number turn = (inverse ? 2 : -2) * std::numbers::pi_v<Number>;
    Lane roots(n);
    for (std::int64_t k = 0; k < n; ++k) {
        roots[k] = std::polar(1.0L, turn * static_cast<Number>(k) / static_cast<Number>(n));
    }
    return roots;
}

Entry frequency(const Lane& signal, const Lane& roots, std::size_t k) {
    Entry total = 0;
    for (std::size_t j = 0; j < signal.size(); ++j)
        total += signal[j] * roots[j * k % roots.size()];
    return total;
}

Table transformed(const Transform& transform, const Table& x, std::int64_t axis,
                  const fft::Options& options) {
    const std::int64_t given = x.shape[axis];
    const std::int64_t n =
        options.n.value_or(transform.form == Form::ToReal ? 2 * (given - 1) : given);
    const std::int64_t length = transform.form == Form::FromReal ? n / 2 + 1 : n;
    Number divisor = (options.norm == Norm::Backward) == transform.inverse ? n : 1;
    if (options.norm == Norm::Ortho) divisor = std::sqrt(static_cast<Number>(n));
    const Lane roots = roots_of_unity(n, transform.inverse);
    return along(x, axis, result_dtype(transform, x.dtype), length, [&](Lane signal) {
        signal.resize(n);
        if (transform.form == Form::ToReal) {
            for (std::int64_t j = n / 2 + 1; j < n; ++j) signal[j] = std::conj(signal[n - j]);
        }
        Lane result(length);
        for (std::int64_t k = 0; k < length; ++k) result[k] = frequency(signal, roots, k) / divisor;
        return result;
    });
}

/// A transform spreads its rounding errors evenly, so they are judged against the largest result.
void check_spectrum(const Array& actual, const Table& expected, const std::string& context) {
    check(actual, expected, context,
          {.any_zero = true, .epsilons = 12, .scale = largest_size(expected)});
}

void check_transform(const Transform& transform, const Twin& x, std::int64_t axis,
                     const fft::Options& options, const std::string& context = {}) {
    check_spectrum(transform.tested(x.actual, axis, options),
                   transformed(transform, x.expected, axis, options),
                   words(transform.name, "of", x.expected.shape, "along", axis, "norm",
                         static_cast<int>(options.norm), context));
}

/// `axes` spells out what `named` means.
void check_nd(const NdTransform& transform, const Twin& x, const Axes& named, const Dims& axes,
              const fft::NdOptions& options, const std::string& context = {}) {
    Table expected = x.expected;
    for (std::size_t step = 0; step < axes.size(); ++step) {
        const std::size_t i = transform.last.form == Form::ToReal ? step : axes.size() - 1 - step;
        fft::Options one{.norm = options.norm};
        if (options.s) one.n = (*options.s)[i] == -1 ? expected.shape[axes[i]] : (*options.s)[i];
        expected = transformed(i + 1 == axes.size() ? transform.last : transform.others, expected,
                               axes[i], one);
    }
    check_spectrum(transform.tested(x.actual, named, options), expected,
                   words(transform.name, "along", axes, context));
}

/// Checks some frequencies against their definition, and all of them through the inverse.
void check_long(DType dtype, std::int64_t n) {
    Random random(n);
    const Twin x = sample(random, dtype, n, Values::Spread);
    const Array spectrum = fft::fft(x.actual);
    const Lane all = entries(download(spectrum));
    REQUIRE(std::ssize(all) == n);
    const Lane signal = entries(x.expected);
    const Lane roots = roots_of_unity(n, false);
    Lane actual(24);
    Lane expected(24);
    for (std::size_t i = 0; i < actual.size(); ++i) {
        const std::size_t k = i < 2 ? i * (n - 1) : random.below(n);
        actual[i] = all[k];
        expected[i] = frequency(signal, roots, k);
    }
    check_spectrum(upload(from_entries(dtype, 24, actual)), from_entries(dtype, 24, expected),
                   words("length", n));
    check_spectrum(fft::ifft(spectrum), x.expected, words("back from length", n));
}

TEST_CASE("transforms mean what they do in NumPy", "[fft]") {
    const Twin x = twin({float64, 4, {1, 2, 3, 5}});
    const Table spectrum{complex128, 4, {11, -2, -3, -2}, {0, 3, 0, -3}};
    check_spectrum(fft::fft(x.actual), spectrum, "fft");
    check_spectrum(fft::hfft(x.actual), {float64, 6, {16, -5, 1, -2, 1, -5}}, "hfft");
    check_no_problem(difference(transformed(forward, x.expected, 0, {}), spectrum,
                                {.any_zero = true, .epsilons = 1}),
                     "the reference");
}

TEST_CASE("each transform takes every dtype, layout, axis and norm", "[fft][sampled]") {
    Random random(1);
    const std::array norms{Norm::Backward, Norm::Ortho, Norm::Forward};
    for (const Transform& transform : transforms) {
        for (const Trial& trial : trials(dtypes_for(transform), transform.name)) {
            const Twin x = sample(random, trial.dtype, {3, 4, 5}, Values::Spread, trial.layout);
            for (const int axis : thinned<int>({0, 1, 2}, transform.name)) {
                check_transform(transform, x, axis, {.norm = random.pick(norms)}, words(trial));
            }
        }
    }
}

TEST_CASE("each transform is right at every short length", "[fft][sampled]") {
    Random random(2);
    std::vector<int> lengths{49, 60, 64, 97, 121, 125, 127, 128, 210, 243, 256, 257};
    for (int n = 1; n <= 41; ++n) lengths.push_back(n);
    if (is_sampling()) lengths = {1, 30, 37};
    for (const std::size_t i : thinned_places(transforms.size(), "short lengths")) {
        const Transform& transform = transforms.at(i);
        for (const DType whole : thinned<DType>({complex64, complex128}, "short lengths")) {
            const DType dtype = transform.form == Form::FromReal ? part_dtype(whole) : whole;
            for (const int n : lengths) {
                const int given = transform.form == Form::ToReal ? n / 2 + 1 : n;
                check_transform(transform, sample(random, dtype, {2, given}, Values::Spread), 1,
                                {.n = n});
            }
        }
    }
}

TEST_CASE("a transform cuts its input, or pads it with zeros", "[fft][sampled]") {
    Random random(3);
    for (const std::size_t i : thinned_places(transforms.size(), "lengths given")) {
        const Transform& transform = transforms.at(i);
        const DType dtype = transform.form == Form::FromReal ? float64 : complex128;
        const Twin x = sample(random, dtype, {7, 3}, Values::Spread);
        for (const int n : thinned<int>({1, 2, 4, 5, 12, 13, 16, 23}, "lengths given", 2)) {
            for (const Norm norm : {Norm::Backward, Norm::Ortho, Norm::Forward}) {
                check_transform(transform, x, 0, {.n = n, .norm = norm});
            }
        }
        check_transform(transform, twin({dtype, {0, 3}}), 1, {}, "no signals");
        check_transform(transform, twin({dtype, {0, 3}}), 0, {.n = 4}, "no samples");
    }
}

TEST_CASE("each transform along several axes takes every dtype and layout", "[fft][sampled]") {
    Random random(4);
    for (const NdTransform& transform : nd_transforms) {
        for (const Trial& trial : trials(dtypes_for(transform.last), transform.name)) {
            check_nd(transform, sample(random, trial.dtype, {4, 3}, Values::Spread, trial.layout),
                     {}, {0, 1}, {}, words(trial));
        }
    }
}

TEST_CASE("a transform along several axes takes their order, lengths and norm", "[fft][sampled]") {
    struct Use {
        Axes named;
        Dims axes;
        fft::NdOptions options;
    };
    const std::vector<Use> uses{{{}, {0, 1, 2}, {.norm = Norm::Ortho}},
                                {{-1, 0}, {2, 0}, {.norm = Norm::Forward}},
                                {1, 1, {}},
                                {{}, {1, 2}, {.s = Shape(2, 7)}},
                                {{2, 1}, {2, 1}, {.s = Shape(-1, 9), .norm = Norm::Ortho}},
                                {{0, 2}, {0, 2}, {.s = Shape(6, -1)}}};
    Random random(5);
    for (const std::size_t i : thinned_places(nd_transforms.size(), "several axes")) {
        const NdTransform& transform = nd_transforms.at(i);
        const DType dtype = transform.last.form == Form::FromReal ? float64 : complex128;
        const Twin x = sample(random, dtype, {3, 4, 5}, Values::Spread);
        for (const Use& use : thinned(uses, "several axes")) {
            check_nd(transform, x, use.named, use.axes, use.options);
        }
        check_nd(transform, twin({dtype, {0, 2, 3}}), {1, 2}, {1, 2}, {}, "no signals");
    }
}

TEST_CASE("long transforms are accurate, at smooth and at prime lengths", "[fft][large][sampled]") {
    if (is_sampling()) {
        check_long(complex64, 4096);
        return;
    }
    for (const DType dtype : {complex64, complex128}) {
        for (const int n : {1009, 2 * 1013, 15'015, 59'049, 100'000, 100'003, 131'072}) {
            check_long(dtype, n);
        }
    }
    Random random(6);
    check_transform(real_forward, sample(random, float32, {6001, 20}, Values::Spread), 1, {});
    check_transform(real_backward, sample(random, complex64, {9, 7001}, Values::Spread), 0, {});
}

TEST_CASE("transforms are right where vectors and threads get unequal parts",
          "[fft][large][sampled]") {
    if (is_sampling()) KEEL_SKIP("these lengths matter to the CPU's kernel alone");
    Random random(7);
    for (const DType whole : {complex64, complex128}) {
        const DType part = part_dtype(whole);
        for (const int n : {131, 2 * 131, 3 * 127, 11 * 13 * 4, 675}) {
            check_transform(backward, sample(random, whole, n, Values::Spread), 0, {});
            check_transform(real_forward, sample(random, part, n, Values::Spread), 0, {});
            check_transform(real_backward, sample(random, whole, n, Values::Spread), 0, {.n = n});
        }
        for (const int n : {19'683, 40'004, 70'000}) {
            const Twin x = sample(random, part, n, Values::Spread);
            const Array half = fft::rfft(x.actual);
            check_spectrum(half, download(fft::fft(x.actual)(slice(n / 2 + 1))), words("half", n));
            check_spectrum(fft::irfft(half, 0, {.n = n}), x.expected, words("back from half", n));
        }
    }
}

TEST_CASE("a row's transform depends on neither its place nor its neighbours",
          "[fft][large][sampled]") {
    Random random(8);
    for (const std::size_t i : thinned_places(transforms.size(), "rows alone")) {
        const Transform& transform = transforms.at(i);
        const DType dtype = transform.form == Form::FromReal ? float32 : complex64;
        for (const int n : is_sampling() ? std::vector{6} : std::vector{6, 35, 131, 600}) {
            Array rows = sample(random, dtype, {19, n}, Values::Spread).actual;
            rows.at(2, 0) = std::nan("");
            const Array all = transform.tested(rows, 1, {.n = n});
            for (const int row : {3, 18}) {
                check(all(row), download(transform.tested(rows(row), 0, {.n = n})),
                      words(transform.name, "of length", n, "in row", row));
            }
        }
    }
}

TEST_CASE("an index that is out of range is reported when its transform is read", "[fft]") {
    const Array picked = asarray({1.0, 2.0, 3.0})(asarray({0, 7}));
    const Array spectrum = fft::rfft(picked);
    const Array signal = fft::irfft(spectrum);
    for (const Array& spoilt : {signal, spectrum, picked}) {
        check_error(StatusCode::OutOfRange, {"7"}, [&] { download(spoilt); });
    }
}

TEST_CASE("frequencies are those of NumPy, in any float dtype", "[fft][sampled]") {
    check(fft::fftfreq(4), {float64, 4, {0, 0.25, -0.5, -0.25}});
    check(fft::rfftfreq(4), {float64, 3, {0, 0.25, 0.5}});
    for (const DType dtype : thinned<DType>({float16, bfloat16, float32, float64}, "fftfreq")) {
        for (const int n : {1, 2, 5, 6, 301}) {
            Table all = filled(dtype, n, 0);
            Table half = filled(dtype, n / 2 + 1, 0);
            for (int k = 0; k < n; ++k) all.values[k] = (2 * k < n ? k : k - n) / (n * 0.125L);
            for (int k = 0; k <= n / 2; ++k) half.values[k] = k / (n * 0.125L);
            check(fft::fftfreq(n, dtype, {}, {.d = 0.125}), all, {}, {.epsilons = 1});
            check(fft::rfftfreq(n, dtype, {}, {.d = 0.125}), half, {}, {.epsilons = 1});
        }
    }
}

TEST_CASE("fftshift and ifftshift take every dtype and layout", "[fft][sampled]") {
    Random random(7);
    const auto from = [](const Table& x, std::int64_t axis, std::int64_t first) {
        return along(x, axis, x.dtype, x.shape[axis], [&](Lane lane) {
            std::rotate(lane.begin(), lane.begin() + first, lane.end());
            return lane;
        });
    };
    for (const Trial& trial : trials(every_dtype, "fftshift")) {
        const Twin x = sample(random, trial.dtype, {4, 7}, Values::Edges, trial.layout);
        check(fft::fftshift(x.actual), from(from(x.expected, 0, 2), 1, 4), words(trial));
        check(fft::ifftshift(x.actual), from(from(x.expected, 0, 2), 1, 3), words(trial));
        check(fft::fftshift(x.actual, -1), from(x.expected, 1, 4), words(trial));
        check(fft::ifftshift(x.actual, 0), from(x.expected, 0, 2), words(trial));
    }
    check(fft::fftshift(fft::fftfreq(5, {}, {}, {.d = 0.2})), {float64, 5, {-2, -1, 0, 1, 2}});
    for (const auto shift : {fft::fftshift, fft::ifftshift}) {
        check(shift(asarray(7), {}), {int32, {}, {7}});
        check(shift(zeros({0, 3}), {}), {float64, {0, 3}});
    }
}

TEST_CASE("a transform that cannot be taken is an error", "[fft]") {
    constexpr StatusCode wrong_type = StatusCode::InvalidType;
    const Array x = zeros({2, 3});
    for (const Transform& one : transforms) {
        check_error(invalid_axis, {one.name, "axis 2"}, [&] { one.tested(x, 2, {}); });
        check_error(invalid_axis, {one.name, "axis -1"}, [&] { one.tested(zeros({}), -1, {}); });
        check_error(invalid, {one.name, "0"}, [&] { one.tested(x, 0, {.n = 0}); });
        check_error(invalid, {one.name, "-4"}, [&] { one.tested(x, 0, {.n = -4}); });
        check_error(invalid, {one.name}, [&] { one.tested(x, 0, {.n = INT64_MAX}); });
        check_error(invalid, {one.name}, [&] { one.tested(zeros(0), 0, {}); });
        if (one.form != Form::FromReal) continue;
        check_error(wrong_type, {one.name, "complex64"},
                    [&] { one.tested(zeros(2, complex64), 0, {}); });
    }
    for (const NdTransform& nd : nd_transforms) {
        check_error(invalid_axis, {nd.name, "axis 2"}, [&] { nd.tested(x, {0, 2}, {}); });
        check_error(invalid, {nd.name}, [&] { nd.tested(x, {0, -2}, {}); });
        check_error(invalid, {nd.name, "(4, 4)"}, [&] { nd.tested(x, 0, {.s = Shape(4, 4)}); });
        check_error(invalid, {nd.name, "(4, 4, 4)"},
                    [&] { nd.tested(x, {}, {.s = Shape(4, 4, 4)}); });
        check_error(invalid, {nd.name, "-2"}, [&] { nd.tested(x, 0, {.s = Shape(-2)}); });
    }
    check_error(invalid, {"irfft"}, [] { fft::irfft(zeros(1, complex64)); });
    check_error(invalid, {"rfftn"}, [] { fft::rfftn(zeros({})); });
    check_error(wrong_type, {"rfftn", "complex64"}, [] { fft::rfftn(zeros(2, complex64)); });
    check_error(invalid, {"fftfreq", "0"}, [] { fft::fftfreq(0); });
    check_error(invalid, {"rfftfreq", "-1"}, [] { fft::rfftfreq(-1); });
    check_error(wrong_type, {"fftfreq", "int32"}, [] { fft::fftfreq(4, int32); });
    check_error(wrong_type, {"rfftfreq", "complex64"}, [] { fft::rfftfreq(4, complex64); });
    check_error(invalid_axis, {"fftshift", "axis 2"}, [&] { fft::fftshift(x, 2); });
    check_error(invalid_axis, {"ifftshift", "axis -3"}, [&] { fft::ifftshift(x, -3); });
}

TEST_CASE("a real signal takes nothing from the imaginary part of frequency 0", "[fft]") {
    const Array spectrum = make_complex(asarray({11.0, 0.0, 0.0}), asarray({1e20, 0.0, 0.0}));
    check(fft::irfft(spectrum, -1, {.n = 11}), filled(float64, 11, 1), {}, {.epsilons = 16});
}

}  // namespace
}  // namespace keel::reference
