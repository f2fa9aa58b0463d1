#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/linalg.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

#include <algorithm>

// The arrays that are made from others by their coordinates.

namespace keel {
namespace {

// The number of the diagonal on which each element of a matrix lies.
Array diagonals(std::string_view function, const Array& x) {
    if (node_of(function, x).shape().size() < 2) {
        fail(StatusCode::InvalidArgument, "{}: needs two axes or more, not shape {}", function,
             x.shape());
    }
    return coordinates(x, x.shape(-1)) - coordinates(x, x.shape(-2), 0, 2);
}

}  // namespace

std::vector<Array> meshgrid(const std::vector<Array>& arrays, const MeshgridOptions& options) {
    const bool swaps = options.indexing == MeshIndexing::Xy && arrays.size() > 1;
    const auto axis_of = [&](std::size_t number) {
        return swaps && number < 2 ? 1 - number : number;
    };
    Shape shape = Shape::filled(arrays.size(), 1);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (node_of("meshgrid", arrays[i]).shape().size() > 1) {
            fail(StatusCode::InvalidArgument, "meshgrid: takes 1-D arrays, not shape {}",
                 arrays[i].shape());
        }
        shape[axis_of(i)] = arrays[i].size();
    }
    check_shape("meshgrid", shape);

    std::vector<Array> grids;
    grids.reserve(arrays.size());
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        Shape line = Shape::filled(arrays.size(), 1);
        line[axis_of(i)] = arrays[i].size();
        grids.push_back(broadcast_to(reshape(arrays[i], line), shape));
    }
    return grids;
}

Array tril(const Array& x, const TriangleOptions& options) {
    const Array is_kept = diagonals("tril", x) <= options.k;
    return where(is_kept, x, false);
}

Array triu(const Array& x, const TriangleOptions& options) {
    const Array is_kept = diagonals("triu", x) >= options.k;
    return where(is_kept, x, false);
}

Array diag(const Array& x, const TriangleOptions& options) {
    const std::size_t rank = node_of("diag", x).shape().size();
    if (rank == 2) return linalg::diagonal(x, {.offset = options.k});
    if (rank != 1)
        fail(StatusCode::InvalidArgument, "diag: takes one axis or two, not shape {}", x.shape());
    // Clamped only so that the sum is safe. A matrix of that side is refused either way.
    const std::int64_t side =
        x.size() + std::abs(std::clamp(options.k, INT64_MIN / 2, INT64_MAX / 2));
    check_shape("diag", {side, side});
    Array flat = zeros({side * side}, x.dtype(), x.session());
    const std::int64_t first = options.k < 0 ? -options.k * side : options.k;
    flat.at(slice(first, first + x.size() * (side + 1), side + 1)) = x;
    return reshape(flat, {side, side});
}

}  // namespace keel
