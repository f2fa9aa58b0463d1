#include "base/value.hpp"

#include "base/convert.hpp"
#include "base/dtype_traits.hpp"
#include "base/visit_dtype.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <utility>

namespace keel {

Value Value::of(Scalar scalar) noexcept {
    if (scalar.dtype() == complex128) {
        return {complex128, of(scalar.as<double>()).bits, of(scalar.imag()).bits};
    }
    return visit_dtype(scalar.dtype(), [&]<typename T>() { return of(scalar.as<T>()); });
}

Value Value::load(DType dtype, const void* element) noexcept {
    const std::size_t part = traits(real_dtype(dtype)).bytes;
    Value value{.dtype = dtype};
    std::memcpy(&value.bits, element, part);
    if (is_complex(dtype)) {
        std::memcpy(&value.imag_bits, static_cast<const std::byte*>(element) + part, part);
    }
    return value;
}

void Value::store(void* element) const noexcept {
    const std::size_t part = traits(real_dtype(dtype)).bytes;
    std::memcpy(element, &bits, part);
    if (is_complex(dtype)) std::memcpy(static_cast<std::byte*>(element) + part, &imag_bits, part);
}

Value Value::real() const noexcept {
    return {real_dtype(dtype), bits};
}

Value Value::imag() const noexcept {
    return {real_dtype(dtype), imag_bits};
}

Value Value::to(DType target) const noexcept {
    if (dtype == target) return *this;
    if (is_complex(target)) {
        return {target, real().to(real_dtype(target)).bits, imag().to(real_dtype(target)).bits};
    }
    if (is_complex(dtype)) {
        const Value part = real().to(target);
        return target == bool_ && part.bits == 0 ? imag().to(bool_) : part;
    }
    if (dtype == float16) return of<float>(Float16::from_bits(get<std::uint16_t>())).to(target);
    if (dtype == bfloat16) return of<float>(BFloat16::from_bits(get<std::uint16_t>())).to(target);
    return visit_dtype(dtype, [&]<typename From>() {
        const From element = get<From>();
        if (target == float16) return of(Float16(element));
        if (target == bfloat16) return of(BFloat16(element));
        return visit_dtype(target, [&]<typename To>() { return of(convert<To>(element)); });
    });
}

bool fits(Scalar scalar, DType dtype) noexcept {
    if (is_complex(scalar.dtype())) return is_complex(dtype) || dtype == bool_;
    if (!is_integer(dtype)) return true;
    return visit_dtype(dtype, [&]<typename T>() {
        if constexpr (Integer<T>) {
            if (scalar.dtype() == uint64) return std::in_range<T>(scalar.as<std::uint64_t>());
            if (scalar.dtype() != float64) return std::in_range<T>(scalar.as<std::int64_t>());
            const double whole = std::trunc(scalar.as<double>());
            return whole >= static_cast<double>(std::numeric_limits<T>::min()) &&
                   whole < std::ldexp(1.0, std::numeric_limits<T>::digits);
        } else {
            return true;
        }
    });
}

std::string to_string(Scalar scalar) {
    if (is_complex(scalar.dtype())) {
        return fmt::format("({}{:+}j)", scalar.as<double>(), scalar.imag());
    }
    return visit_dtype(scalar.dtype(),
                       [&]<typename T>() { return fmt::format("{}", scalar.as<T>()); });
}

}  // namespace keel
