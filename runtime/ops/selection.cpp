#include "ops/selection.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace keel {
namespace {

bool is_array(const Index& index) noexcept {
    return index.array() != nullptr;
}

// Beside an array, NumPy takes an integer as one too.
bool is_advanced(const Index& index) noexcept {
    return is_array(index) || index.kind() == Index::Kind::Position;
}

std::size_t axes_covered(const Index& index) {
    if (is_array(index)) return index.array()->dtype() == bool_ ? index.array()->ndim() : 1;
    return index.kind() == Index::Kind::Position || index.kind() == Index::Kind::Slice ? 1 : 0;
}

// A mask with no axes stands for a new one.
std::vector<Index> with_arrays_as_slices(std::string_view function,
                                         std::span<const Index> subscript) {
    std::vector<Index> basic;
    for (const Index& index : subscript) {
        if (!is_array(index)) {
            basic.push_back(index);
            continue;
        }
        const DType dtype = node_of(function, *index.array()).dtype();
        if (is_inexact(dtype)) {
            fail(StatusCode::InvalidType, "{}: an index array holds integers or bool, not {}",
                 function, dtype);
        }
        basic.insert(basic.end(), axes_covered(index), slice());
        if (axes_covered(index) == 0) basic.emplace_back(newaxis);
    }
    return basic;
}

// The Array API standard lets a mask have size 0 along any axis, and then it picks nothing.
Array stretched_if_empty(const Array& mask, const Shape& sizes) {
    const auto fits = [](std::int64_t own, std::int64_t size) { return own == size || own == 0; };
    const bool stretches = mask.size() == 0 && std::ranges::equal(mask.shape(), sizes, fits);
    return stretches ? zeros(sizes, bool_, mask.session()) : mask;
}

Array times(const Array& index, std::int64_t stride) {
    return stride == 1 ? index : index * stride;
}

// How far row-major positions in `covered` are from its first, under these strides.
Array distance(const Array& index, const Shape& covered, const std::int64_t* strides) {
    bool is_even = true;
    for (std::size_t axis = 1; axis < covered.size(); ++axis) {
        is_even = is_even && strides[axis - 1] == strides[axis] * covered[axis];
    }
    if (is_even) return times(index, strides[covered.size() - 1]);
    Array sum = zeros_like(index);
    for (const Array& coordinate : unravel(index, covered)) sum += times(coordinate, *strides++);
    return sum;
}

// Whether a view has each element of its source exactly once, as a transpose or a flip has.
bool is_rearrangement(const Shape& shape, const Dims& strides, std::int64_t source_size) {
    std::int64_t covered = 1;
    for (std::size_t round = 0; round < shape.size(); ++round) {
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            if (std::abs(strides[axis]) == covered) covered *= shape[axis];
        }
    }
    return covered == source_size && covered == element_count(shape);
}

}  // namespace

Array checked_indices(std::string_view function, const Array& indices, const Array& x,
                      std::size_t axis, CheckReport report) {
    if (indices.size() == 0) return astype(indices, int64);
    const bool is_signed = kind_of(indices.dtype()) == DTypeKind::Signed;
    const Shape shape = x.shape();
    Array wide = astype(indices, int64);
    // 0, -1, 1, -2, … become 0, 1, 2, 3, …, so the greatest is the index that reaches farthest.
    const Array farthest = max(astype(is_signed ? (wide << 1) ^ (wide >> 63) : indices, uint64));
    const auto judge = [function, shape, axis, is_signed](std::uint64_t reach) {
        if (std::cmp_less(is_signed ? reach / 2 : reach, shape[axis])) return Status();
        const Scalar index = is_signed
                                 ? Scalar(static_cast<std::int64_t>((reach / 2) ^ (0 - reach % 2)))
                                 : Scalar(reach);
        return failure(StatusCode::OutOfRange,
                       "{}: an index array holds {}, which is out of range for axis {} of shape {}",
                       function, to_string(index), axis, shape);
    };
    if (is_signed) wide = where(wide < 0, wide + shape[axis], wide);
    return to_array(graph::checked(NodeRef(node_of(function, wide)),
                                   NodeRef(node_of(function, farthest)), judge, report));
}

Array skipping_strays(const Array& positions, const Array& indices, std::int64_t size) {
    // Far enough below 0 that no position within an array brings it back.
    return where(astype(indices, uint64) < size, positions, INT64_MIN / 2);
}

Selection::Selection(std::string_view function, const Array& x, std::span<const Index> subscript,
                     CheckReport report)
    : function_(function), x_(x), report_(report) {
    const Shape& whole = node_of(function, x).shape();
    if (std::ranges::none_of(subscript, is_array)) {
        part_ = apply_subscript(function, whole, subscript);
        return;
    }
    part_ = apply_subscript(function, whole, with_arrays_as_slices(function, subscript));
    std::size_t skipped = whole.size();
    for (const Index& index : subscript) skipped -= axes_covered(index);
    place_picks(subscript, skipped);
}

void Selection::place_picks(std::span<const Index> subscript, std::size_t skipped) {
    const auto first = std::ranges::find_if(subscript, is_advanced);
    const auto count = std::ranges::count_if(subscript, is_advanced);
    const bool are_adjacent = std::all_of(first, first + count, is_advanced);

    std::size_t axis = 0;
    std::size_t whole_axis = 0;
    for (const Index& index : subscript) {
        if (&index == &*first && are_adjacent) block_axis_ = axis;
        const bool is_ellipsis = index.kind() == Index::Kind::Ellipsis;
        const std::size_t covered = is_ellipsis ? skipped : axes_covered(index);
        std::size_t made = is_ellipsis ? skipped : std::max<std::size_t>(covered, 1);
        if (index.kind() == Index::Kind::Position) made = 0;
        if (is_array(index)) {
            Array array = beside(function_, *index.array(), x_);
            const Shape sizes(std::span(part_.shape.begin() + axis, made));
            const bool is_mask = array.dtype() == bool_;
            if (is_mask) array = stretched_if_empty(array, sizes);
            if (is_mask && covered > 0 && array.shape() != sizes) {
                fail(StatusCode::OutOfRange,
                     "{}: a mask of shape {} does not match shape {} from axis {} on", function_,
                     array.shape(), x_.shape(), whole_axis);
            }
            picks_.push_back({array, axis, whole_axis, sizes, is_mask});
        }
        axis += made;
        whole_axis += covered;
    }
}

const Array* Selection::whole_mask() const noexcept {
    const bool is_whole =
        picks_.size() == 1 && picks_[0].is_mask && !shape_ && picks_[0].covered == part_.shape;
    return is_whole ? &picks_[0].index : nullptr;
}

Array Selection::read_part() const {
    return to_array(graph::view(NodeRef(node_of(function_, x_)), part_.shape, part_.layout));
}

bool Selection::is_picked(std::size_t axis) const noexcept {
    return std::ranges::any_of(picks_, [&](const Pick& pick) {
        return axis >= pick.axis && axis < pick.axis + pick.covered.size();
    });
}

const Shape& Selection::shape() {
    if (!has_arrays()) return part_.shape;
    if (!shape_) resolve();
    return *shape_;
}

// Turns each pick into positions within the axes that it covers.
void Selection::resolve() {
    for (Pick& pick : picks_) {
        pick.index = pick.is_mask
                         ? flat_nonzero(pick.index)
                         : checked_indices(function_, pick.index, x_, pick.whole_axis, report_);
        block_ = broadcast_shapes(function_, block_, pick.index.shape());
    }
    for (const Pick& pick : picks_) {
        if (element_count(pick.covered) > 0 || element_count(block_) == 0) continue;
        fail(StatusCode::OutOfRange, "{}: every index is out of range for axis {} of shape {}",
             function_, pick.whole_axis, x_.shape());
    }

    Shape shape = block_;
    for (std::size_t axis = 0; axis < part_.shape.size(); ++axis) {
        if (!is_picked(axis)) shape.push_back(part_.shape[axis]);
    }
    std::rotate(shape.begin(), shape.begin() + block_.size(),
                shape.begin() + block_.size() + block_axis_);
    check_shape(function_, shape);
    shape_ = shape;
}

Array Selection::positions(const Node& whole, const Layout& layout, bool skips_strays) const {
    Array picked;
    for (const Pick& pick : picks_) {
        const Array own = distance(pick.index, pick.covered, layout.strides.begin() + pick.axis);
        picked = picked.valid() ? picked + own : own;
    }
    for (const Pick& pick : picks_) {
        // Beyond an axis that is the whole array, an index is already beyond that.
        const bool is_whole = picks_.size() == 1 && element_count(pick.covered) == whole.size() &&
                              layout.strides[pick.axis] == 1;
        if (skips_strays && !pick.is_mask && !is_whole)
            picked = skipping_strays(picked, pick.index, pick.covered[0]);
    }
    if (shape_->size() == block_.size() && layout.offset == 0) return picked;

    Layout others{Dims::filled(block_.size(), 0), layout.offset};
    for (std::size_t axis = 0; axis < part_.shape.size(); ++axis) {
        if (!is_picked(axis)) others.strides.push_back(layout.strides[axis]);
    }
    std::int64_t* const strides = others.strides.begin();
    std::rotate(strides, strides + block_.size(), strides + block_.size() + block_axis_);
    Shape aligned = block_;
    while (block_axis_ + aligned.size() < shape_->size()) aligned.push_back(1);
    return to_array(graph::view(graph::iota(whole.engine(), whole.shape()), *shape_, others)) +
           reshape(picked, aligned);
}

Array Selection::read() {
    if (!has_arrays()) return read_part();
    if (element_count(shape()) == 0) return zeros(shape(), x_.dtype(), x_.session());
    const auto [source, layout] = graph::unview(node_of(function_, read_part()));
    return gather(to_array(source), positions(*source, layout, false));
}

// Stored arrays are row-major, so writing to a transposed one as it stands would lay it out anew.
Array Selection::rewritten(FunctionRef<Array(const Array&, const Layout&)> write) const {
    Node& node = node_of(function_, x_);
    const auto [source, layout] = graph::unview(node);
    std::optional<Layout> in_source;
    if (source.get() != &node && is_rearrangement(node.shape(), layout.strides, source->size())) {
        in_source = compose(part_.shape, part_.layout, node.shape(), layout);
    }
    if (!in_source) return write(x_, part_.layout);
    const Array changed = write(to_array(source), *in_source);
    return to_array(graph::view(NodeRef(node_of(function_, changed)), node.shape(), layout));
}

Array Selection::with_part(const Array& values) const {
    const auto write = [&](const Array& whole, const Layout& part) {
        return to_array(graph::update(NodeRef(node_of(function_, whole)), part,
                                      NodeRef(node_of(function_, values))));
    };
    const bool is_some = values.size() > 0 && values.size() < x_.size();
    return is_some ? rewritten(write) : write(x_, part_.layout);
}

Array Selection::written(kernels::Combiner combiner, const Array& values) {
    if (!has_arrays()) return with_part(values);
    if (element_count(shape()) == 0) return x_;
    const bool are_distinct = std::ranges::any_of(
        picks_, [&](const Pick& pick) { return pick.is_mask && pick.index.shape() == block_; });
    if (are_distinct && combiner == kernels::Combiner::Last) combiner = kernels::Combiner::Only;
    return rewritten([&](const Array& whole, const Layout& part) {
        return scatter(combiner, whole, positions(node_of(function_, whole), part, true), values);
    });
}

}  // namespace keel
