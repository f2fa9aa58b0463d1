#pragma once

#include <keel/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace keel {

/// Names an axis in einsum(). A letter is its own code; the axes of `...` take the codes below
/// max_ndim, counted from the right, as broadcasting aligns them.
using Label = std::size_t;
using Labels = std::vector<Label>;

inline constexpr std::size_t label_count = 128;

/// einsum()'s subscripts, with one label for each axis.
struct Subscripts {
    std::vector<Labels> inputs;
    Labels output;
    /// An input's axis has its label's size, or else size 1.
    std::array<std::int64_t, label_count> sizes{};

    Shape shape_of(const Labels& labels) const;
};

/// Throws if the text is malformed, or does not fit operands of these shapes.
Subscripts parse_subscripts(std::string_view text, const std::vector<Shape>& shapes);

}  // namespace keel
