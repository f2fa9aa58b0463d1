#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/scalar.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <optional>
#include <vector>

// There is no generator state: an element is a pure function of the key and of its row-major
// position (Philox 4x32-10). The same key gives the same numbers, so use a new one for each draw.

namespace keel::random {

/// Names one sequence of random numbers. Different seeds give independent sequences.
class Key {
public:
    template <Integer T>
    constexpr Key(T seed) noexcept : seed_(static_cast<std::uint64_t>(seed)) {}

    constexpr std::uint64_t seed() const noexcept { return seed_; }

private:
    std::uint64_t seed_;
};

/// A key that is independent of this one, and of those for other numbers, such as a loop's steps.
KEEL_API Key fold_in(Key key, std::uint64_t number) noexcept;
/// fold_in() of 0 to `count - 1`.
KEEL_API std::vector<Key> split(Key key, Count count = 2);

struct UniformOptions {
    double low = 0;
    double high = 1;
};

/// Floats in [low, high), float64 by default, with the same bits on every device.
KEEL_API Array uniform(Key key, const Shape& shape, std::optional<DType> dtype = {},
                       OptionalSession session = {}, const UniformOptions& options = {});

struct NormalOptions {
    double loc = 0;    ///< The mean.
    double scale = 1;  ///< The standard deviation.
};

/// Normally distributed floats, float64 by default.
KEEL_API Array normal(Key key, const Shape& shape, std::optional<DType> dtype = {},
                      OptionalSession session = {}, const NormalOptions& options = {});

/// Integers in [low, high), int64 by default.
KEEL_API Array integers(Key key, Scalar low, Scalar high, const Shape& shape,
                        std::optional<DType> dtype = {}, OptionalSession session = {});

/// Bools that are true with probability `p`.
KEEL_API Array bernoulli(Key key, double p, const Shape& shape, OptionalSession session = {});
/// Likewise, with a float probability for each. Beyond 0 and 1 they count as those, and NaN as 0.
KEEL_API Array bernoulli(Key key, const Array& p);

/// The int64 numbers from 0 to `count - 1`, shuffled.
KEEL_API Array permutation(Key key, std::int64_t count, OptionalSession session = {});
/// The slices along an axis, shuffled.
KEEL_API Array permutation(Key key, const Array& x, Axis axis = 0);

}  // namespace keel::random
