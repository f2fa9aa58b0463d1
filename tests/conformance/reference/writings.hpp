#pragma once

#include "conformance/reference/lanes.hpp"
#include "conformance/reference/samples.hpp"

#include <keel/array.hpp>

#include <cstddef>
#include <string_view>

// Writes through index arrays and masks.

namespace keel::reference {

/// A way to write, beside what it does to one element.
struct Writing {
    std::string_view name;
    void (SliceWriter::*tested)(Operand) &&;
    Entry (*merge)(DType dtype, const Entry& old, const Entry& value);
    Values values;  ///< With these, the order of the writes to one place does not show.
};

inline constexpr Writing setting{"=", &SliceWriter::operator=,
                                 [](DType, const Entry&, const Entry& value) { return value; },
                                 Values::Spread};
inline constexpr Writing adding{
    "add", &SliceWriter::add,
    [](DType dtype, const Entry& old, const Entry& value) {
        if (is_inexact(dtype)) return old + value;
        return Entry(from_bits(to_bits(old.real()) + to_bits(value.real()), dtype));
    },
    Values::Small};
inline constexpr Writing lowering{"minimum", &SliceWriter::minimum,
                                  [](DType, const Entry& old, const Entry& value) {
                                      return has_nan(value) || value.real() < old.real() ? value
                                                                                         : old;
                                  },
                                  Values::Edges};
inline constexpr Writing raising{"maximum", &SliceWriter::maximum,
                                 [](DType, const Entry& old, const Entry& value) {
                                     return has_nan(value) || value.real() > old.real() ? value
                                                                                        : old;
                                 },
                                 Values::Edges};

/// `x`, after a write to each of its flat positions `targets`, in order.
inline Table written(const Writing& writing, const Table& x, const Table& targets,
                     const Table& value) {
    Lane result = entries(x);
    const Lane source = entries(broadcast_to(astype(value, x.dtype), targets.shape));
    for (std::size_t i = 0; i < source.size(); ++i) {
        Entry& entry = result.at(static_cast<std::size_t>(targets.values[i]));
        entry = writing.merge(x.dtype, entry, source[i]);
    }
    return from_entries(x.dtype, x.shape, result);
}

}  // namespace keel::reference
