#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>

#include <cstdint>
#include <optional>
#include <vector>

// Positions and counts are int64. Where a result's shape depends on the elements, as with nonzero()
// and the unique functions, the call waits for them.

namespace keel {

/// For each axis, the coordinates of the elements that are not zero, in row-major order.
KEEL_API std::vector<Array> nonzero(const Array& x);

enum class SearchSide : std::uint8_t { Left, Right };

struct SearchOptions {
    SearchSide side = SearchSide::Left;  ///< Which side of equal elements.
    std::optional<Array> sorter{};  ///< The positions that sort the array, if it is not sorted.
};

/// Where each value would go in an ascending 1-D array, in the order of sort().
KEEL_API Array searchsorted(const Array& sorted, Operand values, const SearchOptions& options = {});

struct IsinOptions {
    bool invert = false;
};

/// Whether each element of `x` equals any of `candidates`.
KEEL_API Array isin(Operand x, Operand candidates, const IsinOptions& options = {});

// The distinct elements of the flattened array, in ascending order. Each NaN is distinct, and the
// two zeros are not.

struct UniqueAll {
    Array values;
    Array indices;          ///< Where each first occurs in the flattened array.
    Array inverse_indices;  ///< For each element of the array, its place in `values`.
    Array counts;
};
struct UniqueCounts {
    Array values;
    Array counts;
};
struct UniqueInverse {
    Array values;
    Array inverse_indices;
};

KEEL_API UniqueAll unique_all(const Array& x);
KEEL_API UniqueCounts unique_counts(const Array& x);
KEEL_API UniqueInverse unique_inverse(const Array& x);
KEEL_API Array unique_values(const Array& x);

}  // namespace keel
