#include "io/table/heading.hpp"

#include "base/failure.hpp"
#include "io/table/encoding.hpp"

#include <algorithm>
#include <optional>

namespace keel::io::table {
namespace {

using Names = std::vector<std::string>;

bool contains(std::string_view text, std::string_view part) noexcept {
    return text.find(part) != std::string_view::npos;
}

// Such as "-----  -----".
bool is_rule(const Row& row) noexcept {
    return row.text.find_first_not_of("-=_+|:;, \t\r\n") == std::string_view::npos &&
           (contains(row.text, "---") || contains(row.text, "===") || contains(row.text, "___"));
}

// Such as "[s],[m/s]".
bool is_units(const SampleRow& row) noexcept {
    return row.count(CellKind::Word) > 0 && std::ranges::all_of(row.cells, [](const Cell& cell) {
               const std::string_view text = cell.text;
               return text.empty() || text == "-" ||
                      (text.starts_with('[') && text.ends_with(']')) ||
                      (text.starts_with('(') && text.ends_with(')'));
           });
}

// Its commas are punctuation, as in "Results, by month".
bool is_prose(const Sample& sample, const Row& row) noexcept {
    return sample.delimiter == ' ' || contains(row.text, ", ") || contains(row.text, "; ");
}

bool is_wordy(const Sample& sample, const SampleRow& row) noexcept {
    return sample.count_among_numbers(row, CellKind::Word) > 0 &&
           sample.count_among_numbers(row, CellKind::Number) == 0;
}

// Whether it has a cell for each column, and is more than a title that a spreadsheet padded.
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

bool may_be_data(const Sample& sample, const SampleRow& row) noexcept {
    if (is_header(sample, row)) return false;
    if (row.fits(sample.width) && !is_wordy(sample, row)) return true;
    return 2 * (row.count(CellKind::Number) + row.count(CellKind::Garbled)) >= row.filled();
}

bool counts_from(std::span<const SampleRow> rows, std::int64_t number) {
    return !rows.empty() && std::ranges::all_of(rows, [&](const SampleRow& row) {
        return row.cells[0].text == std::to_string(number++);
    });
}

Names names_in(const Row& row, std::size_t width) {
    Names names;
    for (const Cell& cell :
         std::span(row.cells).first(std::max(row.extent(), std::min(width, row.cells.size())))) {
        names.push_back(name_in(cell));
    }
    return names;
}

// numpy.savetxt writes its header as a comment, with whatever delimiter the caller put in it.
Names names_in_comment(const Sample& sample, const SampleRow& below, char delimiter) {
    if (below.comment.empty()) return {};
    const std::string_view text = below.comment.substr(below.comment.find('#') + 1);
    const Sample comment(text, below.line, delimiter, {});
    if (comment.rows.empty()) return {};
    const SampleRow& row = comment.rows[0];
    if (!row.fits(sample.width) || !is_header(sample, row)) return {};
    Names names = names_in(row, sample.width);
    if (names[0].empty()) names[0] += '#';
    return names;
}

class HeadingFinder {
public:
    HeadingFinder(const Sample& sample, const LoadTableOptions& options)
        : sample_(sample), rows_(sample.rows), options_(options), top_(sample.first_data) {
        if (sample.data().empty()) return;
        while (top_ > 0 && (is_ornament(rows_[top_ - 1]) || may_be_data(sample, rows_[top_ - 1])))
            --top_;
        // A line of nothing but units is a header in its own right.
        if (is_units(rows_[top_]) && (top_ == 0 || !is_header(sample, rows_[top_ - 1]))) ++top_;
    }

    Heading find() const {
        if (sample_.data().empty()) return without_data();
        if (options_.header == false) return without_header({});
        if (const std::optional<std::size_t> row = row_with_wanted_name()) return under(*row, true);
        if (top_ > 0 && (is_header(sample_, rows_[top_ - 1]) || is_one_short(rows_[top_ - 1]))) {
            return under_upper_or_lower(top_ - 1);
        }
        const std::size_t first = after_ornaments(top_);
        Names commented = commented_names(rows_[first]);
        if (options_.header == true && (commented.empty() || first < sample_.first_data)) {
            return under(first_as_header(first), true);
        }
        if (is_from_pandas(first)) return under(first, false);
        if (top_ > 0) require_no_header(rows_[top_ - 1]);
        if (first < sample_.first_data) require_data(rows_[first]);
        return without_header(std::move(commented));
    }

private:
    static bool is_ornament(const SampleRow& row) noexcept { return is_rule(row) || is_units(row); }

    std::size_t after_ornaments(std::size_t row) const noexcept {
        while (row < sample_.first_data && is_ornament(rows_[row])) ++row;
        return row;
    }

    Names commented_names(const SampleRow& below) const {
        for (const char delimiter :
             {sample_.delimiter == ' ' ? ',' : sample_.delimiter, ',', ' '}) {
            if (Names names = names_in_comment(sample_, below, delimiter); !names.empty())
                return names;
        }
        return {};
    }

    std::optional<std::size_t> row_with_wanted_name() const {
        const auto wanted = std::ranges::find_if(
            options_.columns, [](const Column& column) { return column.name.has_value(); });
        if (wanted == options_.columns.end()) return std::nullopt;
        for (std::size_t i = std::min(top_, sample_.first_data) + 1; i-- > 0;) {
            const Names names = names_in(rows_[i], 0);
            const bool is_wide_enough = spans_columns(sample_, rows_[i]) || is_one_short(rows_[i]);
            if (is_wide_enough && std::ranges::find(names, *wanted->name) != names.end()) return i;
        }
        return std::nullopt;
    }

    // R writes no name above the rows' labels.
    bool is_one_short(const SampleRow& row) const {
        if (row.cells.size() + 1 != sample_.width || row.count(CellKind::Word) == 0) return false;
        if (row.cells[0].is_quoted && sample_.data()[0].cells[0].is_quoted &&
            !sample_.data()[0].cells[1].is_quoted)
            return true;
        return row.cells.size() > 1 && row.count(CellKind::Number) == 0 &&
               !is_prose(sample_, row) && (sample_.is_textual[0] || counts_from(sample_.data(), 1));
    }

    // Unnamed columns have the header ",0,1,2", above an index that counts the rows.
    bool is_from_pandas(std::size_t index) const {
        const SampleRow& row = rows_[index];
        if (!row.cells[0].text.empty() || !counts_from(rows_.subspan(index + 1), 0)) return false;
        for (std::size_t column = 1; column < row.cells.size(); ++column) {
            if (row.cells[column].text != std::to_string(column - 1))
                fail_on_first_row(row, column);
        }
        return true;
    }

    // Where the options promise a header that does not look like one.
    std::size_t first_as_header(std::size_t first) const {
        if (options_.skip_lines) return 0;
        if (top_ > 0) require_no_header(rows_[top_ - 1]);
        while (first < sample_.first_data && !spans_columns(sample_, rows_[first])) ++first;
        return first;
    }

    // A second row of words may be the header under a title, or units, or damaged data.
    Heading under_upper_or_lower(std::size_t lower) const {
        if (options_.header == true && options_.skip_lines) return under(0, true);
        const SampleRow& row = rows_[lower];
        if (lower == 0 || !is_header(sample_, rows_[lower - 1])) return under(lower, false);
        const SampleRow& upper = rows_[lower - 1];
        const bool is_apart = upper.line + upper.lines < row.line;
        const bool is_title =
            sample_.width == 1
                ? contains(trimmed(upper.text), " ")
                : is_prose(sample_, upper) && (sample_.delimiter == ' ' || !is_prose(sample_, row));
        const bool repeats = row.cells.size() > 1 && row.cells[0].text == row.cells[1].text;
        if (is_apart || (is_title && !repeats)) return under(lower, false);
        fail(StatusCode::InvalidData,
             "{}: {} may be the header, or units or damaged data under line {}; set load_table's "
             "option skip_lines to {} for the one, or to {} with header true to pass over it",
             place(row.line, 0), shown(trimmed(row.text)), upper.line, row.line - 1,
             upper.line - 1);
    }

    Heading under(std::size_t header, bool is_certain) const {
        require_titles(header);
        const SampleRow& row = rows_[header];
        Heading heading{.names = names_in(row, sample_.width), .rows = after_ornaments(header + 1)};
        if (heading.names.size() + 1 == sample_.width) heading.names.emplace(heading.names.begin());
        if (heading.names.size() < sample_.width || heading.names.size() > sample_.padded_width)
            fail_on_width(row);
        heading.has_row_labels = heading.names.size() > 1 && heading.names[0].empty();
        while (is_certain && heading.rows < top_ && is_header(sample_, rows_[heading.rows])) {
            heading.rows = after_ornaments(heading.rows + 1);
        }
        return heading;
    }

    Heading without_header(Names names) const {
        std::size_t first = after_ornaments(top_);
        if (options_.skip_lines) first = 0;
        // Against the options, so it is left to be reported as data that is not numeric.
        if (first > 0 && sample_.delimiter != ' ' && sample_.width > 1 &&
            is_header(sample_, rows_[first - 1]))
            --first;
        require_titles(first);
        return {.names = std::move(names), .rows = first};
    }

    Heading without_data() const {
        if (rows_.empty())
            fail(StatusCode::InvalidData, "it is empty, or has only comments and blank lines");
        const SampleRow& row = rows_[0];
        const bool is_delimited =
            row.cells[0].is_quoted || (sample_.width > 1 && sample_.delimiter != ' ');
        const bool has_only_names =
            rows_.size() == 1 && (row.cells[0].is_quoted || row.count(CellKind::Garbled) == 0);
        if (options_.header.value_or(has_only_names && is_delimited)) {
            return {.names = names_in(row, sample_.width), .rows = 1};
        }
        const auto suspect = std::ranges::find_if(
            rows_, [](const SampleRow& each) { return each.count(CellKind::Garbled) > 0; });
        const SampleRow& example = suspect == rows_.end() ? rows_.back() : *suspect;
        fail(StatusCode::InvalidData,
             "it is not a table of numbers: line {} is {}; if other lines are, set load_table's "
             "option delimiter or skip_lines",
             example.line, shown(trimmed(example.text)));
    }

    void require_titles(std::size_t count) const {
        for (const SampleRow& row : rows_.first(count)) {
            if (!row.is_mostly_numbers() && (!options_.skip_lines || is_rule(row))) continue;
            fail(StatusCode::InvalidData,
                 "{}: {} does not fit the table that starts at line {}; mend it, or set "
                 "load_table's option skip_lines to {}",
                 place(row.line, 0), shown(trimmed(row.text)), rows_[count].line,
                 rows_[count].line - 1);
        }
    }

    // Names of the wrong number are a sign that the rows have been cut in the wrong places.
    void require_no_header(const SampleRow& row) const {
        if (row.filled() < 2 || is_prose(sample_, row)) return;
        if (row.cells.size() < sample_.width || row.extent() > sample_.padded_width)
            fail_on_width(row);
    }

    void require_data(const SampleRow& row) const {
        if (!row.fits(sample_.width)) fail_on_width(row);
        if (row.filled() == 1 && row.kinds[0] == CellKind::Word) fail_on_first_row(row, 0);
        for (std::size_t column = 0; column < sample_.width; ++column) {
            const bool is_text = row.kinds[column] >= CellKind::Garbled;
            if (is_text && !sample_.is_textual[column]) fail_on_first_row(row, column);
        }
    }

    [[noreturn]] void fail_on_width(const Row& row) const {
        fail(StatusCode::InvalidData,
             "{}: {} has {} cell{}, but line {} has {}; mend it, or if it is a title, set "
             "load_table's option skip_lines to {}",
             place(row.line, std::min(row.extent(), sample_.width)), shown(trimmed(row.text)),
             row.extent(), row.extent() == 1 ? "" : "s", sample_.data()[0].line, sample_.width,
             row.line + row.lines - 1);
    }

    [[noreturn]] static void fail_on_first_row(const Row& row, std::size_t column) {
        fail(StatusCode::InvalidData,
             "{}: with {} in it, the line may be a header, a title or data; mend the cell, or set "
             "load_table's option header, or skip_lines to {}",
             place(row.line, column), shown(row.cells[column].text), row.line + row.lines - 1);
    }

    const Sample& sample_;
    std::span<const SampleRow> rows_;
    const LoadTableOptions& options_;
    std::size_t top_;  // No row above this can be data.
};

}  // namespace

Heading find_heading(const Sample& sample, const LoadTableOptions& options) {
    return HeadingFinder(sample, options).find();
}

bool has_header(const Sample& sample) {
    if (sample.data().empty()) return false;
    const SampleRow& first = sample.data()[0];
    if (!names_in_comment(sample, first, sample.delimiter).empty()) return true;
    // As pandas writes one unnamed column.
    if (first.cells[0].text.empty() && counts_from(sample.data().subspan(1), 0)) return true;
    return std::ranges::any_of(std::span(sample.rows)
                                   .first(sample.first_data)
                                   .last(std::min<std::size_t>(sample.first_data, 2)),
                               [&](const SampleRow& row) {
                                   return row.count(CellKind::Word) > 0 &&
                                          spans_columns(sample, row);
                               });
}

}  // namespace keel::io::table
