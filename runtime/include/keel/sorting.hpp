#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

#include <cstdint>

// NaN is greater than any number. Complex numbers go by their real and then their imaginary parts,
// and those with a NaN come last, as in NumPy.

namespace keel {

struct SortOptions {
    bool descending = false;
    /// False allows any order of equal elements. At present it changes nothing.
    bool stable = true;
};

/// -0 comes before 0.
KEEL_API Array sort(const Array& x, OptionalAxis axis = -1, const SortOptions& options = {});

/// The int64 positions that sort the array. Equal elements, such as the two zeros, keep their
/// order, also when descending.
KEEL_API Array argsort(const Array& x, OptionalAxis axis = -1, const SortOptions& options = {});

enum class TopKMode : std::uint8_t { Largest, Smallest };

struct TopKOptions {
    TopKMode mode = TopKMode::Largest;
};

struct TopK {
    Array values;
    Array indices;
};

/// The `k` largest elements along an axis, largest first, or the smallest, smallest first. Of equal
/// ones it takes the earlier.
KEEL_API TopK top_k(const Array& x, std::int64_t k, Axis axis = -1,
                    const TopKOptions& options = {});

}  // namespace keel
