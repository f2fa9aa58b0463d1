#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/scalar.hpp>

#include <concepts>
#include <cstdint>
#include <vector>

namespace keel {

/// Classes of dtypes, as the Array API standard names them. `|` joins them.
enum class DTypeClass : std::uint8_t {
    Bool = 1,
    UnsignedInteger = 2,
    SignedInteger = 4,
    RealFloating = 8,
    ComplexFloating = 16,
    Integral = UnsignedInteger | SignedInteger,
    Numeric = Integral | RealFloating | ComplexFloating,
};

constexpr DTypeClass operator|(DTypeClass a, DTypeClass b) noexcept {
    return static_cast<DTypeClass>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

KEEL_API bool isdtype(DType dtype, DTypeClass classes);

/// Whether promoting the two gives `to`.
KEEL_API bool can_cast(DType from, DType to);

/// An argument of result_type(): a dtype, an array, or a number, which is weak.
class TypeSource {
public:
    TypeSource(DType dtype) noexcept : dtype_(dtype) {}
    TypeSource(const Array& array) : dtype_(array.dtype()) {}
    TypeSource(Scalar number) noexcept : dtype_(number.dtype()), is_weak_(true) {}
    template <Element T>
    TypeSource(T number) noexcept : TypeSource(Scalar(number)) {}

    DType dtype() const noexcept { return dtype_; }
    bool is_weak() const noexcept { return is_weak_; }

private:
    DType dtype_;
    bool is_weak_ = false;
};

/// The dtype in which all of them would be combined. Their order does not matter.
KEEL_API DType result_type(const std::vector<TypeSource>& sources);

template <std::convertible_to<TypeSource>... More>
DType result_type(const TypeSource& first, const More&... more) {
    return result_type(std::vector<TypeSource>{first, more...});
}

struct FloatInfo {
    int bits = 0;
    double eps = 0;  ///< The distance from 1 to the next number.
    double max = 0;
    double min = 0;  ///< `-max`.
    double smallest_normal = 0;
    DType dtype = float64;
};

/// The limits of a floating dtype, or of a complex one's parts.
KEEL_API FloatInfo finfo(DType dtype);

struct IntegerInfo {
    int bits = 0;
    std::uint64_t max = 0;
    std::int64_t min = 0;
    DType dtype = int64;
};

KEEL_API IntegerInfo iinfo(DType dtype);

}  // namespace keel
