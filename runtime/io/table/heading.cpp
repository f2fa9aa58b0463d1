#include "io/table/heading.hpp"

#include "base/failure.hpp"
#include "io/table/clues.hpp"
#include "io/table/encoding.hpp"

#include <algorithm>
#include <optional>

namespace keel::io::table {
namespace {

using Names = std::vector<std::string>;

std::int64_t last_line(const Row& row) noexcept {
    return row.line + row.lines - 1;
}

class HeadingFinder {
public:
    HeadingFinder(const Sample& sample, const LoadTableOptions& options)
        : sample_(sample), rows_(sample.rows), options_(options), top_(sample.first_data) {
        if (sample.data().empty()) return;
        for (; top_ > 0; --top_) {
            const SampleRow& row = rows_[top_ - 1];
            if (!is_ornament(row) && !may_be_data(sample, row)) break;
            // As "a 2024" may, although it is half numbers.
            const bool may_be_header =
                top_ == 1 && row.comment.empty() && row.count(CellKind::Word) > 0;
            if (may_be_header && !is_ornament(row) && may_lack_label(0)) break;
        }
        // A line of nothing but units is a header in its own right.
        if (is_units(rows_[top_]) && (top_ == 0 || !is_header(sample, rows_[top_ - 1]))) ++top_;
    }

    Heading find() const {
        if (sample_.data().empty()) return without_data();
        if (options_.header == false) return without_header({});
        if (has_named_index()) return under_named_index();
        if (const std::optional<std::size_t> row = row_with_wanted_name()) return under(*row);
        if (top_ > 0 && is_named_by(rows_[top_ - 1])) return under(only_header(top_ - 1));

        const std::size_t first = after_ornaments(top_);
        Names commented = commented_names(rows_[first]);
        if (options_.header == true && (commented.empty() || first < sample_.first_data)) {
            return under(promised_header(first));
        }
        if (is_from_pandas(first)) return under(first);
        if (top_ > 0) require_no_header(rows_[top_ - 1]);
        if (top_ > 0 && commented.empty() && may_lack_label(top_ - 1))
            fail_on_short_row(rows_[top_ - 1]);
        if (first < sample_.first_data) require_data(rows_[first]);
        return without_header(std::move(commented));
    }

private:
    static bool is_ornament(const SampleRow& row) noexcept { return is_rule(row) || is_units(row); }

    bool is_named_by(const SampleRow& row) const {
        if (is_header(sample_, row) || is_one_short(sample_, row)) return true;
        if (options_.header != true) return false;
        return may_lack_label(top_ - 1) || (row.cells.size() + 1 == sample_.width &&
                                            row.cells.size() > 1 && !is_prose(sample_, row));
    }

    // Whether a row that reads as a title could as well be a header with no cell above the labels.
    bool may_lack_label(std::size_t index) const {
        const SampleRow& row = rows_[index];
        if (row.cells.size() + 1 != sample_.width || row.is_mostly_numbers()) return false;
        if (row.cells.size() == 1) return has_index(sample_);
        return sample_.delimiter == ' ' &&
               (has_labels(sample_) || (row.count(CellKind::Number) == 0 && gap_below(index) == 1));
    }

    // pandas prints the name of an index on a line of its own, below an indented header.
    bool has_named_index() const {
        return top_ > 1 && sample_.delimiter == ' ' && rows_[top_ - 1].cells.size() == 1 &&
               rows_[top_ - 2].text.starts_with(' ') && gap_below(top_ - 2) == 1 &&
               may_lack_label(top_ - 2);
    }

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
            options_.columns, [](const TableColumn& column) { return column.name.has_value(); });
        if (wanted == options_.columns.end()) return std::nullopt;
        for (std::size_t i = top_ + 1; i-- > 0;) {
            const Names names = names_in(rows_[i], 0);
            const bool is_wide_enough = spans_columns(sample_, rows_[i]) ||
                                        is_one_short(sample_, rows_[i]) ||
                                        (i < top_ && may_lack_label(i));
            if (is_wide_enough && std::ranges::find(names, *wanted->name) != names.end()) return i;
        }
        return std::nullopt;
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
    std::size_t promised_header(std::size_t first) const {
        if (options_.skip_lines) return 0;
        if (top_ > 0) require_no_header(rows_[top_ - 1]);
        while (first < sample_.first_data && !spans_columns(sample_, rows_[first])) ++first;
        return first;
    }

    // Of two rows of words, the lower may be the header under a title, or units, or damaged data.
    std::size_t only_header(std::size_t lower) const {
        if (lower == 0 || !is_header(sample_, rows_[lower - 1])) return lower;
        const SampleRow& row = rows_[lower];
        const SampleRow& upper = rows_[lower - 1];
        const bool is_set_off = gap_below(lower - 1) > gap_below(lower) ||
                                (is_prose(sample_, upper) && !is_prose(sample_, row));
        const bool repeats = row.cells.size() > 1 && row.cells[0].text == row.cells[1].text;
        if (is_set_off && !repeats) return lower;
        fail(StatusCode::InvalidData,
             "{}: {} may be the header, or units or damaged data under the header in line {}; mend "
             "it, or set load_table's option skip_lines to {} if it is the header, and to {} to "
             "pass over both",
             place(row.line, 0), shown(trimmed(row.text)), upper.line, row.line - 1,
             last_line(row));
    }

    std::int64_t gap_below(std::size_t row) const noexcept {
        return rows_[row + 1].line - last_line(rows_[row]);
    }

    Heading under(std::size_t header) const {
        require_titles(header);
        const SampleRow& row = rows_[header];
        Names names = names_in(row, sample_.width);
        if (names.size() + 1 == sample_.width) names.emplace(names.begin());
        if (names.size() < sample_.width || names.size() > sample_.padded_width) fail_on_width(row);
        const bool has_row_labels = names.size() > 1 && names[0].empty();
        return {std::move(names), after_ornaments(header + 1), has_row_labels};
    }

    Heading under_named_index() const {
        Heading heading = under(top_ - 2);
        heading.rows = top_;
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
             last_line(row));
    }

    [[noreturn]] static void fail_on_short_row(const Row& row) {
        fail(
            StatusCode::InvalidData,
            "{}: {} may be a title, or a header with no name for a first column of row labels; set "
            "load_table's option header to true if it is the header, or skip_lines to {} if not",
            place(row.line, 0), shown(trimmed(row.text)), last_line(row));
    }

    [[noreturn]] static void fail_on_first_row(const Row& row, std::size_t column) {
        fail(StatusCode::InvalidData,
             "{}: with {} in it, the line may be a header, a title or data; mend the cell, or set "
             "load_table's option header, or skip_lines to {}",
             place(row.line, column), shown(row.cells[column].text), last_line(row));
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

}  // namespace keel::io::table
