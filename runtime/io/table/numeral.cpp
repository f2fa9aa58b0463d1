#include "io/table/numeral.hpp"

#include "io/table/encoding.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace keel::io::table {
namespace {

using Texts = std::initializer_list<std::string_view>;

// In UTF-8, and last in Windows-1252.
const Texts fixed_spaces = {"\u00A0", "\u202F", "\u2009", "\xA0"};

constexpr auto missing_words = std::to_array<std::string_view>(
    {"", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "\\N", "?"});

// In lower case. The last three are from older Microsoft libraries.
constexpr auto number_words = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"inf", "inf"},
    {"infinity", "inf"},
    {"\u221E", "inf"},
    {"nan", "nan"},
    {"true", "1"},
    {"false", "0"},
    {"1.#inf", "inf"},
    {"1.#ind", "nan"},
    {"1.#qnan", "nan"},
});

// Removes and returns the first of these that the text starts with.
std::string_view take(std::string_view& text, Texts prefixes) noexcept {
    for (const std::string_view prefix : prefixes) {
        if (prefix.empty() || !text.starts_with(prefix)) continue;
        text.remove_prefix(prefix.size());
        return prefix;
    }
    return {};
}

std::size_t take_digits(std::string_view& text, std::string& plain) {
    const auto count =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
}

void take_sign(std::string_view& text, std::string& plain) {
    if (take(text, {"+"}).empty() && !take(text, {"-", "\u2212"}).empty()) plain += '-';
}

std::string_view without_fixed_spaces(std::string_view text) noexcept {
    while (!take(text, fixed_spaces).empty()) {
    }
    for (const std::string_view space : fixed_spaces) {
        while (text.ends_with(space)) text.remove_suffix(space.size());
    }
    return text;
}

// The fraction and the exponent, which Fortran writes with a D.
bool take_tail(std::string_view text, char decimal, std::size_t digits, Numeral& numeral) {
    if (text.starts_with(decimal)) {
        text.remove_prefix(1);
        numeral.has_decimal = true;
        numeral.plain += '.';
        const std::size_t decimals = take_digits(text, numeral.plain);
        if (decimal == ',' && (digits == 0 || decimals == 0)) return false;
        digits += decimals;
    }
    if (digits == 0 || text.empty()) return digits > 0;
    if (numeral.thousands != '\0') return false;
    if (lower(text[0]) != 'e' && (lower(text[0]) != 'd' || !numeral.has_decimal)) return false;
    text.remove_prefix(1);
    numeral.plain += 'e';
    take_sign(text, numeral.plain);
    return take_digits(text, numeral.plain) > 0 && text.empty();
}

std::optional<Numeral> read(std::string_view text, char decimal, Texts separators) {
    Numeral numeral;
    take_sign(text, numeral.plain);
    for (const auto& [word, plain] : number_words) {
        if (!equal_but_for_case(text, word)) continue;
        numeral.plain += plain;
        return numeral;
    }

    const bool may_group = !text.starts_with('0');
    const std::size_t digits = take_digits(text, numeral.plain);
    if (may_group && digits >= 1 && digits <= 3 && !text.empty() && text[0] != decimal) {
        std::string_view separator = take(text, fixed_spaces);
        if (separator.empty()) separator = take(text, separators);
        if (separator == "." || separator == ",") numeral.thousands = separator[0];
        for (; !separator.empty(); separator = take(text, {separator})) {
            if (take_digits(text, numeral.plain) != 3) return std::nullopt;
        }
    }
    if (!take_tail(text, decimal, digits, numeral)) return std::nullopt;
    return numeral;
}

}  // namespace

char Readings::proven_mark() const noexcept {
    if (with_point.has_value() == with_comma.has_value()) return '\0';
    return with_point ? '.' : ',';
}

char Readings::doubtful_mark() const noexcept {
    if (!with_point || !with_comma || with_point->has_decimal == with_comma->has_decimal)
        return '\0';
    return with_point->has_decimal ? '.' : ',';
}

Readings readings_of(std::string_view cell, char delimiter, const LoadTableOptions& options) {
    cell = without_fixed_spaces(cell);
    const std::string_view given =
        options.thousands ? std::string_view(&*options.thousands, 1) : "";
    // Elsewhere, "1 234" is more likely two cells.
    const std::string_view space = delimiter == ';' || delimiter == '\t' ? " " : "";
    return {read(cell, '.', {",", "'", "\u2019", space, given}),
            read(cell, ',', {".", "'", "\u2019", space, given})};
}

bool is_missing(std::string_view cell, const LoadTableOptions& options) noexcept {
    cell = without_fixed_spaces(cell);
    return std::ranges::find(missing_words, cell) != missing_words.end() ||
           std::ranges::find(options.missing, cell) != options.missing.end();
}

}  // namespace keel::io::table
