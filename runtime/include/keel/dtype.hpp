#pragma once

#include <keel/export.hpp>
#include <keel/half.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace keel {

/// The type of an array's elements. Programs use the constants below.
enum class DType : std::uint8_t {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float32,
    Float64,
    Float16,
    BFloat16,
    Complex64,
    Complex128,
};

inline constexpr DType bool_ = DType::Bool;
inline constexpr DType int8 = DType::Int8;
inline constexpr DType int16 = DType::Int16;
inline constexpr DType int32 = DType::Int32;
inline constexpr DType int64 = DType::Int64;
inline constexpr DType uint8 = DType::UInt8;
inline constexpr DType uint16 = DType::UInt16;
inline constexpr DType uint32 = DType::UInt32;
inline constexpr DType uint64 = DType::UInt64;
inline constexpr DType float16 = DType::Float16;
inline constexpr DType bfloat16 = DType::BFloat16;
inline constexpr DType float32 = DType::Float32;
inline constexpr DType float64 = DType::Float64;
inline constexpr DType complex64 = DType::Complex64;
inline constexpr DType complex128 = DType::Complex128;

using Float16 = Half<10>;  ///< IEEE 754's binary16.
using BFloat16 = Half<7>;  ///< The upper half of a float.

/// A C++ integer that stands for a number: not bool, and at most 64 bits wide.
template <typename T>
concept Integer = std::integral<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

/// A std::complex of float or double. It is known by its form, as <complex> is slow to compile.
template <typename T>
concept ComplexNumber = requires(const T& number) {
    { number.real() } -> std::same_as<typename T::value_type>;
    { number.imag() } -> std::same_as<typename T::value_type>;
    requires std::same_as<typename T::value_type, float> ||
                 std::same_as<typename T::value_type, double>;
    requires sizeof(T) == 2 * sizeof(typename T::value_type);
};

/// A C++ type that has a dtype.
template <typename T>
concept Element =
    std::same_as<T, bool> || Integer<T> || std::same_as<T, float> || std::same_as<T, double> ||
    std::same_as<T, Float16> || std::same_as<T, BFloat16> || ComplexNumber<T>;

template <Element T>
inline constexpr DType dtype_of = [] {
    constexpr bool is_signed = std::is_signed_v<T>;
    if (std::is_same_v<T, bool>) return bool_;
    if (std::is_same_v<T, Float16>) return float16;
    if (std::is_same_v<T, BFloat16>) return bfloat16;
    if (ComplexNumber<T>) return sizeof(T) == 8 ? complex64 : complex128;
    if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? float32 : float64;
    switch (sizeof(T)) {
        case 1: return is_signed ? int8 : uint8;
        case 2: return is_signed ? int16 : uint16;
        case 4: return is_signed ? int32 : uint32;
        default: return is_signed ? int64 : uint64;
    }
}();

/// The size of one element in bytes.
KEEL_API std::size_t itemsize(DType dtype);

/// The dtype in which two arrays are combined, by NumPy 2's rules.
KEEL_API DType result_type(DType a, DType b);

/// NumPy's name for the dtype, such as "float32".
KEEL_API std::string_view to_string(DType dtype);
KEEL_API std::ostream& operator<<(std::ostream& out, DType dtype);

}  // namespace keel
