#pragma once

#include <cstdint>

// Fourier transforms are computed in panels. A panel holds as many signals as a vector has lanes:
// each of its points is a vector of real parts and then one of imaginary parts. So a butterfly is
// the same few lines at every width, and only loading and storing a panel moves data between lanes.

namespace keel::cpu::fft {

/// A complex number, or a vector of them.
template <typename T>
struct Complex {
    T real;
    T imag;
};

/// Butterflies go only forward. The inverse is that with the two parts swapped before and after.
enum class Direction : std::uint8_t { Forward, Inverse };

/// An odd radix costs each point about that many products. Bluestein's method wins beyond this.
inline constexpr int max_radix = 127;

template <typename T>
struct Panel {
    T* points;
    std::int64_t length;
    const std::int32_t* places;  ///< Where each element of a signal goes when it is loaded.
};

/// `count` signals, as the rows or the columns of a matrix whose rows are `stride` apart.
template <typename Number>
struct Signals {
    Number* first;
    std::int64_t stride;
    std::int64_t count;
};

/// Joins each `radix` neighbouring transforms of length `span` into one, in place.
template <typename T>
struct Pass {
    int radix;  ///< 2, 4, 8 or odd.
    std::int64_t span;
    /// For each k < span, and each q from 1 to radix - 1: exp(-2πi kq / (span · radix)).
    const Complex<T>* twiddles;
    const Complex<T>* roots;  ///< For each q < radix: exp(-2πi q / radix).
};

/// A factor for each number of a panel, as the product of two.
template <typename T>
struct Twist {
    const Complex<T>* of_points = nullptr;
    const T* of_lanes = nullptr;  ///< Laid out as a panel.
};

template <typename T>
struct Loops {
    using Number = Complex<T>;

    int lanes;

    /// There are at most `lanes` rows. Lanes that get no signal get zeros.
    void (*load_rows)(Panel<T> panel, Signals<const Number> rows, Direction direction);
    /// Multiplies by the twist first, if it is not null.
    void (*store_rows)(Signals<Number> rows, Panel<T> panel, Direction direction, Twist<T> twist);
    /// More columns than lanes go to further panels, each right after the last.
    void (*load_columns)(Panel<T> panel, Signals<const Number> columns, Direction direction);
    void (*store_columns)(Signals<Number> columns, Panel<T> panel, Direction direction);

    /// On the first `length` points, which are whole transforms afterwards.
    void (*run_pass)(T* points, std::int64_t length, Pass<T> pass);

    /// `to[i] = from[i] · factors[i]`, with the factors conjugated for the inverse direction.
    void (*multiply)(Number* to, const Number* from, const Number* factors, std::int64_t count,
                     Direction direction);
    /// Forward, turns the spectrum of a real signal that was taken as `half` complex numbers into
    /// its own; the inverse gives twice the first again. It does so at `k` and `half - k` for
    /// `0 < first ≤ k < last ≤ half / 2 + 1`, where `factors[k]` is -i · exp(-πi k / half).
    void (*untangle)(Number* to, const Number* from, const Number* factors, std::int64_t half,
                     std::int64_t first, std::int64_t last, Direction direction);
};

}  // namespace keel::cpu::fft

namespace keel::cpu {

struct FftLoops {
    fft::Loops<float> floats;
    fft::Loops<double> doubles;
};

const FftLoops& find_fft_loops() noexcept;

}  // namespace keel::cpu
