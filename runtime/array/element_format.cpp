#include "array/element_format.hpp"

#include "base/dtype_traits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace keel {
namespace {

constexpr std::size_t max_decimals = 8;

/// "-12.5e+03" is {"-12", "5", "+03"}.
struct Digits {
    std::string whole;
    std::string fraction;
    std::string exponent;
};

// Without a precision, the fewest digits that read back as the same value.
template <typename T, typename... Precision>
Digits digits_of(T value, std::chars_format notation, Precision... precision) {
    std::array<char, 64> buffer{};
    const std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value,
                                                        notation, static_cast<int>(precision)...)
                                              .ptr);
    const std::size_t e = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), e);
    return {text.substr(0, point), point < e ? text.substr(point + 1, e - point - 1) : "",
            e < text.size() ? text.substr(e + 1) : ""};
}

double number_of(Value value) noexcept {
    return value.to(float64).get<double>();
}

// The fewest digits that read back as the same value in its own dtype.
Digits shortest_digits(Value value, std::chars_format notation) {
    if (value.dtype == float32) return digits_of(value.get<float>(), notation);
    double shortest = number_of(value);
    for (int precision = 0; is_half(value.dtype); ++precision) {
        const std::string text = fmt::format("{:.{}e}", number_of(value), precision);
        std::from_chars(text.data(), text.data() + text.size(), shortest);
        if (Value::of(shortest).to(value.dtype).bits == value.bits) break;
    }
    return digits_of(shortest, notation);
}

Digits rounded_digits(Value value, std::chars_format notation) {
    Digits digits = shortest_digits(value, notation);
    if (digits.fraction.size() <= max_decimals) return digits;
    digits = digits_of(number_of(value), notation, max_decimals);
    digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
    return digits;
}

std::string non_finite(double value) {
    if (std::isnan(value)) return "nan";
    return value < 0 ? "-inf" : "inf";
}

// From this size on, a number gets an exponent.
double first_large(DType dtype, double for_float64) noexcept {
    if (is_half(dtype)) return 1e3;
    return dtype == float32 ? 1e6 : for_float64;
}

bool needs_exponent(std::span<const Value> elements) {
    double least = std::numeric_limits<double>::infinity();
    double most = 0;
    for (const Value element : elements) {
        const double size = std::abs(number_of(element));
        if (size == 0 || !std::isfinite(size)) continue;
        least = std::min(least, size);
        most = std::max(most, size);
    }
    const DType dtype = elements.front().dtype;
    const auto rounded = [&](double number) { return number_of(Value::of(number).to(dtype)); };
    return most >= first_large(dtype, 1e8) || least < rounded(1e-4) || rounded(most / least) > 1000;
}

std::vector<std::string> format_floats(std::span<const Value> elements) {
    const bool scientific = needs_exponent(elements);
    const auto notation = scientific ? std::chars_format::scientific : std::chars_format::fixed;
    std::size_t decimals = 0;
    std::size_t exponent_size = 0;
    for (const Value element : elements) {
        if (!std::isfinite(number_of(element))) continue;
        const Digits digits = rounded_digits(element, notation);
        decimals = std::max(decimals, digits.fraction.size());
        exponent_size = std::max(exponent_size, digits.exponent.size());
    }

    std::vector<std::string> texts;
    for (const Value element : elements) {
        const double value = number_of(element);
        if (!std::isfinite(value)) {
            texts.push_back(non_finite(value));
        } else if (scientific) {
            Digits digits = digits_of(value, notation, decimals);
            digits.exponent.insert(
                1, exponent_size - std::min(exponent_size, digits.exponent.size()), '0');
            texts.push_back(
                fmt::format("{}.{}e{}", digits.whole, digits.fraction, digits.exponent));
        } else {
            const Digits digits = rounded_digits(element, notation);
            texts.push_back(fmt::format("{}.{:<{}}", digits.whole, digits.fraction, decimals));
        }
    }
    return texts;
}

void align_right(std::vector<std::string>& texts, std::size_t width = 0) {
    for (const std::string& text : texts) width = std::max(width, text.size());
    for (std::string& text : texts) text.insert(0, width - text.size(), ' ');
}

std::string with_sign(const std::string& text) {
    return fmt::format("{}{}", text.starts_with('-') ? "" : "+", text);
}

// Each part is a column of its own.
std::vector<std::string> format_complex(std::span<const Value> elements) {
    std::vector<Value> reals(elements.size());
    std::vector<Value> imags(elements.size());
    std::ranges::transform(elements, reals.begin(), &Value::real);
    std::ranges::transform(elements, imags.begin(), &Value::imag);
    std::vector<std::string> texts = format_floats(reals);
    std::vector<std::string> tails = format_floats(imags);
    for (std::string& tail : tails) {
        tail = with_sign(tail);
        tail.insert(tail.find_last_not_of(' ') + 1, 1, 'j');
    }
    align_right(tails);
    for (std::size_t i = 0; i < texts.size(); ++i) texts[i] += tails[i];
    return texts;
}

// `if_whole` follows a number that has no fraction and no exponent.
std::string format_float(Value value, std::string_view if_whole) {
    const double size = std::abs(number_of(value));
    if (!std::isfinite(size)) return non_finite(number_of(value));
    const bool is_plain = size == 0 || (size >= 1e-4 && size < first_large(value.dtype, 1e16));
    const Digits digits =
        shortest_digits(value, is_plain ? std::chars_format::fixed : std::chars_format::scientific);
    const std::string number =
        digits.whole + (digits.fraction.empty() ? "" : ".") + digits.fraction;
    if (!is_plain) return fmt::format("{}e{}", number, digits.exponent);
    return fmt::format("{}{}", number, digits.fraction.empty() ? if_whole : "");
}

}  // namespace

std::vector<std::string> format_elements(std::span<const Value> elements) {
    const DType dtype = elements.front().dtype;
    std::vector<std::string> texts;
    if (is_inexact(dtype)) {
        texts = is_complex(dtype) ? format_complex(elements) : format_floats(elements);
    } else {
        for (const Value element : elements) texts.push_back(format_single(element));
    }
    align_right(texts, dtype == bool_ ? std::string_view("False").size() : 0);
    return texts;
}

std::string format_single(Value value) {
    switch (kind_of(value.dtype)) {
        case DTypeKind::Bool: return value.get<bool>() ? "True" : "False";
        case DTypeKind::Unsigned: return std::to_string(value.to(uint64).get<std::uint64_t>());
        case DTypeKind::Signed: return std::to_string(value.to(int64).get<std::int64_t>());
        case DTypeKind::Float: return format_float(value, ".0");
        case DTypeKind::Complex: break;
    }
    const std::string imag = format_float(value.imag(), "");
    if (value.bits == 0) return imag + 'j';
    return fmt::format("({}{}j)", format_float(value.real(), ""), with_sign(imag));
}

}  // namespace keel
