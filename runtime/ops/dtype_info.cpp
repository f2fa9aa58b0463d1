#include "base/dtype_traits.hpp"
#include "base/failure.hpp"

#include <keel/dtype_info.hpp>

#include <cmath>

namespace keel {

bool isdtype(DType dtype, DTypeClass classes) {
    // The classes are one bit for each kind.
    const auto kind = static_cast<unsigned>(kind_of(checked_dtype("isdtype", dtype)));
    return (static_cast<unsigned>(classes) >> kind & 1) != 0;
}

bool can_cast(DType from, DType to) {
    return result_type(checked_dtype("can_cast", from), checked_dtype("can_cast", to)) == to;
}

DType result_type(const std::vector<TypeSource>& sources) {
    if (sources.empty())
        fail(StatusCode::InvalidArgument, "result_type: needs at least one dtype, array or number");
    Promotion promotion;
    for (const TypeSource& source : sources) {
        if (source.is_weak()) {
            promotion.add_weak(source.dtype());
        } else {
            promotion.add(checked_dtype("result_type", source.dtype()));
        }
    }
    return promotion.result();
}

FloatInfo finfo(DType dtype) {
    if (!is_inexact(checked_dtype("finfo", dtype))) {
        fail(StatusCode::InvalidType,
             "finfo: takes a floating or complex dtype, not {}. See iinfo()", dtype);
    }
    const DType part = real_dtype(dtype);
    const auto bits = static_cast<int>(8 * width_of(part));
    int exponent_bits = part == float64 ? 11 : 8;
    if (part == float16) exponent_bits = 5;
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const double eps = std::ldexp(1.0, exponent_bits + 1 - bits);
    const double max = std::ldexp(2 - eps, bias);
    return {bits, eps, max, -max, std::ldexp(1.0, 1 - bias), part};
}

IntegerInfo iinfo(DType dtype) {
    if (!is_integer(checked_dtype("iinfo", dtype))) {
        fail(StatusCode::InvalidType, "iinfo: takes an integer dtype, not {}. See finfo()", dtype);
    }
    const auto bits = static_cast<int>(8 * width_of(dtype));
    const std::uint64_t all_bits = UINT64_MAX >> (64 - bits);
    if (kind_of(dtype) == DTypeKind::Unsigned) return {bits, all_bits, 0, dtype};
    return {bits, all_bits / 2, -static_cast<std::int64_t>(all_bits / 2) - 1, dtype};
}

}  // namespace keel
