#include "backends/cpu/loops/fft_loops.hpp"

#include "backends/cpu/loops/fft_butterflies.hpp"
#include "backends/cpu/loops/fft_panels.hpp"
#include "backends/cpu/loops/fft_points.hpp"

#include <array>
#include <cstdint>

namespace keel::cpu::fft {
namespace {

template <typename V>
Complex<V> conjugate(const Complex<V>& a) noexcept {
    return {a.real, -a.imag};
}

template <typename V>
Complex<V> directed(const Complex<V>& factor, Direction direction) noexcept {
    return {factor.real, direction == Direction::Forward ? factor.imag : -factor.imag};
}

template <typename T>
void multiply(Complex<T>* to, const Complex<T>* from, const Complex<T>* factors, std::int64_t count,
              Direction direction) noexcept {
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
        const Point<T> factor = directed(load_numbers(factors + i, count - i), direction);
        store_numbers(to + i, load_numbers(from + i, count - i) * factor, count - i);
    }
}

template <typename T>
Point<T> reversed(const Point<T>& a) noexcept {
    constexpr auto mirror = [](int i) { return lanes<T> - 1 - i; };
    return {shuffle<T, mirror>(a.real, a.real), shuffle<T, mirror>(a.imag, a.imag)};
}

// The sum of a frequency and its mirror image's conjugate is the even samples' spectrum there, and
// their difference is the odd samples'.
template <typename T, typename V>
std::array<Complex<V>, 2> untangled(const Complex<V>& low, const Complex<V>& high,
                                    const Complex<V>& factor, Direction direction) noexcept {
    const T scale = direction == Direction::Forward ? 0.5 : 1;
    const Complex<V> a = scaled(low, scale);
    const Complex<V> b = scaled(conjugate(high), scale);
    const Complex<V> odd = (a - b) * directed(factor, direction);
    return {(a + b) + odd, conjugate((a + b) - odd)};
}

template <typename T>
void untangle(Complex<T>* to, const Complex<T>* from, const Complex<T>* factors, std::int64_t half,
              std::int64_t first, std::int64_t last, Direction direction) noexcept {
    std::int64_t k = first;
    for (; k + lanes<T> <= last; k += lanes<T>) {
        const std::int64_t mirror = half - k - (lanes<T> - 1);
        const auto [low, high] =
            untangled<T>(load_numbers(from + k), reversed<T>(load_numbers(from + mirror)),
                         load_numbers(factors + k), direction);
        store_numbers(to + k, low);
        store_numbers(to + mirror, reversed<T>(high));
    }
    for (; k < last; ++k) {
        const auto [low, high] = untangled<T>(from[k], from[half - k], factors[k], direction);
        to[k] = low;
        to[half - k] = high;
    }
}

template <typename T>
constexpr Loops<T> loops_for{.lanes = lanes<T>,
                             .load_rows = load_rows<T>,
                             .store_rows = store_rows<T>,
                             .load_columns = load_columns<T>,
                             .store_columns = store_columns<T>,
                             .run_pass = run_pass<T>,
                             .multiply = multiply<T>,
                             .untangle = untangle<T>};

}  // namespace
}  // namespace keel::cpu::fft

namespace keel::cpu {

const FftLoops& find_fft_loops() noexcept {
    static constexpr FftLoops loops{fft::loops_for<float>, fft::loops_for<double>};
    return loops;
}

}  // namespace keel::cpu
