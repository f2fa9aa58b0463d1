#pragma once

#include "conformance/reference/table.hpp"

#include <keel/array.hpp>
#include <keel/session.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

// Inputs for tests, made both for Keel and for the reference.

namespace keel::reference {

/// SplitMix64. Unlike <random>'s distributions, it draws the same with every standard library.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    std::uint64_t bits();
    /// Both ends are included.
    std::int64_t between(std::int64_t low, std::int64_t high);
    std::size_t below(std::size_t end) { return bits() % end; }
    bool percent(int chance) { return between(1, 100) <= chance; }

    template <typename Range>
    const auto& pick(const Range& range) {
        return range[below(std::size(range))];
    }

private:
    std::uint64_t state_;
};

Number uniform(Random& random, Number low, Number high);

/// Whether KEEL_TEST_SAMPLE is 1, which asks for fewer combinations on a slow device.
bool is_sampling();

/// All of `dtypes`, or when sampling one that depends on the salt: two, if there are over eight.
std::vector<DType> sampled(std::span<const DType> dtypes, std::string_view salt);

/// Zeros, ones, the ends of the range, shift widths, halves, subnormals, infinities and NaN.
Table edge_values(DType dtype);

/// Both parts of a complex number are drawn alike, except that NearOne is near 1 + 0i.
enum class Values : std::uint8_t {
    Small,    ///< Whole numbers from -4 to 4, so there are ties, and sums are exact.
    Spread,   ///< Integers of any size; floats of up to 16 in size, with every digit in use.
    NearOne,  ///< Odd integers, and floats close to 1, so long products stay telling.
    Edges,
};

Table random_table(Random& random, DType dtype, const Shape& shape, Values values);

/// Copies through the raw-memory form of asarray(), and through copy_to().
Array upload(const Table& table, OptionalSession session = {});
Table download(const Array& array);

/// One value, as Keel has it and as it should be.
struct Twin {
    Array actual;
    Table expected;
};

Twin twin(Table table, OptionalSession session = {});

enum class Layout : std::uint8_t {
    Dense,
    Offset,       ///< Dense, but starting at an unaligned address.
    Padded,       ///< Gaps between the rows.
    Stepped,      ///< Every other element of each row.
    Reversed,     ///< Along all axes.
    Transposed,   ///< Column-major.
    SameRows,     ///< Broadcast along the first axis.
    SameColumns,  ///< Broadcast along the last axis.
    Pending,      ///< Not yet computed.
};

inline constexpr std::array all_layouts{Layout::Dense,    Layout::Offset,      Layout::Padded,
                                        Layout::Stepped,  Layout::Reversed,    Layout::Transposed,
                                        Layout::SameRows, Layout::SameColumns, Layout::Pending};

std::string_view name(Layout layout);

/// Random values, which Keel holds in the given layout.
Twin sample(Random& random, DType dtype, const Shape& shape, Values values,
            Layout layout = Layout::Dense, OptionalSession session = {});

/// 0, 1, … `rank - 1`.
Dims all_axes(std::size_t rank);

/// Rank 32, with 72 elements.
Shape highest_rank_shape();

}  // namespace keel::reference
