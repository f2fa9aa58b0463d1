#include "io/table/rounding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <tuple>

namespace keel::io::table {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A finite numeral's absolute value, as 0.digits × 10^exponent.
struct Decimal {
    std::int64_t exponent = 0;
    std::string digits;  ///< With no zero at either end.

    explicit Decimal(std::string_view numeral) {
        const std::size_t e = std::min(numeral.find_first_of("eE"), numeral.size());
        bool is_fraction = false;
        for (const char c : numeral.substr(0, e)) {
            if (c == '.') is_fraction = true;
            if (c == '.' || c == '-') continue;
            if (!is_fraction) ++exponent;
            if (c == '0' && digits.empty()) {
                --exponent;
            } else {
                digits += c;
            }
        }
        digits.erase(digits.find_last_not_of('0') + 1);

        constexpr std::int64_t far = std::int64_t{1} << 50;
        std::int64_t power = 0;
        for (const char c : numeral.substr(e)) {
            if (c >= '0' && c <= '9') power = std::min(far, power * 10 + (c - '0'));
        }
        exponent += numeral.find('-', e) == std::string_view::npos ? power : -power;
        if (digits.empty()) exponent = 0;
    }
};

}  // namespace

double saturated(std::string_view numeral) {
    const double size = Decimal(numeral).exponent > 0 ? infinity : 0.0;
    return numeral.starts_with('-') ? -size : size;
}

double untied(std::string_view numeral, double nearest) {
    // A tie has at most 12 significant bits, and lies well within float's range.
    const bool is_short = std::countr_zero(std::bit_cast<std::uint64_t>(nearest)) >= 41;
    if (!is_short || !(std::abs(nearest) > 0x1p-140 && std::abs(nearest) < 0x1p130)) return nearest;

    constexpr int all_digits = 120;
    std::array<char, all_digits + 16> buffer{};
    char* const end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), nearest,
                                    std::chars_format::scientific, all_digits)
                          .ptr;
    const Decimal tie({buffer.data(), end});
    const Decimal exact(numeral);
    const auto order =
        std::tie(exact.exponent, exact.digits) <=> std::tie(tie.exponent, tie.digits);
    if (std::is_eq(order)) return nearest;
    return std::nextafter(nearest, std::is_lt(order) ? 0.0 : std::copysign(infinity, nearest));
}

bool is_whole(std::string_view numeral) {
    if (numeral.find_first_of("nN") != std::string_view::npos) return false;
    const Decimal decimal(numeral);
    return decimal.exponent >= std::ssize(decimal.digits);
}

std::optional<std::uint64_t> magnitude_of(std::string_view numeral) {
    Decimal decimal(numeral);
    if (decimal.digits.empty()) return 0;
    if (decimal.exponent > std::numeric_limits<std::uint64_t>::digits10 + 1) return std::nullopt;
    std::string& digits = decimal.digits;
    digits.resize(static_cast<std::size_t>(decimal.exponent), '0');
    std::uint64_t magnitude = 0;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), magnitude);
    return result.ec == std::errc() ? std::optional(magnitude) : std::nullopt;
}

}  // namespace keel::io::table
