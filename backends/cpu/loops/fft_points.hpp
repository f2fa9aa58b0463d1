#pragma once

#include "backends/cpu/loops/fft_loops.hpp"
#include "backends/cpu/loops/shuffle.hpp"
#include "backends/cpu/loops/simd.hpp"
#include "backends/cpu/loops/vector_steps.hpp"

#include <cstdint>

// Complex arithmetic on the points of a panel, and their way to and from memory.

namespace keel::cpu::fft {

template <typename T>
using Point = Complex<Vector<T>>;

/// How many T a point takes up.
template <typename T>
inline constexpr std::int64_t point_size = 2 * lanes<T>;

template <typename V>
inline Complex<V> operator+(const Complex<V>& a, const Complex<V>& b) noexcept {
    return {a.real + b.real, a.imag + b.imag};
}

template <typename V>
inline Complex<V> operator-(const Complex<V>& a, const Complex<V>& b) noexcept {
    return {a.real - b.real, a.imag - b.imag};
}

template <typename V>
inline Complex<V> operator*(const Complex<V>& a, const Complex<V>& b) noexcept {
    if constexpr (math::Reals<V>) {
        return {math::multiply_add(-a.imag, b.imag, a.real * b.real),
                math::multiply_add(a.imag, b.real, a.real * b.imag)};
    } else {
        return {a.real * b.real - a.imag * b.imag, a.imag * b.real + a.real * b.imag};
    }
}

template <typename V, typename T>
inline Complex<V> scaled(const Complex<V>& a, T factor) noexcept {
    return {a.real * factor, a.imag * factor};
}

template <typename V>
inline Complex<V> times_minus_i(const Complex<V>& a) noexcept {
    return {a.imag, -a.real};
}

template <typename T>
inline Point<T> in_every_lane(const Complex<T>& number) noexcept {
    return {splat(number.real), splat(number.imag)};
}

/// Where a point has its real parts. Taking them from the other half swaps the parts at no cost.
template <typename T>
constexpr int real_half(Direction direction) noexcept {
    return direction == Direction::Forward ? 0 : lanes<T>;
}

template <typename T>
inline Point<T> load_point(const T* point, int real = 0) noexcept {
    return {load(point + real), load(point + (lanes<T> - real))};
}

template <typename T>
inline void store_point(T* point, const Point<T>& value, int real = 0) noexcept {
    store(point + real, value.real);
    store(point + (lanes<T> - real), value.imag);
}

/// Reads a vector, or only `count` elements if that is fewer. It may be 0 or less.
template <typename T>
inline Vector<T> load_up_to(const T* source, std::int64_t count) noexcept {
    if (count >= lanes<T>) return load(source);
    return count > 0 ? load_first(source, static_cast<int>(count)) : Vector<T>{};
}

template <typename T>
inline void store_up_to(T* destination, Vector<T> vector, std::int64_t count) noexcept {
    if (count >= lanes<T>) {
        store(destination, vector);
    } else if (count > 0) {
        store_first(destination, vector, static_cast<int>(count));
    }
}

/// Neighbouring numbers, one for each lane, or `count` of them if that is fewer.
template <typename T>
inline Point<T> load_numbers(const Complex<T>* numbers, std::int64_t count = lanes<T>) noexcept {
    constexpr auto evens = [](int i) { return 2 * i; };
    constexpr auto odds = [](int i) { return 2 * i + 1; };
    const auto* parts = reinterpret_cast<const T*>(numbers);
    const Vector<T> low = load_up_to(parts, 2 * count);
    const Vector<T> high = load_up_to(parts + lanes<T>, 2 * count - lanes<T>);
    return {shuffle<T, evens>(low, high), shuffle<T, odds>(low, high)};
}

template <typename T>
inline void store_numbers(Complex<T>* numbers, const Point<T>& value,
                          std::int64_t count = lanes<T>) noexcept {
    constexpr auto low = [](int i) { return i / 2 + i % 2 * lanes<T>; };
    constexpr auto high = [](int i) { return (lanes<T> + i) / 2 + i % 2 * lanes<T>; };
    auto* parts = reinterpret_cast<T*>(numbers);
    store_up_to(parts, shuffle<T, low>(value.real, value.imag), 2 * count);
    store_up_to(parts + lanes<T>, shuffle<T, high>(value.real, value.imag), 2 * count - lanes<T>);
}

}  // namespace keel::cpu::fft
