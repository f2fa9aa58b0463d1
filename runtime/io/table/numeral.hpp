#pragma once

#include <keel/io.hpp>

#include <optional>
#include <string>
#include <string_view>

// The ways in which people and programs spell a number.

namespace keel::io::table {

/// One reading of a cell.
struct Numeral {
    std::string plain;         ///< As std::from_chars takes it.
    bool has_decimal = false;  ///< Whether the cell has the decimal mark.
    char thousands = '\0';     ///< The point or comma that groups its digits, if one does.
};

/// What a cell may mean. "1.234" has both readings, and so has "12", for which they agree.
struct Readings {
    std::optional<Numeral> with_point;
    std::optional<Numeral> with_comma;

    const std::optional<Numeral>& with(char decimal) const noexcept {
        return decimal == '.' ? with_point : with_comma;
    }
    bool is_number() const noexcept { return with_point || with_comma; }
    /// The decimal mark that the cell proves, or '\0'.
    char proven_mark() const noexcept;
    /// The mark that may be either decimal or between thousands, or '\0'.
    char doubtful_mark() const noexcept;
};

/// `delimiter` says whether a space can lie between thousands. Of the options, only `thousands`
/// counts.
Readings readings_of(std::string_view cell, char delimiter, const LoadTableOptions& options);

/// Whether the cell is empty, or is a word such as "NA" or one of the options'.
bool is_missing(std::string_view cell, const LoadTableOptions& options) noexcept;

constexpr char other_mark(char mark) noexcept {
    return mark == '.' ? ',' : '.';
}

constexpr bool is_digit(char c) noexcept {
    return c >= '0' && c <= '9';
}

}  // namespace keel::io::table
