#include "dispatch/row_space.hpp"

#include <algorithm>

namespace keel::graph {

Shape squeezed(const Shape& shape) {
    Shape result;
    for (const std::int64_t extent : shape) {
        if (extent != 1) result.push_back(extent);
    }
    return result;
}

std::optional<RowSpace> RowSpace::of(const Node& reduce) {
    const auto& [combiner, axes] = reduce.as<Reduce>();
    if (kernels::gives_place(combiner)) return std::nullopt;
    const Shape& shape = reduce.input(0).shape();
    RowSpace space;
    std::int64_t parts = 1;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1) continue;
        if (parts > 1) return std::nullopt;
        if (axes[axis]) {
            space.length_ *= shape[axis];
            space.extents_.push_back(shape[axis]);
        } else if (space.length_ == 1) {
            ++space.kept_rank_;
            space.extents_.push_back(shape[axis]);
        } else {
            parts = shape[axis];
        }
    }
    if (parts > (space.takes_parts() ? max_parts : 1)) return std::nullopt;
    return space;
}

std::optional<RowSpace> RowSpace::with_leading_parts() const {
    if (kept_rank_ != 2 || row_rank() != 1 || extents_[0] > max_parts) return std::nullopt;
    RowSpace space;
    space.extents_ = {extents_[1], extents_[2]};
    space.kept_rank_ = 1;
    space.length_ = length_;
    if (!space.takes_leading_parts()) return std::nullopt;
    return space;
}

RowSpace::Fit RowSpace::fit(const Node& node) const {
    const Shape shape = squeezed(node.shape());
    for (const std::size_t rank : {extents_.size(), kept_rank_}) {
        const auto matches_from = [&](std::size_t axis) {
            return std::equal(extents_.begin(), extents_.begin() + rank, shape.begin() + axis);
        };
        const bool per_row = rank == kept_rank_;
        if (shape.size() == rank && matches_from(0)) return {per_row, 1};
        if (shape.size() != rank + 1) continue;
        if (takes_parts() && shape.back() <= max_parts && matches_from(0)) {
            return {per_row, shape.back()};
        }
        if (takes_leading_parts() && shape[0] <= max_parts && matches_from(1)) {
            return {per_row, shape[0], node.size() / shape[0]};
        }
    }
    return {};
}

bool RowSpace::combines_rows(const Node& reduce) const {
    const std::optional<RowSpace> own = of(reduce);
    return own && (own == *this || own->with_leading_parts() == *this);
}

bool RowSpace::combines_parts(const Node& reduce) const {
    const auto& [combiner, axes] = reduce.as<Reduce>();
    const Node& terms = reduce.input(0);
    const Fit place = fit(terms);
    if (kernels::gives_place(combiner) || reduce.size() * place.parts != terms.size()) return false;
    const Dims strides = dense_layout(terms.shape()).strides;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        if (terms.shape()[axis] > 1 && strides[axis] == place.part_stride) return axes[axis];
    }
    return false;
}

Layout RowSpace::map(Fit fit, std::int64_t part) const {
    Layout layout{Dims::filled(extents_.size(), 0), part * fit.part_stride};
    std::int64_t stride = fit.part_stride == 1 ? fit.parts : 1;
    for (std::size_t axis = fit.per_row ? kept_rank_ : extents_.size(); axis-- > 0;) {
        layout.strides[axis] = stride;
        stride *= extents_[axis];
    }
    return layout;
}

}  // namespace keel::graph
