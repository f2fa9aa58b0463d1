#include "io/table/hash_rows.hpp"

#include "io/table/numeral.hpp"
#include "io/table/sample.hpp"

#include <algorithm>

namespace keel::io::table {
namespace {

bool is_colour(std::string_view cell) noexcept {
    return (cell.size() == 7 || cell.size() == 9) &&
           cell.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
}

bool has_small_letter(std::string_view cell) noexcept {
    return std::ranges::any_of(cell, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

bool may_be_hash_row(std::string_view line) noexcept {
    line = trimmed(line);
    return line.size() > 1 && line[0] == '#' && line[1] != ' ' && line[1] != '\t';
}

HashRows::HashRows(const Sample& plain) : is_informed_(true) {
    if (plain.data().empty()) {
        if (!plain.rows.empty()) heading_line_ = plain.rows.back().line;
        return;
    }
    width_ = plain.width;
    is_textual_ = plain.is_textual;
    starts_with_numbers_ = plain.starts_with_numbers();
    data_line_ = plain.data()[0].line;
    for (const SampleRow& row : std::span(plain.rows).first(plain.first_data)) {
        if (!row.fits(width_) || plain.count_among_numbers(row, CellKind::Word) > 0)
            heading_line_ = row.line;
    }
}

void HashRows::split(std::string_view lines, std::int64_t line, char delimiter,
                     const LoadTableOptions& options, Row& row) const {
    split_row(lines, line, delimiter, row);
    if (!row.cells.empty() || !is_informed_ || line < heading_line_ || !may_be_hash_row(row.text))
        return;
    split_row(lines, line, delimiter, row, LeadingHash::Cell);
    if (!is_row(row, delimiter, options)) split_row(lines, line, delimiter, row);
}

bool HashRows::is_row(const Row& row, char delimiter, const LoadTableOptions& options) const {
    if (row.has_open_quote || (width_ > 0 && !row.fits(width_))) return false;
    bool has_number = false;
    for (std::size_t column = 1; column < row.extent(); ++column) {
        const CellKind kind = kind_of_cell(row.cells[column].text, delimiter, options);
        if (kind == CellKind::Word && width_ > 0 && !is_textual_[column]) return false;
        has_number |= kind == CellKind::Number;
    }

    const std::string_view first = row.cells[0].text;
    if (is_missing(first, options)) return true;
    const bool is_preamble = heading_line_ == 0 && (width_ == 0 || row.line < data_line_);
    if (!has_number) {
        const bool is_banner = is_preamble && first.ends_with('#') && row.extent() == 1;
        if (width_ > 1 && !starts_with_numbers_ && is_colour(first)) return true;
        return width_ > 0 && looks_like_error_value(first) && !is_banner;
    }
    // As in "#rate,100", where the column has no place for a word.
    if (is_preamble && starts_with_numbers_ && has_small_letter(first)) return false;
    return !is_commented_out(first, delimiter, options);
}

bool HashRows::is_commented_out(std::string_view cell, char delimiter,
                                const LoadTableOptions& options) const {
    const std::string_view rest = cell.substr(1);
    const CellKind kind = kind_of_cell(rest, delimiter, options);
    // Among words, "#12" and "#000000" are labels.
    if (kind == CellKind::Number)
        return starts_with_numbers_ || !(is_among_words() || is_colour(cell));
    if (kind == CellKind::Missing) return true;
    const bool is_date = is_digit(rest[0]) && rest.find_first_of("-/.:") != std::string_view::npos;
    return is_date;
}

}  // namespace keel::io::table
