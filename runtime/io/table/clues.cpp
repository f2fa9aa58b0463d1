#include "io/table/clues.hpp"

#include <algorithm>

namespace keel::io::table {
namespace {

bool contains(std::string_view text, std::string_view part) noexcept {
    return text.find(part) != std::string_view::npos;
}

bool is_wordy(const Sample& sample, const SampleRow& row) noexcept {
    return sample.count_among_numbers(row, CellKind::Word) > 0 &&
           sample.count_among_numbers(row, CellKind::Number) == 0;
}

}  // namespace

bool is_rule(const Row& row) noexcept {
    return row.text.find_first_not_of("-=_+|:;, \t\r\n") == std::string_view::npos &&
           (contains(row.text, "---") || contains(row.text, "===") || contains(row.text, "___"));
}

bool is_units(const SampleRow& row) noexcept {
    const auto is_unit = [](const Cell& cell) {
        const std::string_view text = cell.text;
        return text.empty() || text == "-" || (text.starts_with('[') && text.ends_with(']')) ||
               (text.starts_with('(') && text.ends_with(')'));
    };
    // An accountant's "(20)" is a number, and so may stand only beside real units.
    return row.count(CellKind::Word) > 0 && std::ranges::all_of(row.cells, is_unit);
}

bool is_prose(const Sample& sample, const Row& row) noexcept {
    return sample.delimiter == ' ' || contains(row.text, ", ") || contains(row.text, "; ");
}

bool spans_columns(const Sample& sample, const SampleRow& row) noexcept {
    if (row.cells.size() < sample.width || row.extent() > sample.padded_width) return false;
    std::size_t used = 0;
    std::size_t named = 0;
    for (std::size_t column = row.cells[0].text.empty() ? 1 : 0; column < sample.width; ++column) {
        if (sample.is_empty[column]) continue;
        ++used;
        if (!row.cells[column].text.empty()) ++named;
    }
    return 2 * named > used || used == 0;
}

bool is_header(const Sample& sample, const SampleRow& row) noexcept {
    return is_wordy(sample, row) && spans_columns(sample, row);
}

bool has_index(const Sample& sample) {
    const std::span rows = sample.data();
    return rows.size() > 1 && (counts_from(rows, 0) || counts_from(rows, 1));
}

bool has_labels(const Sample& sample) {
    return sample.is_textual[0] || has_index(sample) ||
           (!sample.starts_with_numbers() && sample.data()[0].kinds[0] == CellKind::Garbled);
}

bool is_one_short(const Sample& sample, const SampleRow& row) {
    if (row.cells.size() + 1 != sample.width || row.count(CellKind::Word) == 0) return false;
    const std::vector<Cell>& below = sample.data()[0].cells;
    const bool quotes_only_text =
        below[0].is_quoted && !std::ranges::all_of(below, &Cell::is_quoted);
    if (quotes_only_text && std::ranges::all_of(row.cells, &Cell::is_quoted)) return true;
    if (row.cells.size() == 1 || row.count(CellKind::Number) > 0) return false;
    if (sample.delimiter == ' ') return has_labels(sample);
    return !is_prose(sample, row) && (has_labels(sample) || counts_from(sample.data(), 1));
}

bool may_be_data(const Sample& sample, const SampleRow& row) noexcept {
    if (is_header(sample, row)) return false;
    if (row.fits(sample.width) && !is_wordy(sample, row)) return true;
    return 2 * (row.count(CellKind::Number) + row.count(CellKind::Garbled)) >= row.filled();
}

bool counts_from(std::span<const SampleRow> rows, std::int64_t number) {
    for (const SampleRow& row : rows) {
        if (row.cells[0].text != std::to_string(number++)) return false;
    }
    return !rows.empty();
}

std::vector<std::string> names_in(const Row& row, std::size_t width) {
    std::vector<std::string> names(std::clamp(width, row.extent(), row.cells.size()));
    for (std::size_t column = 0; column < names.size(); ++column) {
        names[column] = name_in(row.cells[column]);
    }
    return names;
}

std::vector<std::string> names_in_comment(const Sample& sample, const SampleRow& below,
                                          char delimiter) {
    if (below.comment.empty()) return {};
    const std::string_view text = below.comment.substr(below.comment.find('#') + 1);
    const Sample comment(text, below.line, delimiter, {});
    if (comment.rows.empty()) return {};
    const SampleRow& row = comment.rows[0];
    if (!row.fits(sample.width) || !is_header(sample, row)) return {};
    std::vector<std::string> names = names_in(row, sample.width);
    if (names[0].empty()) names[0] += '#';  // As in "#,x,y".
    return names;
}

bool has_header(const Sample& sample) {
    if (sample.data().empty()) return false;
    const SampleRow& first = sample.data()[0];
    if (!names_in_comment(sample, first, sample.delimiter).empty()) return true;
    // As pandas writes unnamed columns.
    if (first.cells[0].text.empty() && counts_from(sample.data().subspan(1), 0)) return true;
    for (std::size_t i = sample.first_data; i-- > 0;) {
        const SampleRow& row = sample.rows[i];
        const bool has_text = row.count(CellKind::Word) + row.count(CellKind::Garbled) > 0;
        if (has_text && spans_columns(sample, row)) return true;
        if (!is_rule(row) && !may_be_data(sample, row)) break;
    }
    return false;
}

}  // namespace keel::io::table
