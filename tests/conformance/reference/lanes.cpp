#include "conformance/reference/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <tuple>

namespace keel::reference {

Lane entries(const Table& x) {
    Lane lane(x.values.begin(), x.values.end());
    for (std::size_t i = 0; i < x.imaginary.size(); ++i) lane[i].imag(x.imaginary[i]);
    return lane;
}

Table from_entries(DType dtype, const Shape& shape, const Lane& lane) {
    Table x{dtype, shape};
    x.values.resize(lane.size());
    x.imaginary.resize(is_complex(dtype) ? lane.size() : 0);
    for (std::size_t i = 0; i < x.values.size(); ++i) x.values[i] = lane[i].real();
    for (std::size_t i = 0; i < x.imaginary.size(); ++i) x.imaginary[i] = lane[i].imag();
    return x;
}

Table from_positions(const std::vector<std::int64_t>& positions) {
    return {int64, Shape(positions.size()), {positions.begin(), positions.end()}};
}

Table along(const Table& x, std::int64_t axis, DType dtype, std::int64_t length,
            const std::function<Lane(const Lane&)>& change) {
    const std::int64_t outer = count(std::vector(x.shape.begin(), x.shape.begin() + axis));
    const std::int64_t inner = count(std::vector(x.shape.begin() + axis + 1, x.shape.end()));
    const std::int64_t size = x.shape[axis];
    const Lane source = entries(x);
    Lane result(outer * length * inner);
    Lane lane(size);
    for (std::int64_t i = 0; i < outer; ++i) {
        for (std::int64_t k = 0; k < inner; ++k) {
            for (std::int64_t j = 0; j < size; ++j) lane[j] = source[(i * size + j) * inner + k];
            const Lane changed = change(lane);
            for (std::int64_t j = 0; j < length; ++j) {
                result[(i * length + j) * inner + k] = changed.at(j);
            }
        }
    }
    Shape shape = x.shape;
    shape[axis] = length;
    return from_entries(dtype, shape, result);
}

Table over(const Table& x, const Dims& axes, bool keepdims, DType dtype,
           const std::function<Entry(const Lane&)>& fold) {
    Dims order;
    Shape shape;
    std::int64_t length = 1;
    for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
        if (std::ranges::count(axes, static_cast<std::int64_t>(axis)) == 0) {
            order.push_back(static_cast<std::int64_t>(axis));
            shape.push_back(x.shape[axis]);
        } else {
            length *= x.shape[axis];
            if (keepdims) shape.push_back(1);
        }
    }
    for (const std::int64_t axis : axes) order.push_back(axis);
    const Table rows = reshape(permute_dims(x, order), {count(shape), length});
    return reshape(along(rows, 1, dtype, 1, [&](const Lane& row) { return Lane{fold(row)}; }),
                   shape);
}

bool has_nan(const Entry& entry) {
    return std::isnan(entry.real()) || std::isnan(entry.imag());
}

Lane without_nans(Lane lane) {
    std::erase_if(lane, has_nan);
    return lane;
}

Number largest_size(const Table& x) {
    Number largest = 0;
    for (const Entry& entry : entries(x)) {
        if (std::isfinite(std::abs(entry))) largest = std::max(largest, std::abs(entry));
    }
    return largest;
}

bool goes_before(const Entry& a, const Entry& b) {
    const auto key = [](const Entry& entry) {
        const bool no_real = std::isnan(entry.real());
        const bool no_imag = std::isnan(entry.imag());
        return std::tuple(no_real, no_imag, no_real ? 0 : entry.real(), no_imag ? 0 : entry.imag());
    };
    return key(a) < key(b);
}

std::vector<std::int64_t> stable_order(const Lane& lane, bool descending) {
    std::vector<std::int64_t> order(lane.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::int64_t i, std::int64_t j) {
        if (goes_before(lane[i], lane[j])) return !descending;
        return goes_before(lane[j], lane[i]) ? descending : i < j;
    });
    return order;
}

Table order_of(const Table& x, std::int64_t axis, bool descending) {
    return along(x, axis, int64, x.shape[axis], [&](const Lane& lane) {
        return entries(from_positions(stable_order(lane, descending)));
    });
}

Table sorted(const Table& x, std::int64_t axis, bool descending) {
    return along(x, axis, x.dtype, x.shape[axis], [&](Lane lane) {
        std::ranges::sort(lane, [](const Entry& a, const Entry& b) {
            if (goes_before(a, b) || goes_before(b, a)) return goes_before(a, b);
            return std::signbit(a.real()) && !std::signbit(b.real());
        });
        if (descending) std::ranges::reverse(lane);
        return lane;
    });
}

bool is_inexact(DType dtype) {
    return is_float(dtype) || is_complex(dtype);
}

DType total_dtype(DType dtype) {
    if (is_inexact(dtype)) return dtype;
    return kind(dtype) == Kind::Unsigned ? uint64 : int64;
}

DType mean_dtype(DType dtype) {
    return is_inexact(dtype) ? dtype : float64;
}

DType spread_dtype(DType dtype) {
    if (dtype == complex64) return float32;
    return is_float(dtype) ? dtype : float64;
}

}  // namespace keel::reference
