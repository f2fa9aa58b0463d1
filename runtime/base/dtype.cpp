#include "base/dtype_traits.hpp"
#include "base/failure.hpp"

#include <keel/dtype.hpp>

#include <algorithm>
#include <bit>
#include <ostream>

namespace keel {
namespace {

// Between a number and an array, signed and unsigned integers are one kind.
DTypeKind weak_kind(DType dtype) noexcept {
    return is_integer(dtype) ? DTypeKind::Signed : kind_of(dtype);
}

}  // namespace

DType checked_dtype(std::string_view function, DType dtype) {
    if (static_cast<std::size_t>(dtype) >= dtype_table.size()) {
        fail(StatusCode::InvalidType, "{}: {} is not a dtype", function, static_cast<int>(dtype));
    }
    return dtype;
}

std::size_t itemsize(DType dtype) {
    return traits(checked_dtype("itemsize", dtype)).bytes;
}

void Promotion::add_weak(DType dtype) noexcept {
    if (weak_kind(dtype) > weak_kind(weak_) || (dtype == uint64 && weak_ == int64)) weak_ = dtype;
}

DType Promotion::result() const noexcept {
    const DType dtype = of_arrays();
    if (weak_kind(dtype) >= weak_kind(weak_)) return dtype;
    return is_float(dtype) ? complex_dtype(dtype) : weak_;
}

DType Promotion::of_arrays() const noexcept {
    if (seen_ != 0 && (seen_ & (seen_ - 1)) == 0)
        return static_cast<DType>(std::countr_zero(seen_));
    const auto has = [&](DType dtype) { return (seen_ >> static_cast<unsigned>(dtype) & 1) != 0; };
    std::array<std::size_t, 4> widest{};  // By the kind of the real part.
    for (const DTypeTraits& entry : dtype_table) {
        const DTypeTraits& part = traits(real_dtype(entry.dtype));
        std::size_t& bytes = widest[static_cast<std::size_t>(part.kind)];
        if (has(entry.dtype)) bytes = std::max(bytes, part.bytes);
    }

    DTypeKind kind = DTypeKind::Bool;
    std::size_t bytes = 1;
    std::size_t lower_bytes = 0;
    for (const DTypeKind next : {DTypeKind::Unsigned, DTypeKind::Signed, DTypeKind::Float}) {
        const std::size_t own = widest[static_cast<std::size_t>(next)];
        if (own == 0) continue;
        // A higher kind needs twice the width to hold every value of a lower one.
        kind = next;
        bytes = std::max(own, 2 * lower_bytes);
        lower_bytes = std::max(lower_bytes, own);
    }
    if (has(complex64) || has(complex128)) return bytes > 4 ? complex128 : complex64;
    if (has(bfloat16) && bytes == 2) return has(float16) ? float32 : bfloat16;
    for (const DTypeTraits& entry : dtype_table) {
        if (entry.kind == kind && entry.bytes == bytes) return entry.dtype;
    }
    return float64;
}

DType result_type(DType a, DType b) {
    Promotion promotion;
    promotion.add(checked_dtype("result_type", a));
    promotion.add(checked_dtype("result_type", b));
    return promotion.result();
}

std::string_view to_string(DType dtype) {
    return traits(checked_dtype("to_string", dtype)).name;
}

std::ostream& operator<<(std::ostream& out, DType dtype) {
    return out << to_string(dtype);
}

}  // namespace keel
