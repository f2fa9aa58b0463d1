#pragma once

#include <keel/dtype.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace keel {

/// A C++ number. It is weak, as a Python number is in NumPy 2: it takes on the dtype of the array
/// that it meets, unless it is of a higher kind (bool, then integer, floating and complex).
class Scalar {
public:
    template <Element T>
    constexpr Scalar(T value) noexcept {
        if constexpr (std::is_integral_v<T>) {
            bits_ = static_cast<std::uint64_t>(+value);
            if constexpr (std::is_same_v<T, bool>) dtype_ = bool_;
            if (std::is_unsigned_v<T> && bits_ > INT64_MAX) dtype_ = uint64;
        } else if constexpr (ComplexNumber<T>) {
            dtype_ = complex128;
            bits_ = std::bit_cast<std::uint64_t>(static_cast<double>(value.real()));
            imag_ = value.imag();
        } else {
            dtype_ = float64;
            bits_ = std::bit_cast<std::uint64_t>(static_cast<double>(value));
        }
    }

    /// The dtype that the number has when it meets no array: bool, int64, float64 or complex128,
    /// or uint64 for an integer too large for int64.
    constexpr DType dtype() const noexcept { return dtype_; }

    /// The value, converted as by static_cast. A real T gets the real part.
    template <Element T>
    constexpr T as() const noexcept {
        if constexpr (ComplexNumber<T>) {
            return T(as<typename T::value_type>(), static_cast<typename T::value_type>(imag_));
        } else {
            if (dtype_ == float64 || dtype_ == complex128) {
                return static_cast<T>(std::bit_cast<double>(bits_));
            }
            if (dtype_ == uint64) return static_cast<T>(bits_);
            return static_cast<T>(static_cast<std::int64_t>(bits_));
        }
    }

    constexpr double imag() const noexcept { return imag_; }

private:
    std::uint64_t bits_ = 0;
    double imag_ = 0;
    DType dtype_ = int64;
};

}  // namespace keel
