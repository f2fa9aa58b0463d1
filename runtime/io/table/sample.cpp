#include "io/table/sample.hpp"

#include "io/table/numeral.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace keel::io::table {
namespace {

constexpr std::size_t most_rows = 1000;

// Whatever lies beyond ASCII counts as one.
constexpr bool is_letter(unsigned char c) noexcept {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c >= 0xC0;
}

// Most cells are, and this is far cheaper than reading them.
bool is_plain_number(std::string_view cell) noexcept {
    if (cell.starts_with('-')) cell.remove_prefix(1);
    const auto digits = std::ranges::count_if(cell, is_digit);
    return digits > 0 && (digits == std::ssize(cell) || (digits + 1 == std::ssize(cell) &&
                                                         cell.find('.') != std::string_view::npos));
}

bool has_values(const SampleRow& row) noexcept {
    return row.count(CellKind::Number) > 0 || row.count(CellKind::Missing) == row.cells.size();
}

bool has_number(const SampleRow& row, bool is_quoted) noexcept {
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
        if (row.kinds[column] == CellKind::Number && row.cells[column].is_quoted == is_quoted)
            return true;
    }
    return false;
}

// A writer that quotes text and not numbers says thereby that "2024" is a name.
void take_quoted_row_as_words(std::span<SampleRow> rows) {
    const auto data =
        std::ranges::find_if(rows, [](const SampleRow& row) { return has_number(row, false); });
    if (data == rows.begin() || data == rows.end()) return;
    SampleRow& above = data[-1];
    const auto has_comma = [](const Cell& cell) {
        return cell.text.find(',') != std::string_view::npos;
    };
    if (!std::ranges::all_of(above.cells, &Cell::is_quoted) ||
        std::ranges::all_of(above.cells, has_comma))
        return;
    for (const SampleRow& row : rows) {
        if (&row != &above && has_number(row, true)) return;
    }
    for (std::size_t column = 0; column < above.cells.size(); ++column) {
        if (!above.cells[column].text.empty()) above.kinds[column] = CellKind::Word;
    }
}

}  // namespace

CellKind kind_of_cell(std::string_view cell, char delimiter, const LoadTableOptions& options) {
    if (is_plain_number(cell)) return CellKind::Number;
    if (is_missing(cell, options)) return CellKind::Missing;
    if (readings_of(cell, delimiter, options).is_number()) return CellKind::Number;
    if (starts_with_error_value(cell) || looks_like_error_value(cell)) return CellKind::Garbled;
    const auto digits = std::ranges::count_if(cell, is_digit);
    const auto letters = std::ranges::count_if(cell, is_letter);
    const bool starts_as_word =
        is_letter(cell[0]) && (letters > 1 || static_cast<unsigned char>(cell[0]) < 0x80);
    return starts_as_word || letters > digits ? CellKind::Word : CellKind::Garbled;
}

std::size_t SampleRow::count(CellKind kind) const noexcept {
    return static_cast<std::size_t>(std::ranges::count(kinds, kind));
}

std::size_t SampleRow::filled() const noexcept {
    return static_cast<std::size_t>(
        std::ranges::count_if(cells, [](const Cell& cell) { return !cell.text.empty(); }));
}

Sample::Sample(std::string_view lines, std::int64_t line, char cut_at,
               const LoadTableOptions& options)
    : delimiter(cut_at) {
    const bool has_doubt = take_rows(lines, line, options);
    hash_rows = HashRows(*this);
    if (has_doubt) take_rows(lines, line, options);
}

bool Sample::take_rows(std::string_view lines, std::int64_t line, const LoadTableOptions& options) {
    rows.clear();
    bool has_doubt = false;
    SampleRow row;
    while (!lines.empty() && rows.size() < most_rows) {
        hash_rows.split(lines, line, delimiter, options, row);
        lines.remove_prefix(row.text.size());
        line += row.lines;
        if (row.cells.empty()) row.comment = row.text;
        has_doubt |= row.cells.empty() && may_be_hash_row(row.text);
        if (row.is_blank(1)) continue;
        row.kinds.clear();
        for (const Cell& cell : row.cells)
            row.kinds.push_back(kind_of_cell(cell.text, delimiter, options));
        // Such a row is known to be data, and must not pass for a header.
        if (may_be_hash_row(row.text) && row.kinds[0] != CellKind::Missing)
            row.kinds[0] = hash_rows.is_among_words() ? CellKind::Word : CellKind::Garbled;
        rows.push_back(row);
        row.comment = {};
    }
    take_quoted_row_as_words(rows);
    find_width(options);
    std::erase_if(rows, [&](const SampleRow& each) { return each.is_blank(width); });
    describe_columns();
    find_first_data();
    return has_doubt;
}

// Each number votes for the length of its row.
void Sample::find_width(const LoadTableOptions& options) {
    padded_width = width = 0;
    std::map<std::size_t, std::size_t> votes;
    std::int64_t rows_of_numbers = 0;
    for (const SampleRow& row : rows) {
        if (!has_values(row)) continue;
        // What follows the rows that are wanted may be another table.
        if (row.is_mostly_numbers() && options.max_rows &&
            rows_of_numbers++ >= std::max<std::int64_t>(*options.max_rows, 2)) {
            break;
        }
        const std::size_t tally = votes[row.cells.size()] +=
            std::max<std::size_t>(row.count(CellKind::Number), 1);
        if (tally > votes[padded_width]) padded_width = row.cells.size();
    }
    if (padded_width == 0 && !rows.empty()) {
        padded_width = rows[0].cells.size();
        width = rows[0].extent();
    }
    for (const SampleRow& row : rows) {
        if (has_values(row) && row.cells.size() == padded_width) {
            width = std::max({width, row.extent(), std::size_t{1}});
        }
    }
}

void Sample::describe_columns() {
    std::vector<std::int64_t> excess_of_words(padded_width);
    is_textual.clear();
    is_empty.assign(padded_width, true);
    for (const SampleRow& row : rows) {
        if (!row.fits(width) || !has_values(row)) continue;
        for (std::size_t column = 0; column < width; ++column) {
            if (!row.cells[column].text.empty()) is_empty[column] = false;
            if (row.kinds[column] == CellKind::Missing) continue;
            excess_of_words[column] += row.kinds[column] == CellKind::Word ? 1 : -1;
        }
    }
    for (const std::int64_t excess : excess_of_words) is_textual.push_back(excess > 0);
}

// Failing a sound row, the first with a number will do, and is rejected when it is read.
void Sample::find_first_data() {
    const auto is_filled = [&](const SampleRow& row) { return row.fits(width) && has_values(row); };
    const auto has_numbers = [&](const SampleRow& row) {
        return is_filled(row) && row.count(CellKind::Number) > 0;
    };
    auto first = std::ranges::find_if(rows, [&](const SampleRow& row) {
        return has_numbers(row) && count_among_numbers(row, CellKind::Word) == 0;
    });
    if (first == rows.end()) first = std::ranges::find_if(rows, has_numbers);
    if (first == rows.end()) first = std::ranges::find_if(rows, is_filled);
    first_data = static_cast<std::size_t>(first - rows.begin());
}

bool Sample::starts_with_numbers() const noexcept {
    return std::ranges::any_of(
        data(), [](const SampleRow& row) { return row.kinds[0] == CellKind::Number; });
}

std::size_t Sample::count_among_numbers(const SampleRow& row, CellKind kind) const noexcept {
    std::size_t count = 0;
    for (std::size_t column = 0; column < std::min(padded_width, row.kinds.size()); ++column) {
        if (!is_textual[column] && row.kinds[column] == kind) ++count;
    }
    return count;
}

}  // namespace keel::io::table
