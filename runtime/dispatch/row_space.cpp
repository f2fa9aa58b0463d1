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

RowSpace::Fit RowSpace::fit(const Node& node) const {
    const Shape shape = squeezed(node.shape());
    for (const std::size_t rank : {extents_.size(), kept_rank_}) {
        if (shape.size() < rank ||
            !std::equal(shape.begin(), shape.begin() + rank, extents_.begin())) {
            continue;
        }
        if (shape.size() == rank) return Fit{rank == kept_rank_, 1};
        if (shape.size() == rank + 1 && takes_parts() && shape.back() <= max_parts) {
            return Fit{rank == kept_rank_, shape.back()};
        }
    }
    return {};
}

bool RowSpace::combines_parts(const Node& reduce) const {
    const std::optional<RowSpace> own = of(reduce);
    return own && own->length_ == fit(reduce.input(0)).parts && own->row_rank() == 1 &&
           own->rows() == reduce.size();
}

Layout RowSpace::map(Fit fit, std::int64_t part) const {
    Layout layout{Dims::filled(extents_.size(), 0), part};
    std::int64_t stride = fit.parts;
    for (std::size_t axis = fit.per_row ? kept_rank_ : extents_.size(); axis-- > 0;) {
        layout.strides[axis] = stride;
        stride *= extents_[axis];
    }
    return layout;
}

}  // namespace keel::graph
