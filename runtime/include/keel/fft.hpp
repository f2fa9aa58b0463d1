#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <optional>

// Discrete Fourier transforms of any length, in O(n log n). Halves, float32 and complex64 are
// transformed in single precision, and all else in double.

namespace keel::fft {

/// Which direction is divided by the length.
enum class Norm : std::uint8_t {
    Backward,
    Ortho,  ///< Both, by its square root.
    Forward,
};

struct Options {
    /// The length of the signal, to which it is cut or padded with zeros. By default that of the
    /// input, or `2 * (m - 1)` where the input is `m` elements of a symmetric spectrum.
    std::optional<std::int64_t> n{};
    Norm norm = Norm::Backward;
};

KEEL_API Array fft(const Array& x, Axis axis = -1, const Options& options = {});
KEEL_API Array ifft(const Array& x, Axis axis = -1, const Options& options = {});
// From a real signal to the `n / 2 + 1` frequencies that are not negative, and back.
KEEL_API Array rfft(const Array& x, Axis axis = -1, const Options& options = {});
KEEL_API Array irfft(const Array& x, Axis axis = -1, const Options& options = {});
// From the first half of a Hermitian signal to its real spectrum, and back.
KEEL_API Array hfft(const Array& x, Axis axis = -1, const Options& options = {});
KEEL_API Array ihfft(const Array& x, Axis axis = -1, const Options& options = {});

struct NdOptions {
    /// As Options::n, for each axis; -1 keeps the input's length. With `{}` for the axes, they are
    /// the last as many.
    std::optional<Shape> s{};
    Norm norm = Norm::Backward;
};

// Along several axes. For the real transforms, the last that is named is the halved one.
KEEL_API Array fftn(const Array& x, const Axes& axes = {}, const NdOptions& options = {});
KEEL_API Array ifftn(const Array& x, const Axes& axes = {}, const NdOptions& options = {});
KEEL_API Array rfftn(const Array& x, const Axes& axes = {}, const NdOptions& options = {});
KEEL_API Array irfftn(const Array& x, const Axes& axes = {}, const NdOptions& options = {});

struct FrequencyOptions {
    double d = 1;  ///< The distance between samples.
};

// The frequency of each element that fft() and rfft() give, float64 by default.
KEEL_API Array fftfreq(std::int64_t n, std::optional<DType> dtype = {},
                       OptionalSession session = {}, const FrequencyOptions& options = {});
KEEL_API Array rfftfreq(std::int64_t n, std::optional<DType> dtype = {},
                        OptionalSession session = {}, const FrequencyOptions& options = {});

// Moves frequency 0 to the middle, and back.
KEEL_API Array fftshift(const Array& x, const Axes& axes = {});
KEEL_API Array ifftshift(const Array& x, const Axes& axes = {});

}  // namespace keel::fft
