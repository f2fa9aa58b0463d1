#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "nn/float_call.hpp"
#include "nn/windows.hpp"
#include "ops/custom_rule.hpp"

#include <keel/creation.hpp>
#include <keel/gradients.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>

#include <algorithm>
#include <span>

// A convolution is the product of the weights with a matrix that has a column for each window. That
// is several times the size of the images, so it is made for one tile of the result at a time.

namespace keel::nn {
namespace {

constexpr std::int64_t most_column_bytes = 16 << 20;

/// Some images, or some rows of one.
struct Tile {
    Slice images;
    Slice rows_read;
    Slice rows_written;
    Sweeps sweeps;
};

Shape result_shape(std::int64_t images, std::int64_t outputs, const Sweeps& sweeps) {
    Shape shape{images, outputs};
    for (const Sweep& sweep : sweeps) shape.push_back(sweep.places);
    return shape;
}

/// The images, the weight in the working dtype, and perhaps a bias that broadcasts to the result.
using Operands = std::vector<Array>;

/// What all tiles share.
struct Layer {
    std::int64_t groups;
    DType result;
};

Array convolve_whole(const Operands& in, const Sweeps& sweeps, Layer layer) {
    const Array& weight = in[1];
    const Array x = astype(in[0], weight.dtype());
    const std::int64_t outputs = weight.shape(0);
    const Shape swapped = result_shape(outputs, x.shape(0), sweeps);
    Array y = zeros(swapped, x.dtype(), x.session());
    if (x.size() > 0 && weight.size() > 0) {
        const std::int64_t depth = weight.size() / outputs;
        const Array windows = moveaxis(windows_of(x, sweeps, 0), sweeps.size() + 1, 0);
        y = matmul(reshape(weight, {layer.groups, outputs / layer.groups, depth}),
                   reshape(windows, {layer.groups, depth, -1}));
    }
    y = swapaxes(reshape(y, swapped), 0, 1);
    return astype(in.size() > 2 ? y + in[2] : y, layer.result);
}

Operands read_by(const Tile& tile, Operands in) {
    in[0] = in[0](tile.images, slice(), tile.rows_read);
    return in;
}

Tile rows_of_image(std::int64_t image, std::int64_t first, std::int64_t count, std::int64_t height,
                   Sweeps sweeps) {
    Sweep& down = sweeps.front();
    down.places = std::min(count, down.places - first);
    const std::int64_t top = (first * down.stride) - down.padding.before;
    const std::int64_t reach = ((down.places - 1) * down.stride) + down.span();
    const std::int64_t begin = std::clamp<std::int64_t>(top, 0, height);
    const std::int64_t end = std::clamp<std::int64_t>(top + reach, 0, height);
    down.padding.before = std::clamp<std::int64_t>(-top, 0, reach);
    down.padding.after = reach - down.padding.before - (end - begin);
    return {slice(image, image + 1), slice(begin, end), slice(first, first + down.places), sweeps};
}

std::vector<Tile> tiles_of(const Array& x, DType working, const Sweeps& sweeps) {
    const std::int64_t rows = sweeps.front().places;
    std::int64_t row_bytes = x.shape(1) * width_of(working);
    for (const Sweep& sweep : sweeps) row_bytes *= sweep.taps * sweep.places;
    row_bytes /= rows;
    const std::int64_t tile_rows = std::max<std::int64_t>(1, most_column_bytes / row_bytes);
    const std::int64_t tile_images = std::max<std::int64_t>(1, tile_rows / rows);

    std::vector<Tile> tiles;
    for (std::int64_t image = 0; image < x.shape(0); image += tile_images) {
        if (tile_rows >= rows) {
            tiles.push_back({slice(image, image + tile_images), slice(), slice(), sweeps});
            continue;
        }
        for (std::int64_t row = 0; row < rows; row += tile_rows) {
            tiles.push_back(rows_of_image(image, row, tile_rows, x.shape(2), sweeps));
        }
    }
    return tiles;
}

// Makes each tile's columns again, since a tape would have kept them all.
Array pull_back_by_tiles(const RuleInputs& in, std::size_t operand, const std::vector<Tile>& tiles,
                         Layer layer) {
    Array total = zeros_like(in.operands[operand]);
    for (const Tile& tile : tiles) {
        const Operands parts = read_by(tile, in.operands);
        const auto convolve_with = [&](const Array& part) {
            Operands varied = parts;
            varied[operand] = part;
            return convolve_whole(varied, tile.sweeps, layer);
        };
        const Array term = vjp(convolve_with, parts[operand])
                               .pullback(in.cotangent(tile.images, slice(), tile.rows_written));
        if (operand == 0) {
            total.at(tile.images, slice(), tile.rows_read) += term;
        } else {
            total += term;
        }
    }
    return total;
}

Array convolve(const Operands& operands, const Sweeps& sweeps, Layer layer) {
    const Array& x = operands[0];
    const Array& weight = operands[1];
    if (x.size() == 0 || weight.size() == 0) return convolve_whole(operands, sweeps, layer);
    const std::vector<Tile> tiles = tiles_of(x, weight.dtype(), sweeps);
    if (tiles.size() == 1) return convolve_whole(operands, sweeps, layer);

    Operands constants = operands;
    std::ranges::transform(operands, constants.begin(), as_constant);
    Array y = zeros(result_shape(x.shape(0), weight.shape(0), sweeps), layer.result, x.session());
    for (const Tile& tile : tiles) {
        y.at(tile.images, slice(), tile.rows_written) =
            convolve_whole(read_by(tile, constants), tile.sweeps, layer);
    }
    // One operand at a time, or what they share would be held for every tile until all were read.
    return with_rule(y, operands, [tiles, layer](const RuleInputs& in) {
        std::vector<Array> totals(in.operands.size());
        for (std::size_t i = 0; i < totals.size(); ++i) {
            if (in.is_wanted[i]) totals[i] = pull_back_by_tiles(in, i, tiles, layer);
        }
        return totals;
    });
}

void check_operands(std::string_view function, std::size_t rank, const Shape& x,
                    const Shape& weight, std::int64_t groups) {
    if (x.size() != rank + 2 || weight.size() != rank + 2) {
        fail(StatusCode::InvalidArgument,
             "{0}: shapes {1} and {2} are not (batch, channels, {3}) and (outputs, channels / "
             "groups, {3})",
             function, x, weight, rank == 1 ? "length" : "height, width");
    }
    if (groups < 1 || x[1] % groups != 0 || weight[0] % groups != 0) {
        fail(StatusCode::InvalidArgument,
             "{}: groups is {}, and must divide the {} channels and the {} outputs", function,
             groups, x[1], weight[0]);
    }
    if (weight[1] != x[1] / groups) {
        fail(StatusCode::InvalidArgument,
             "{}: shape {} has {} channels in a group, and the weight {} is for {}", function, x,
             x[1] / groups, weight, weight[1]);
    }
}

Array convolution(std::string_view function, std::size_t rank, const Array& x, const Array& weight,
                  const ConvOptions& options) {
    const FloatCall call(function, x, {weight, options.bias});
    const Shape filters = weight.shape();
    check_operands(function, rank, x.shape(), filters, options.groups);
    const Sweeps sweeps = checked_sweeps(
        function, x.shape(), rank,
        {std::span(filters.begin() + 2, rank), options.stride, options.padding, options.dilation});
    const Shape shape = result_shape(x.shape(0), filters[0], sweeps);
    check_shape(function, shape);

    Operands operands{x, call.working(weight)};
    if (options.bias) operands.push_back(call.along("bias", *options.bias, shape, 1));
    return convolve(operands, sweeps, {options.groups, call.dtype()});
}

}  // namespace

Array conv1d(const Array& x, const Array& weight, const ConvOptions& options) {
    return convolution("conv1d", 1, x, weight, options);
}

Array conv2d(const Array& x, const Array& weight, const ConvOptions& options) {
    return convolution("conv2d", 2, x, weight, options);
}

}  // namespace keel::nn
