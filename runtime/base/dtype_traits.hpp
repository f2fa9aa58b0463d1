#pragma once

#include <keel/dtype.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel {

/// In NumPy's order: a "same kind" cast may not go down it.
enum class DTypeKind : std::uint8_t { Bool, Unsigned, Signed, Float, Complex };

struct DTypeTraits {
    DType dtype;
    std::string_view name;
    DTypeKind kind;
    std::size_t bytes;
};

/// In the order of the enumeration.
inline constexpr auto dtype_table = std::to_array<DTypeTraits>({
    {bool_, "bool", DTypeKind::Bool, 1},
    {int8, "int8", DTypeKind::Signed, 1},
    {int16, "int16", DTypeKind::Signed, 2},
    {int32, "int32", DTypeKind::Signed, 4},
    {int64, "int64", DTypeKind::Signed, 8},
    {uint8, "uint8", DTypeKind::Unsigned, 1},
    {uint16, "uint16", DTypeKind::Unsigned, 2},
    {uint32, "uint32", DTypeKind::Unsigned, 4},
    {uint64, "uint64", DTypeKind::Unsigned, 8},
    {float32, "float32", DTypeKind::Float, 4},
    {float64, "float64", DTypeKind::Float, 8},
    {float16, "float16", DTypeKind::Float, 2},
    {bfloat16, "bfloat16", DTypeKind::Float, 2},
    {complex64, "complex64", DTypeKind::Complex, 8},
    {complex128, "complex128", DTypeKind::Complex, 16},
});

constexpr const DTypeTraits& traits(DType dtype) noexcept {
    return dtype_table[static_cast<std::size_t>(dtype)];
}

constexpr DTypeKind kind_of(DType dtype) noexcept {
    return traits(dtype).kind;
}
constexpr bool is_float(DType dtype) noexcept {
    return kind_of(dtype) == DTypeKind::Float;
}
constexpr bool is_integer(DType dtype) noexcept {
    return kind_of(dtype) == DTypeKind::Signed || kind_of(dtype) == DTypeKind::Unsigned;
}
constexpr bool is_half(DType dtype) noexcept {
    return dtype == float16 || dtype == bfloat16;
}
constexpr bool is_complex(DType dtype) noexcept {
    return kind_of(dtype) == DTypeKind::Complex;
}
/// Floating, be it real or complex.
constexpr bool is_inexact(DType dtype) noexcept {
    return kind_of(dtype) >= DTypeKind::Float;
}
/// Whether C++ and the GPU languages have the type. Backends compute in no others.
constexpr bool is_primitive(DType dtype) noexcept {
    return !is_half(dtype) && !is_complex(dtype);
}

/// The dtype of a complex dtype's parts. Any other stays as it is, here and in widened().
constexpr DType real_dtype(DType dtype) noexcept {
    if (!is_complex(dtype)) return dtype;
    return dtype == complex64 ? float32 : float64;
}
/// The dtype in which a half is computed.
constexpr DType widened(DType dtype) noexcept {
    return is_half(dtype) ? float32 : dtype;
}
/// The narrowest complex dtype that holds a floating one.
constexpr DType complex_dtype(DType dtype) noexcept {
    return real_dtype(dtype) == float64 ? complex128 : complex64;
}
/// The dtype of a mean: a floating dtype's own, and otherwise float64.
constexpr DType inexact_dtype(DType dtype) noexcept {
    return is_inexact(dtype) ? dtype : float64;
}
/// The default dtype of a sum.
constexpr DType sum_dtype(DType dtype) noexcept {
    if (is_inexact(dtype)) return dtype;
    return kind_of(dtype) == DTypeKind::Unsigned ? uint64 : int64;
}
/// The unsigned integer that is as wide as a real dtype.
constexpr DType unsigned_dtype(DType dtype) noexcept {
    switch (traits(dtype).bytes) {
        case 1: return uint8;
        case 2: return uint16;
        case 4: return uint32;
        default: return uint64;
    }
}

/// The size of an element, signed, for arithmetic with strides.
constexpr std::int64_t width_of(DType dtype) noexcept {
    return static_cast<std::int64_t>(traits(dtype).bytes);
}

/// Promotes any number of dtypes. Doing it pair by pair would depend on their order: int16 with
/// uint16 gives int32, which with float32 gives float64, although float32 holds them both.
class Promotion {
public:
    void add(DType dtype) noexcept { seen_ |= 1U << static_cast<unsigned>(dtype); }
    /// For the dtype of a C++ number, which counts only if it is of a higher kind than the rest.
    void add_weak(DType dtype) noexcept;

    /// Of no dtypes, bool.
    DType result() const noexcept;

private:
    DType of_arrays() const noexcept;

    std::uint32_t seen_ = 0;  // One bit for each dtype.
    DType weak_ = bool_;
};

/// Returns `dtype`, or throws if it is a number that names none.
DType checked_dtype(std::string_view function, DType dtype);

}  // namespace keel
