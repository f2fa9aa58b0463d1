#include "conformance/reference/samples.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <span>
#include <type_traits>
#include <utility>

namespace keel::reference {
namespace {

/// Calls `visitor` with a value of the C++ type of `dtype`.
template <typename Visitor>
auto with_element_type(DType dtype, Visitor visitor) {
    switch (dtype) {
        case DType::Bool: return visitor(bool{});
        case DType::Int8: return visitor(std::int8_t{});
        case DType::Int16: return visitor(std::int16_t{});
        case DType::Int32: return visitor(std::int32_t{});
        case DType::Int64: return visitor(std::int64_t{});
        case DType::UInt8: return visitor(std::uint8_t{});
        case DType::UInt16: return visitor(std::uint16_t{});
        case DType::UInt32: return visitor(std::uint32_t{});
        case DType::UInt64: return visitor(std::uint64_t{});
        case DType::Float32: return visitor(float{});
        case DType::Float16: return visitor(Float16{});
        case DType::BFloat16: return visitor(BFloat16{});
        case DType::Complex64: return visitor(std::complex<float>{});
        case DType::Complex128: return visitor(std::complex<double>{});
        default: return visitor(double{});
    }
}

/// Bytes stand in for bool, so that a result other than 0 or 1 is seen as it is.
template <typename T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <typename T>
constexpr bool is_half_type = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

template <typename T>
T stored_element(const Table& table, std::size_t i) {
    if constexpr (ComplexNumber<T>) {
        return T(std::complex<Number>(table.values[i], table.imaginary.at(i)));
    } else if constexpr (is_half_type<T>) {
        return T::from_bits(to_half_bits(table.values[i], table.dtype));
    } else {
        return static_cast<T>(table.values[i]);
    }
}

template <typename T>
void append_stored(Table& table, T element) {
    if constexpr (ComplexNumber<T>) {
        table.values.push_back(element.real());
        table.imaginary.push_back(element.imag());
    } else if constexpr (is_half_type<T>) {
        table.values.push_back(from_half_bits(element.bits(), table.dtype));
    } else {
        table.values.push_back(element);
    }
}

std::vector<Number> float_edges(DType dtype) {
    const Number epsilon = epsilon_of(dtype);
    const Number all_whole = 1 / epsilon;
    std::vector<Number> sizes{0,   1,   2,     3,     7,      0.1, 0.5,    1.5,
                              2.5, 128, 255.9, 65536, 0x1p31, 3e9, 0x1p63, 0x1p64};
    sizes.insert(sizes.end(),
                 {0.5L - epsilon / 4, all_whole - 0.5L, all_whole + 1,
                  least_normal(dtype) * epsilon, least_normal(dtype), highest(dtype), inf});
    std::vector<Number> values{nan};
    for (const Number size : sizes) {
        if (std::isfinite(size) && size > highest(dtype)) continue;
        values.push_back(convert(size, float64, dtype));
        values.push_back(-values.back());
    }
    return values;
}

Table complex_edges(DType dtype) {
    const Number tiny = least_normal(dtype) * epsilon_of(dtype);
    const Number huge = highest(dtype);
    Table table{dtype, {}, {huge, -huge, tiny, -tiny}, {huge, 1, -tiny, huge}};
    constexpr std::array<Number, 7> parts{0, -0.0L, 1, -2.5, inf, -inf, nan};
    for (const Number part : parts) {
        table.values.insert(table.values.end(), parts.size(), part);
        table.imaginary.insert(table.imaginary.end(), parts.begin(), parts.end());
    }
    table.shape = Shape(table.values.size());
    return table;
}

Number random_value(Random& random, DType dtype, Values values) {
    if (dtype == bool_) return values == Values::NearOne || random.percent(50) ? 1 : 0;
    if (values == Values::Small) {
        return static_cast<Number>(random.between(lowest(dtype) < 0 ? -4 : 0, 4));
    }
    const std::uint64_t bits = random.bits();
    if (!is_float(dtype)) return from_bits(values == Values::NearOne ? bits | 1U : bits, dtype);
    const Number unit = from_bits(bits, int64) * 0x1p-63L;
    if (values == Values::NearOne) return convert(1 + unit / 64, float64, dtype);
    return convert(unit * static_cast<Number>(1 << random.between(0, 4)), float64, dtype);
}

Twin view(const Twin& x, const Subscript& subscript) {
    return {x.actual(std::span<const Index>(subscript)), at(x.expected, subscript)};
}

}  // namespace

std::uint64_t Random::bits() {
    state_ += 0x9e3779b97f4a7c15;
    std::uint64_t mixed = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31U);
}

std::int64_t Random::between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::size_t>(high - low) + 1));
}

Number uniform(Random& random, Number low, Number high) {
    return low + (high - low) * static_cast<Number>(random.bits()) * 0x1p-64L;
}

bool is_sampling() {
    const char* value = std::getenv("KEEL_TEST_SAMPLE");
    return value != nullptr && std::string_view(value) == "1";
}

std::vector<DType> sampled(std::span<const DType> dtypes, std::string_view salt) {
    if (!is_sampling() || dtypes.empty()) return {dtypes.begin(), dtypes.end()};
    std::uint64_t seed = 0;
    for (const char letter : salt) seed = Random(seed + static_cast<unsigned char>(letter)).bits();
    const std::size_t first = seed % dtypes.size();
    if (dtypes.size() <= 8) return {dtypes[first]};
    return {dtypes[first], dtypes[(first + dtypes.size() / 2) % dtypes.size()]};
}

Table edge_values(DType dtype) {
    if (is_complex(dtype)) return complex_edges(dtype);
    std::vector<Number> values;
    if (is_float(dtype)) {
        values = float_edges(dtype);
    } else {
        const Number width = bit_width(dtype);
        const Number low = lowest(dtype);
        const Number high = highest(dtype);
        // The last two round differently when they reach float32 by way of float64.
        for (const Number value : {0.0L,
                                   1.0L,
                                   2.0L,
                                   3.0L,
                                   7.0L,
                                   100.0L,
                                   -1.0L,
                                   -2.0L,
                                   -7.0L,
                                   width - 1,
                                   width,
                                   width + 1,
                                   256.0L,
                                   low,
                                   low + 1,
                                   high - 1,
                                   high,
                                   std::ceil(high / 2),
                                   0x1p24L + 1,
                                   0x1p32L + 1,
                                   0x1p53L + 1,
                                   0x1p60L + 0x1p36L + 1,
                                   0x1p63L + 0x1p39L + 1}) {
            const bool is_new = std::ranges::count(values, value) == 0;
            if (is_new && value >= low && value <= high) values.push_back(value);
        }
    }
    return {dtype, Shape(values.size()), values};
}

Table random_table(Random& random, DType dtype, const Shape& shape, Values values) {
    Table table = filled(dtype, shape, 0);
    if (values == Values::Edges) {
        const Table edges = edge_values(dtype);
        for (Number& place : table.values) place = random.below(edges.values.size());
        return picked(edges, table);
    }
    for (Number& value : table.values) value = random_value(random, part_dtype(dtype), values);
    for (Number& value : table.imaginary) {
        value =
            random_value(random, part_dtype(dtype), values) - (values == Values::NearOne ? 1 : 0);
    }
    return table;
}

Array upload(const Table& table, OptionalSession session) {
    return with_element_type(table.dtype, [&]<typename T>(T) {
        std::vector<Stored<T>> elements(table.values.size());
        for (std::size_t i = 0; i < elements.size(); ++i) {
            elements[i] = stored_element<Stored<T>>(table, i);
        }
        return asarray(HostData(elements.data(), table.shape, table.dtype), session);
    });
}

Table download(const Array& array) {
    return with_element_type(array.dtype(), [&]<typename T>(T) {
        std::vector<Stored<T>> elements(static_cast<std::size_t>(array.size()));
        array.copy_to(std::span(reinterpret_cast<T*>(elements.data()), elements.size()));
        Table table{array.dtype(), array.shape()};
        table.values.reserve(elements.size());
        for (const Stored<T> element : elements) append_stored(table, element);
        return table;
    });
}

Twin twin(Table table, OptionalSession session) {
    return {upload(table, session), std::move(table)};
}

std::string_view name(Layout layout) {
    constexpr std::array names{"dense",      "offset",    "padded",       "stepped", "reversed",
                               "transposed", "same rows", "same columns", "pending"};
    return names.at(static_cast<std::size_t>(layout));
}

Twin sample(Random& random, DType dtype, const Shape& shape, Values values, Layout layout,
            OptionalSession session) {
    const auto stored = [&](const Shape& sizes) {
        return twin(random_table(random, dtype, sizes, values), session);
    };
    if (layout == Layout::Offset) {
        const Twin x = view(stored(count(shape) + 3), {slice(3, {})});
        return {keel::reshape(x.actual, shape), reshape(x.expected, shape)};
    }
    if (layout == Layout::Pending) {
        const Twin x = stored(shape);
        const Array mask = upload(filled(bool_, shape, 1), session);
        return {keel::where(mask, x.actual, false), x.expected};
    }
    if (layout == Layout::Dense || shape.empty()) return stored(shape);

    Shape sizes = shape;
    Dims axes = all_axes(shape.size());
    if (layout == Layout::Padded) {
        sizes.back() += 3;
        return view(stored(sizes), {ellipsis, slice(1, -2)});
    }
    if (layout == Layout::Stepped) {
        sizes.back() *= 2;
        return view(stored(sizes), {ellipsis, slice(1, {}, 2)});
    }
    if (layout == Layout::Reversed) {
        return view(stored(shape), Subscript(shape.size(), slice({}, {}, -1)));
    }
    if (layout == Layout::Transposed) {
        std::ranges::reverse(sizes);
        std::ranges::reverse(axes);
        const Twin x = stored(sizes);
        return {keel::permute_dims(x.actual, axes), permute_dims(x.expected, axes)};
    }
    sizes[layout == Layout::SameRows ? 0 : sizes.size() - 1] = 1;
    const Twin x = stored(sizes);
    return {keel::broadcast_to(x.actual, shape), broadcast_to(x.expected, shape)};
}

Dims all_axes(std::size_t rank) {
    Dims axes;
    while (axes.size() < rank) axes.push_back(static_cast<std::int64_t>(axes.size()));
    return axes;
}

Shape highest_rank_shape() {
    Shape shape = Shape::filled(max_ndim, 1);
    shape[0] = shape[7] = shape[30] = 2;
    shape[16] = shape[31] = 3;
    return shape;
}

}  // namespace keel::reference
