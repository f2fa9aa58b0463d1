#include "conformance/reference/table.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace keel::reference {
namespace {

constexpr DType b = bool_;
constexpr DType i1 = int8, i2 = int16, i4 = int32, i8 = int64;
constexpr DType u1 = uint8, u2 = uint16, u4 = uint32, u8 = uint64;
constexpr DType f2 = float16, bf = bfloat16, f4 = float32, f8 = float64;
constexpr DType c8 = complex64, c16 = complex128;

// numpy.result_type of each pair, in the order of every_dtype. NumPy has no bfloat16: it promotes
// as float16 does, and the two give float32.
constexpr std::array<std::array<DType, 15>, 15> promotions{{
    {b, i1, i2, i4, i8, u1, u2, u4, u8, f4, f8, f2, bf, c8, c16},
    {i1, i1, i2, i4, i8, i2, i4, i8, f8, f4, f8, f2, bf, c8, c16},
    {i2, i2, i2, i4, i8, i2, i4, i8, f8, f4, f8, f4, f4, c8, c16},
    {i4, i4, i4, i4, i8, i4, i4, i8, f8, f8, f8, f8, f8, c16, c16},
    {i8, i8, i8, i8, i8, i8, i8, i8, f8, f8, f8, f8, f8, c16, c16},
    {u1, i2, i2, i4, i8, u1, u2, u4, u8, f4, f8, f2, bf, c8, c16},
    {u2, i4, i4, i4, i8, u2, u2, u4, u8, f4, f8, f4, f4, c8, c16},
    {u4, i8, i8, i8, i8, u4, u4, u4, u8, f8, f8, f8, f8, c16, c16},
    {u8, f8, f8, f8, f8, u8, u8, u8, u8, f8, f8, f8, f8, c16, c16},
    {f4, f4, f4, f8, f8, f4, f4, f8, f8, f4, f8, f4, f4, c8, c16},
    {f8, f8, f8, f8, f8, f8, f8, f8, f8, f8, f8, f8, f8, c16, c16},
    {f2, f2, f4, f8, f8, f2, f4, f8, f8, f4, f8, f2, f4, c8, c16},
    {bf, bf, f4, f8, f8, bf, f4, f8, f8, f4, f8, f4, bf, c8, c16},
    {c8, c8, c8, c16, c16, c8, c8, c16, c16, c8, c16, c8, c8, c8, c16},
    {c16, c16, c16, c16, c16, c16, c16, c16, c16, c16, c16, c16, c16, c16, c16},
}};

std::size_t row_of(DType dtype) {
    return static_cast<std::size_t>(std::ranges::find(every_dtype, dtype) - every_dtype.begin());
}

struct FloatFormat {
    int fraction_bits;
    int max_exponent;
};

FloatFormat format_of(DType dtype) {
    if (dtype == float16) return {10, 15};
    if (dtype == bfloat16) return {7, 127};
    return part_dtype(dtype) == float32 ? FloatFormat{23, 127} : FloatFormat{52, 1023};
}

/// The power of two at or below `value`, at which subnormal numbers count as the least normal one.
int exponent_of(Number value, DType dtype) {
    return std::ilogb(std::max(std::abs(value), least_normal(dtype)));
}

Number rounded_to_half(Number value, DType dtype) {
    if (!std::isfinite(value)) return value;
    const int last_digit = exponent_of(value, dtype) - format_of(dtype).fraction_bits;
    const Number rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_digit)), last_digit);
    return std::abs(rounded) > highest(dtype) ? std::copysign(inf, value) : rounded;
}

/// One axis of a selection: how many elements it has, and how far apart they lie in the source.
struct Walk {
    std::int64_t size;
    std::int64_t stride;
};

std::vector<Walk> row_major(const Shape& shape) {
    std::vector<Walk> walks(shape.size());
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        walks[axis] = {shape[axis], stride};
        stride *= shape[axis];
    }
    return walks;
}

void append_element(Table& to, const Table& from, std::size_t place) {
    to.values.push_back(from.values.at(place));
    if (is_complex(from.dtype)) to.imaginary.push_back(from.imaginary.at(place));
}

Table gather(const Table& x, std::int64_t first, const std::vector<Walk>& walks) {
    Table result{x.dtype};
    std::vector<std::int64_t> places{first};
    for (const Walk& walk : walks) {
        result.shape.push_back(walk.size);
        std::vector<std::int64_t> expanded;
        expanded.reserve(places.size() * static_cast<std::size_t>(walk.size));
        for (const std::int64_t place : places) {
            for (std::int64_t i = 0; i < walk.size; ++i)
                expanded.push_back(place + i * walk.stride);
        }
        places = std::move(expanded);
    }
    result.values.reserve(places.size());
    for (const std::int64_t place : places) {
        append_element(result, x, static_cast<std::size_t>(place));
    }
    return result;
}

/// The first position and the length of Python's `range(size)[slice]`.
std::pair<std::int64_t, std::int64_t> resolve(const Slice& slice, std::int64_t size) {
    const bool forward = slice.step > 0;
    const std::int64_t low = forward ? 0 : -1;
    const std::int64_t high = forward ? size : size - 1;
    const auto bound = [&](std::int64_t i) { return std::clamp(i < 0 ? i + size : i, low, high); };
    const std::int64_t start = bound(slice.start.value_or(forward ? 0 : size));
    const std::int64_t stop = bound(slice.stop.value_or(forward ? size : -size - 1));
    std::int64_t length = 0;
    for (std::int64_t i = start; forward ? i < stop : i > stop; i += slice.step) ++length;
    return {start, length};
}

}  // namespace

Kind kind(DType dtype) {
    if (dtype == bool_) return Kind::Bool;
    if (is_float(dtype)) return Kind::Float;
    if (is_complex(dtype)) return Kind::Complex;
    const bool is_signed = dtype == int8 || dtype == int16 || dtype == int32 || dtype == int64;
    return is_signed ? Kind::Signed : Kind::Unsigned;
}

bool is_float(DType dtype) {
    return dtype == float32 || dtype == float64 || dtype == float16 || dtype == bfloat16;
}

bool is_complex(DType dtype) {
    return dtype == complex64 || dtype == complex128;
}

DType part_dtype(DType dtype) {
    if (!is_complex(dtype)) return dtype;
    return dtype == complex64 ? float32 : float64;
}

int bit_width(DType dtype) {
    constexpr std::array widths{8, 8, 16, 32, 64, 8, 16, 32, 64, 32, 64, 16, 16, 64, 128};
    return widths.at(row_of(dtype));
}

Number lowest(DType dtype) {
    if (kind(dtype) >= Kind::Float) return -highest(dtype);
    return kind(dtype) == Kind::Signed ? -highest(dtype) - 1 : 0;
}

Number highest(DType dtype) {
    if (dtype == bool_) return 1;
    if (kind(dtype) >= Kind::Float) {
        return std::ldexp(2 - epsilon_of(dtype), format_of(dtype).max_exponent);
    }
    const int digits = bit_width(dtype) - (kind(dtype) == Kind::Signed ? 1 : 0);
    return static_cast<Number>(UINT64_MAX >> (64 - digits));
}

Number epsilon_of(DType dtype) {
    return std::ldexp(1.0L, -format_of(dtype).fraction_bits);
}

Number least_normal(DType dtype) {
    return std::ldexp(1.0L, 1 - format_of(dtype).max_exponent);
}

DType promote(const std::vector<DType>& dtypes) {
    // Floats go first: int16, uint16 and float32 give float32, though int32 and float32 do not.
    const auto first_float =
        std::ranges::find_if(dtypes, [](DType dtype) { return kind(dtype) >= Kind::Float; });
    DType result = first_float == dtypes.end() ? bool_ : *first_float;
    for (const DType dtype : dtypes) result = promotions.at(row_of(result)).at(row_of(dtype));
    return result;
}

std::uint64_t to_bits(Number integer) {
    return integer < 0 ? 0 - static_cast<std::uint64_t>(-integer)
                       : static_cast<std::uint64_t>(integer);
}

Number from_bits(std::uint64_t bits, DType dtype) {
    if (dtype == bool_) return bits != 0 ? 1 : 0;
    const int unused = 64 - bit_width(dtype);
    if (kind(dtype) == Kind::Unsigned) return static_cast<Number>(bits << unused >> unused);
    return static_cast<Number>(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::uint16_t to_half_bits(Number value, DType dtype) {
    const auto [fraction_bits, max_exponent] = format_of(dtype);
    int bits = 0x7FFF;
    if (!std::isnan(value)) {
        // Infinity is encoded as the next power of two would be.
        const Number size = std::min(std::abs(value), std::ldexp(2.0L, max_exponent));
        const int exponent = exponent_of(size, dtype);
        bits = ((exponent + max_exponent - 1) << fraction_bits) +
               static_cast<int>(std::ldexp(size, fraction_bits - exponent));
    }
    return static_cast<std::uint16_t>(bits + (std::signbit(value) ? 0x8000 : 0));
}

Number from_half_bits(std::uint16_t bits, DType dtype) {
    const auto [fraction_bits, max_exponent] = format_of(dtype);
    const int unit = 1 << fraction_bits;
    const int field = bits % 0x8000 / unit;
    const int fraction = bits % unit;
    Number size = std::ldexp(static_cast<Number>(field == 0 ? 2 * fraction : unit + fraction),
                             field - max_exponent - fraction_bits);
    if (field > 2 * max_exponent) size = fraction == 0 ? inf : nan;
    return bits < 0x8000 ? size : -size;
}

Number convert(Number value, DType from, DType to) {
    if (to == bool_) return value != 0 ? 1 : 0;
    if (to == float32 || to == complex64) return static_cast<float>(value);
    if (to == float64 || to == complex128) return static_cast<double>(value);
    const bool from_float = kind(from) >= Kind::Float;
    if (is_float(to)) return rounded_to_half(from_float ? value : static_cast<float>(value), to);
    if (std::isnan(value)) return 0;
    if (from_float) value = std::clamp(value, lowest(to), highest(to));
    return from_bits(to_bits(value), to);
}

std::int64_t count(const Shape& shape) {
    std::int64_t product = 1;
    for (const std::int64_t size : shape) product *= size;
    return product;
}

Table filled(DType dtype, const Shape& shape, Number value) {
    const auto size = static_cast<std::size_t>(count(shape));
    return {dtype, shape, std::vector<Number>(size, value),
            std::vector<Number>(is_complex(dtype) ? size : 0)};
}

Table counting(DType dtype, const Shape& shape) {
    Table x = filled(int64, shape, 0);
    for (std::size_t i = 0; i < x.values.size(); ++i) x.values[i] = static_cast<Number>(i);
    return astype(std::move(x), dtype);
}

Table astype(Table x, DType dtype) {
    if (x.dtype == dtype) return x;
    for (Number& value : x.values) value = convert(value, x.dtype, dtype);
    for (std::size_t i = 0; i < x.imaginary.size(); ++i) {
        x.imaginary[i] = convert(x.imaginary[i], x.dtype, dtype);
        if (dtype == bool_) x.values[i] = std::max(x.values[i], x.imaginary[i]);
    }
    x.imaginary.resize(is_complex(dtype) ? x.values.size() : 0);
    x.dtype = dtype;
    return x;
}

Table picked(const Table& x, const Table& positions) {
    Table result{x.dtype, positions.shape};
    for (const Number place : positions.values) {
        append_element(result, x, static_cast<std::size_t>(place));
    }
    return result;
}

bool broadcastable(const Shape& left, const Shape& right) {
    for (std::size_t i = 1; i <= std::min(left.size(), right.size()); ++i) {
        const std::int64_t m = left[left.size() - i];
        const std::int64_t n = right[right.size() - i];
        if (m != n && m != 1 && n != 1) return false;
    }
    return true;
}

Shape broadcast_shapes(const Shape& left, const Shape& right) {
    Shape result = left.size() >= right.size() ? left : right;
    const Shape& shorter = left.size() >= right.size() ? right : left;
    for (std::size_t i = 1; i <= shorter.size(); ++i) {
        std::int64_t& size = result[result.size() - i];
        if (size == 1) size = shorter[shorter.size() - i];
    }
    return result;
}

Table broadcast_to(const Table& x, const Shape& shape) {
    if (x.shape == shape) return x;
    std::vector<Walk> walks = row_major(x.shape);
    walks.insert(walks.begin(), shape.size() - x.shape.size(), Walk{1, 0});
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (walks[axis].size == 1) walks[axis] = {shape[axis], 0};
    }
    return gather(x, 0, walks);
}

Table reshape(Table x, const Shape& shape) {
    x.shape = shape;
    return x;
}

Table permute_dims(const Table& x, const Dims& axes) {
    const std::vector<Walk> source = row_major(x.shape);
    std::vector<Walk> walks;
    for (const std::int64_t axis : axes) walks.push_back(source.at(static_cast<std::size_t>(axis)));
    return gather(x, 0, walks);
}

Table flip(const Table& x, const Dims& axes) {
    Subscript subscript(x.shape.size(), slice());
    for (const std::int64_t axis : axes) {
        subscript.at(static_cast<std::size_t>(axis)) = slice({}, {}, -1);
    }
    return at(x, subscript);
}

Table concat(const std::vector<Table>& parts, std::size_t axis) {
    Shape shape = parts.front().shape;
    shape[axis] = 0;
    std::vector<DType> dtypes;
    for (const Table& part : parts) {
        shape[axis] += part.shape[axis];
        dtypes.push_back(part.dtype);
    }
    Table result = filled(promote(dtypes), shape, 0);
    Subscript subscript(shape.size(), slice());
    std::int64_t start = 0;
    for (const Table& part : parts) {
        subscript[axis] = slice(start, start + part.shape[axis]);
        assign(result, subscript, part);
        start += part.shape[axis];
    }
    return result;
}

Table at(const Table& x, const Subscript& subscript) {
    const std::vector<Walk> source = row_major(x.shape);
    std::size_t unnamed = source.size();
    for (const Index& index : subscript) {
        if (index.kind() == Index::Kind::Position || index.kind() == Index::Kind::Slice) --unnamed;
    }
    std::vector<Walk> walks;
    std::int64_t first = 0;
    std::size_t axis = 0;
    for (const Index& index : subscript) {
        if (index.kind() == Index::Kind::NewAxis) {
            walks.push_back({1, 0});
        } else if (index.kind() == Index::Kind::Ellipsis) {
            for (std::size_t i = 0; i < unnamed; ++i) walks.push_back(source.at(axis++));
        } else if (index.kind() == Index::Kind::Position) {
            const Walk walk = source.at(axis++);
            first += (index.position() + walk.size) % walk.size * walk.stride;
        } else {
            const Walk walk = source.at(axis++);
            const auto [start, length] = resolve(index.slice(), walk.size);
            first += start * walk.stride;
            walks.push_back({length, index.slice().step * walk.stride});
        }
    }
    while (axis < source.size()) walks.push_back(source[axis++]);
    return gather(x, first, walks);
}

void assign(Table& x, const Subscript& subscript, const Table& value) {
    const Table places = at(counting(int64, x.shape), subscript);
    const Table source = broadcast_to(astype(value, x.dtype), places.shape);
    for (std::size_t i = 0; i < places.values.size(); ++i) {
        const auto place = static_cast<std::size_t>(places.values[i]);
        x.values.at(place) = source.values[i];
        if (is_complex(x.dtype)) x.imaginary.at(place) = source.imaginary.at(i);
    }
}

}  // namespace keel::reference
