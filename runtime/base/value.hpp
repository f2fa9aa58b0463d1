#pragma once

#include <keel/dtype.hpp>
#include <keel/scalar.hpp>

#include <cstdint>
#include <cstring>
#include <string>

namespace keel {

/// One element of any dtype, held in the first bytes of `bits`. A complex one has its real part
/// there, and the other likewise in `imag_bits`.
struct Value {
    DType dtype = DType::Bool;
    std::uint64_t bits = 0;
    std::uint64_t imag_bits = 0;

    template <Element T>
        requires(!ComplexNumber<T>)
    static Value of(T element) noexcept {
        Value value{.dtype = dtype_of<T>};
        std::memcpy(&value.bits, &element, sizeof(T));
        return value;
    }
    static Value of(Scalar scalar) noexcept;

    /// From and to an element as it lies in an array.
    static Value load(DType dtype, const void* element) noexcept;
    void store(void* element) const noexcept;

    /// T must be the C++ type of `dtype`, or for a half its bits.
    template <typename T>
    T get() const noexcept {
        T element;
        std::memcpy(&element, &bits, sizeof(T));
        return element;
    }

    // A real value is its own real part, and its other is 0.
    Value real() const noexcept;
    Value imag() const noexcept;

    /// Converts as a kernel's cast does.
    Value to(DType target) const noexcept;
};

/// Whether the number keeps its value in `dtype`, apart from rounding. Only an integer dtype can
/// say no, or a real one to a complex number.
bool fits(Scalar scalar, DType dtype) noexcept;

std::string to_string(Scalar scalar);

}  // namespace keel
