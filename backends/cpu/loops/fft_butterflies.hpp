#pragma once

#include "backends/cpu/loops/fft_points.hpp"

#include <array>
#include <cstdint>
#include <numbers>

// The passes of Cooley and Tukey's method, by decimation in time.

namespace keel::cpu::fft {

/// The points that one butterfly reads and then overwrites.
template <typename T, bool HasTwiddles>
struct Legs {
    T* first;
    std::int64_t step;
    const Complex<T>* twiddles;  ///< For each leg after the first.

    [[gnu::always_inline]] Point<T> read(int leg) const noexcept {
        const Point<T> value = load_point(first + leg * step);
        if (!HasTwiddles || leg == 0) return value;
        return value * in_every_lane(twiddles[leg - 1]);
    }
    [[gnu::always_inline]] void write(int leg, const Point<T>& value) const noexcept {
        store_point(first + leg * step, value);
    }
};

template <typename T>
[[gnu::always_inline]] inline std::array<Point<T>, 4> transform_four(const auto& legs, int first,
                                                                     int step) noexcept {
    const Point<T> a = legs.read(first);
    const Point<T> b = legs.read(first + step);
    const Point<T> c = legs.read(first + 2 * step);
    const Point<T> d = legs.read(first + 3 * step);
    const Point<T> turned = times_minus_i(b - d);
    return {(a + c) + (b + d), (a - c) + turned, (a + c) - (b + d), (a - c) - turned};
}

template <typename T, int Radix>
[[gnu::always_inline]] inline void even_butterfly(const auto& legs) noexcept {
    const auto join = [&](int leg, const Point<T>& even, const Point<T>& odd) {
        legs.write(leg, even + odd);
        legs.write(leg + Radix / 2, even - odd);
    };
    if constexpr (Radix == 2) {
        join(0, legs.read(0), legs.read(1));
    } else if constexpr (Radix == 4) {
        const std::array<Point<T>, 4> all = transform_four<T>(legs, 0, 1);
        for (int leg = 0; leg < 4; ++leg) legs.write(leg, all[leg]);
    } else {
        const auto eighth_turn = [](const Point<T>& a) {
            return scaled(a + times_minus_i(a), std::numbers::sqrt2_v<T> / 2);
        };
        const std::array<Point<T>, 4> even = transform_four<T>(legs, 0, 2);
        const std::array<Point<T>, 4> odd = transform_four<T>(legs, 1, 2);
        join(0, even[0], odd[0]);
        join(1, even[1], eighth_turn(odd[1]));
        join(2, even[2], times_minus_i(odd[2]));
        join(3, even[3], times_minus_i(eighth_turn(odd[3])));
    }
}

/// Legs `j` and `radix - j` meet conjugate roots, so their sum needs only the cosines and their
/// difference only the sines. `Room` is the radix if that is a constant, and else max_radix.
template <typename T, int Room>
[[gnu::always_inline]] inline void odd_butterfly(const auto& legs, int radix,
                                                 const Complex<T>* roots) noexcept {
    const auto add_product = [](const Point<T>& total, const Point<T>& a, T factor) -> Point<T> {
        return {math::multiply_add(a.real, splat(factor), total.real),
                math::multiply_add(a.imag, splat(factor), total.imag)};
    };
    const int pairs = radix / 2;
    std::array<Point<T>, Room / 2> sums;
    std::array<Point<T>, Room / 2> differences;
    const Point<T> first = legs.read(0);
    Point<T> total = first;
#pragma GCC unroll 3
    for (int j = 0; j < pairs; ++j) {
        const Point<T> a = legs.read(j + 1);
        const Point<T> b = legs.read(radix - 1 - j);
        sums[j] = a + b;
        differences[j] = a - b;
        total = total + (a + b);
    }
    legs.write(0, total);
    for (int k = 1; k <= pairs; ++k) {
        Point<T> cosines = first;
        Point<T> sines{};
        for (int j = 0, power = k; j < pairs; ++j) {
            cosines = add_product(cosines, sums[j], roots[power].real);
            sines = add_product(sines, differences[j], roots[power].imag);
            power += power + k < radix ? k : k - radix;
        }
        legs.write(k, cosines - times_minus_i(sines));
        legs.write(radix - k, cosines + times_minus_i(sines));
    }
}

/// A `Radix` of 0 stands for any odd one.
template <typename T, int Radix>
void run_pass_of(T* points, std::int64_t length, const Pass<T> pass) noexcept {
    const int radix = Radix == 0 ? pass.radix : Radix;
    const auto butterfly = [&](const auto& legs) __attribute__((always_inline)) {
        if constexpr (Radix != 0 && Radix % 2 == 0) {
            even_butterfly<T, Radix>(legs);
        } else {
            odd_butterfly<T, Radix == 0 ? max_radix : Radix>(legs, radix, pass.roots);
        }
    };
    const std::int64_t step = pass.span * point_size<T>;
    for (T* block = points; block != points + length * point_size<T>; block += radix * step) {
        butterfly(Legs<T, false>{block, step, nullptr});
        for (std::int64_t k = 1; k < pass.span; ++k) {
            butterfly(
                Legs<T, true>{block + k * point_size<T>, step, &pass.twiddles[k * (radix - 1)]});
        }
    }
}

template <typename T>
void run_pass(T* points, std::int64_t length, Pass<T> pass) noexcept {
    switch (pass.radix) {
        case 2: run_pass_of<T, 2>(points, length, pass); break;
        case 3: run_pass_of<T, 3>(points, length, pass); break;
        case 4: run_pass_of<T, 4>(points, length, pass); break;
        case 5: run_pass_of<T, 5>(points, length, pass); break;
        case 7: run_pass_of<T, 7>(points, length, pass); break;
        case 8: run_pass_of<T, 8>(points, length, pass); break;
        default: run_pass_of<T, 0>(points, length, pass);
    }
}

}  // namespace keel::cpu::fft
