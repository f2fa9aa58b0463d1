#include "ops/fft/decomposition.hpp"

#include "base/dtype_traits.hpp"
#include "ops/parts.hpp"
#include "ops/primitives.hpp"

#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

#include <array>
#include <bit>
#include <numbers>

namespace keel::fft {
namespace {

// A pass costs about its radix in products, so larger primes are better left to Bluestein's method.
constexpr std::array<std::int64_t, 5> radices{4, 2, 3, 5, 7};

// exp(±2πi · step / steps), for int64 steps of 0 or more. Whole quarter turns are taken off in
// integers, so they are exact, and the angle that is left is small.
Array roots_of_unity(const Array& step, std::int64_t steps, DType dtype, Direction direction) {
    const Array quarters = floor_divide(8 * step + steps, 2 * steps);
    const Array rest = astype(4 * step - quarters * steps, real_dtype(dtype));
    const Array angle = rest * (std::numbers::pi / 2 / static_cast<double>(steps));
    const Array is_turned = (quarters & 1) != 0;
    const Array sign = astype(1 - (quarters & 2), angle.dtype());
    const Array cosine = cos(angle);
    const Array sine = sin(angle);
    return make_complex(where(is_turned, -sine, cosine) * sign,
                        where(is_turned, cosine, sine) * sign * static_cast<int>(direction));
}

bool is_smooth(std::int64_t length) noexcept {
    for (const std::int64_t radix : radices) {
        while (length % radix == 0) length /= radix;
    }
    return length == 1;
}

// Stockham's method. Between passes, a row holds transforms of length `done` of its `left`
// interleaved subsequences. A pass joins `radix` of them: each new element is a polynomial in one
// root of unity, with an element of each as its coefficients. So nothing is ever reordered.
Array stockham(Array rows, const Array& roots) {
    const std::int64_t batch = rows.shape(0);
    const std::int64_t length = rows.shape(1);
    std::int64_t left = length;
    for (const std::int64_t radix : radices) {
        while (left % radix == 0) {
            const std::int64_t done = length / left;
            left /= radix;
            const Array parts = reshape(rows, {batch, 1, done, radix, left});
            const Array root = reshape(roots(slice({}, {}, left)), {radix, done, 1});
            rows = at_axis(parts, 3, radix - 1);
            for (std::int64_t part = radix - 2; part >= 0; --part)
                rows = rows * root + at_axis(parts, 3, part);
        }
    }
    return reshape(rows, {batch, length});
}

Array roots_for(const Array& like, std::int64_t length, Direction direction) {
    return roots_of_unity(coordinates(like, length), length, like.dtype(), direction);
}

// Bluestein's method: jk = (j² + k² - (j - k)²) / 2 makes the transform a convolution with a chirp,
// which longer transforms of a convenient length can do.
Array bluestein(const Array& rows, Direction direction) {
    const std::int64_t length = rows.shape(1);
    const auto power =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(2 * length - 1)));
    const std::int64_t padded = power / 4 * 3 >= 2 * length - 1 ? power / 4 * 3 : power;
    const Array place = astype(coordinates(rows, length), uint64);
    const Array chirp = roots_of_unity(astype(place * place % (2 * length), int64), 2 * length,
                                       rows.dtype(), direction);

    Array filter = pad(conj(chirp), {{0, padded - length}});
    filter.at(slice({}, padded - length, -1)) = conj(chirp)(slice(1, {}));
    const Array roots = roots_for(rows, padded, Direction::Forward);
    const Array response = on_parts(stockham(filter(newaxis), roots),
                                    [&](const Array& part) { return part / padded; });
    const Array spectrum = stockham(pad(rows * chirp, {{0, 0}, {0, padded - length}}), roots);
    // The inverse transform is the forward one between two conjugations.
    return conj(stockham(conj(spectrum * response), roots))(slice(), slice(length)) * chirp;
}

Array transform_complex(const Array& rows, Direction direction) {
    if (rows.size() == 0) return rows;
    if (!is_smooth(rows.shape(1))) return bluestein(rows, direction);
    return stockham(rows, roots_for(rows, rows.shape(1), direction));
}

}  // namespace

Array transform_in_maps(const Transform& transform, const Array& rows, std::int64_t length) {
    if (transform.symmetry != Symmetry::RealOutput) {
        const Array whole =
            transform_complex(astype(rows, complex_dtype(rows.dtype())), transform.direction);
        return transform.symmetry == Symmetry::None ? whole : whole(slice(), slice(length / 2 + 1));
    }
    // The frequencies that are their own mirror images are real, whatever was given.
    const Array inner = rows(slice(), slice(1, (length + 1) / 2));
    const Array whole =
        concat({real(rows(slice(), slice(1))), inner,
                real(rows(slice(), slice((length + 1) / 2, {}))), conj(flip(inner, 1))},
               1);
    return real(transform_complex(whole, transform.direction));
}

}  // namespace keel::fft
