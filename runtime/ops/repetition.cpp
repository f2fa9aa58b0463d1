#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>
#include <keel/searching.hpp>

#include <algorithm>

// Functions that lay an array's elements out again, some of them more than once.

namespace keel {
namespace {

// Too large a size only has to stay too large.
std::int64_t saturated(__int128_t size) noexcept {
    return static_cast<std::int64_t>(std::min<__int128_t>(size, INT64_MAX));
}

Array roll_axis(const Array& x, std::size_t axis, std::int64_t shift) {
    if (x.size() == 0) return x;
    const std::int64_t cut = -(shift % x.shape()[axis]);
    if (cut == 0) return x;
    return concat({at_axis(x, axis, slice(cut, {})), at_axis(x, axis, slice(cut))}, axis);
}

// Repeats one axis as a whole, or each of its slices in place.
Array repeat_axis(std::string_view function, const Array& x, std::size_t axis, std::int64_t times,
                  bool as_whole) {
    Shape result = x.shape();
    if (times < 0)
        fail(StatusCode::InvalidArgument, "{}: {} repetitions are not 0 or more", function, times);
    result[axis] = saturated(__int128_t{result[axis]} * times);
    check_shape(function, result);
    if (element_count(result) == 0) return zeros(result, x.dtype(), x.session());

    Shape shape = x.shape();
    Layout layout = dense_layout(shape);
    for (const auto& [dims, value] :
         {std::pair(&shape, times), std::pair(&layout.strides, std::int64_t{0})}) {
        dims->push_back(value);
        std::rotate(dims->begin() + axis + (as_whole ? 0 : 1), dims->end() - 1, dims->end());
    }
    return reshape(to_array(graph::view(NodeRef(node_of(function, x)), shape, layout)), result);
}

Array repeat_by(const Along& source, const Array& repeats) {
    required_dtype("repeat", repeats, Takes::Integers);
    if (!broadcasts_to(repeats.shape(), {source.length()})) {
        fail(StatusCode::InvalidArgument,
             "repeat: repeats of shape {} need one count, or one for each of {} slices",
             repeats.shape(), source.length());
    }
    if (source.length() == 0) return source.array;
    const Array counts = broadcast_to(beside("repeat", repeats, source.array), {source.length()});
    const Array wide =
        astype(counts.dtype() == uint64 ? minimum(counts, INT64_MAX) : counts, int64);
    const Array ends = cumulative_sum(wide);
    // A sum of counts that overflows is negative where it first does.
    const auto summary = stack({min(wide), min(ends), ends(-1)}).to_vector<std::int64_t>();
    if (summary[0] < 0)
        fail(StatusCode::InvalidArgument, "repeat: {} repetitions are not 0 or more", summary[0]);
    Shape shape = source.array.shape();
    shape[source.axis] = summary[1] < 0 ? INT64_MAX : summary[2];
    check_shape("repeat", shape);
    const Array places = coordinates(wide, shape[source.axis], source.axis, shape.size());
    return gather_along(source.array, searchsorted(ends, places, {.side = SearchSide::Right}),
                        source.axis);
}

// Which element of an axis of this size belongs at each place, counted from its first.
Array padding_source(const Array& place, std::int64_t size, PadMode mode) {
    if (mode == PadMode::Edge || size == 1) return clip(place, 0, size - 1);
    if (mode == PadMode::Wrap) return place % size;
    const bool repeats_edge = mode == PadMode::Symmetric;
    const std::int64_t period = 2 * size - (repeats_edge ? 0 : 2);
    const Array phase = place % period;
    return where(phase < size, phase, period - (repeats_edge ? 1 : 0) - phase);
}

Array filled_like(const Array& x, const Shape& shape, Scalar value) {
    return to_array(
        graph::constant(node_of("pad", x).engine(), shape, checked_value("pad", value, x.dtype())));
}

// Only the margins are gathered, since the rest can be copied in runs.
Array pad_axis(const Array& x, std::size_t axis, Padding widths, const PadOptions& options) {
    if (widths.before == 0 && widths.after == 0) return x;
    const std::int64_t size = x.shape()[axis];
    const auto margin = [&](std::int64_t start, std::int64_t width) {
        Shape shape = x.shape();
        shape[axis] = width;
        if (options.mode == PadMode::Constant)
            return filled_like(x, shape, options.constant_values);
        const Array places = coordinates(x, width, axis, shape.size()) + start;
        return gather_along(x, padding_source(places, size, options.mode), axis);
    };
    return concat({margin(-widths.before, widths.before), x, margin(size, widths.after)}, axis);
}

}  // namespace

Array roll(const Array& x, const Dims& shifts, const Axes& axes) {
    const Shape shape = node_of("roll", x).shape();
    const Dims chosen = axes.all() ? Dims{0} : axes.list();
    if (shifts.size() != 1 && shifts.size() != chosen.size()) {
        fail(StatusCode::InvalidArgument,
             "roll: shifts {} must be one, or one for each axis that is named, and {} are", shifts,
             axes.list().size());
    }
    Array result = axes.all() ? ravel(x) : x;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        result = roll_axis(result, resolve_axis("roll", chosen[i], result.shape()),
                           shifts[shifts.size() == 1 ? 0 : i]);
    }
    return reshape(result, shape);
}

Array tile(const Array& x, const Dims& repetitions) {
    const std::size_t rank = std::max(node_of("tile", x).shape().size(), repetitions.size());
    Array result = broadcast_to(x, broadcast_shapes("tile", x.shape(), Shape::filled(rank, 1)));
    for (std::size_t from_end = 1; from_end <= repetitions.size(); ++from_end) {
        result = repeat_axis("tile", result, rank - from_end,
                             repetitions[repetitions.size() - from_end], true);
    }
    return result;
}

Array repeat(const Array& x, Operand repeats, OptionalAxis axis) {
    const Along source = along("repeat", x, axis);
    if (repeats.array() != nullptr) return repeat_by(source, *repeats.array());
    if (!is_integer(repeats.scalar().dtype())) {
        fail(StatusCode::InvalidType, "repeat: takes an integer number of repetitions, not {}",
             to_string(repeats.scalar()));
    }
    const auto times = checked_value("repeat", repeats.scalar(), int64).get<std::int64_t>();
    return repeat_axis("repeat", source.array, source.axis, times, false);
}

Array pad(const Array& x, const std::vector<Padding>& widths, const PadOptions& options) {
    const Shape inner = node_of("pad", x).shape();
    if (widths.size() != 1 && widths.size() != inner.size()) {
        fail(StatusCode::InvalidArgument,
             "pad: {} pairs of widths are not one, or one for each axis of shape {}", widths.size(),
             inner);
    }
    Shape shape = inner;
    std::vector<Index> middle;
    int padded_axes = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const auto [before, after] = widths[widths.size() == 1 ? 0 : axis];
        if (before < 0 || after < 0) {
            fail(StatusCode::InvalidArgument, "pad: widths {} and {} must be 0 or more", before,
                 after);
        }
        shape[axis] = saturated(__int128_t{inner[axis]} + before + after);
        check_shape("pad", shape);
        if (inner[axis] == 0 && shape[axis] > 0 && options.mode != PadMode::Constant) {
            fail(StatusCode::InvalidArgument,
                 "pad: axis {} of shape {} is empty, so only a constant can pad it", axis, inner);
        }
        middle.emplace_back(slice(before, before + inner[axis]));
        if (shape[axis] != inner[axis]) ++padded_axes;
    }

    // Each axis that is padded by itself costs a pass, and filling first costs two in all.
    if (options.mode == PadMode::Constant && padded_axes != 1) {
        Array result = filled_like(x, shape, options.constant_values);
        result.at(std::span<const Index>(middle)) = x;
        return result;
    }
    Array result = x;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        result = pad_axis(result, axis, widths[widths.size() == 1 ? 0 : axis], options);
    }
    return result;
}

Array pad(const Array& x, std::int64_t width, const PadOptions& options) {
    return pad(x, std::vector<Padding>{{width, width}}, options);
}

}  // namespace keel
