#include "io/table/delimiter.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "io/table/clues.hpp"
#include "io/table/encoding.hpp"
#include "io/table/numeral.hpp"
#include "io/table/rounding.hpp"

#include <algorithm>
#include <utility>

namespace keel::io::table {
namespace {

/// How good a table a sample makes. Earlier members count for more.
struct Merit {
    std::size_t clean_rows = 0;  ///< Those of nothing but numbers, if most are.
    bool is_regular = false;     ///< Whether most rows have numbers, and one length.
    bool has_header = false;
    std::size_t digits = 0;  ///< The length of all numbers.

    auto operator<=>(const Merit&) const = default;
};

bool has_digit(const Row& row) noexcept {
    return std::ranges::any_of(row.text, is_digit);
}

Merit merit_of(const Sample& sample) {
    Merit merit;
    std::size_t regular_rows = 0;
    for (const SampleRow& row : sample.data()) {
        if (!row.fits(sample.width) || row.count(CellKind::Number) == 0) continue;
        ++regular_rows;
        if (row.count(CellKind::Word) + row.count(CellKind::Garbled) == 0) ++merit.clean_rows;
        for (std::size_t column = 0; column < sample.width; ++column) {
            if (row.kinds[column] == CellKind::Number)
                merit.digits += row.cells[column].text.size();
        }
    }
    const auto rows = static_cast<std::size_t>(std::ranges::count_if(sample.rows, has_digit));
    merit.is_regular = 2 * regular_rows > rows;
    if (2 * merit.clean_rows <= rows) merit.clean_rows = 0;
    merit.has_header = merit.is_regular && has_header(sample);
    // Spaces also find numbers within text, as in "5 May 2024", so they lose every tie.
    if (sample.delimiter == ' ') merit.digits = std::min<std::size_t>(merit.digits, 1);
    return merit;
}

// Whether the line is a number that the dtype can hold, if `mark` is part of that number.
bool is_one_number(const Row& row, char mark, LoadTableOptions options) {
    if (mark == ' ') options.thousands = ' ';
    const Readings readings = readings_of(trimmed(row.text), no_delimiter, options);
    return std::ranges::any_of(std::string_view(".,"), [&](char decimal) {
        const std::optional<Numeral>& numeral = readings.with(decimal);
        return numeral && options.decimal.value_or(decimal) == decimal &&
               (is_float(options.dtype) || is_whole(numeral->plain));
    });
}

// The first row that the delimiter cuts, if every row of numbers could as well be one number.
const SampleRow* cut_number(const Sample& sample, const LoadTableOptions& options) {
    const SampleRow* first = nullptr;
    for (const SampleRow& row : sample.data()) {
        if (row.count(CellKind::Number) == 0 || row.cells.size() == 1) continue;
        if (!is_one_number(row, sample.delimiter, options)) return nullptr;
        if (first == nullptr) first = &row;
    }
    // Where most rows have one cell, the first may still have two.
    for (const SampleRow& row : std::span(sample.rows).first(sample.first_data)) {
        const bool is_cut = row.is_mostly_numbers() && row.cells.size() > 1;
        if (is_cut && sample.width == 1 && is_one_number(row, sample.delimiter, options))
            return &row;
    }
    return first;
}

// As in "north 1,5 2,5".
bool has_commas_only_in_numbers(const Sample& spaced) {
    for (const SampleRow& row : spaced.data()) {
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const bool has_comma = row.cells[column].text.find(',') != std::string_view::npos;
            if (has_comma && row.kinds[column] != CellKind::Number) return false;
        }
    }
    return true;
}

[[noreturn]] void fail_on_comma(const Row& row) {
    fail(StatusCode::InvalidData,
         "{}: the comma in {} may lie between cells or within a number; set load_table's option "
         "delimiter to ',' for the one, or decimal or thousands to ',' for the other",
         place(row.line, 0), shown(trimmed(row.text)));
}

class Contest {
public:
    Contest(std::string_view lines, std::int64_t line, const LoadTableOptions& options)
        : lines_(lines), line_(line), options_(&options) {}

    Sample run() {
        for (const char delimiter : {'\t', ';', '|', ','}) {
            if (has(delimiter)) enter(cut(delimiter));
        }
        if (!best_ || merit_.clean_rows == 0 || best_->delimiter == ',') enter_whole_lines();
        if ((has(' ') || has('\t')) && options_->thousands != ' ') enter_spaces();
        return best_ ? std::move(*best_) : cut(no_delimiter);
    }

private:
    bool has(char c) const noexcept { return lines_.find(c) != std::string_view::npos; }
    Sample cut(char delimiter) const { return {lines_, line_, delimiter, *options_}; }
    bool is_comma_in_numbers() const {
        return options_->decimal == ',' || options_->thousands == ',';
    }

    void enter(Sample sample) {
        if (sample.padded_width < 2 && sample.delimiter != no_delimiter) return;
        const Merit merit = merit_of(sample);
        if (best_ && merit <= merit_) return;
        merit_ = merit;
        best_ = std::move(sample);
    }

    void enter_whole_lines() {
        const Sample commas = best_ && best_->delimiter == ',' ? *best_ : cut(',');
        if (const SampleRow* row = cut_number(commas, *options_)) {
            if (is_comma_in_numbers()) {
                best_.reset();
            } else if (commas.width == 1 || (commas.width == 2 && !has_header(commas))) {
                fail_on_comma(*row);
            }
        }
        if (!best_ || best_->delimiter != ',') enter(cut(no_delimiter));
    }

    void enter_spaces() {
        Sample spaced = cut(' ');
        if (spaced.width < 2) return;
        const Merit merit = merit_of(spaced);
        const bool is_tie = merit.is_regular && merit_.is_regular && merit.clean_rows == 0 &&
                            merit_.clean_rows == 0 && merit.has_header == merit_.has_header;
        if (is_tie && best_->delimiter == ',' && has_commas_only_in_numbers(spaced)) {
            if (!is_comma_in_numbers()) fail_on_comma(spaced.data()[0]);
            best_.reset();
        }
        const bool has_one_name = spaced.first_data > 0 && !has_header(spaced);
        if (const SampleRow* row =
                has_one_name && merit > merit_ ? cut_number(spaced, *options_) : nullptr) {
            fail(StatusCode::InvalidData,
                 "{}: the space in {} may lie between cells or between thousands; set "
                 "load_table's option delimiter or thousands to ' '",
                 place(row->line, 0), shown(trimmed(row->text)));
        }
        enter(std::move(spaced));
    }

    std::string_view lines_;
    std::int64_t line_;
    const LoadTableOptions* options_;
    std::optional<Sample> best_;
    Merit merit_;
};

bool can_delimit(char c) noexcept {
    return std::string_view("\t !$%&'()*,/:;<=>?@[\\]^_`{|}~\x1F").find(c) !=
           std::string_view::npos;
}

}  // namespace

std::optional<char> declared_delimiter(std::string_view line) noexcept {
    if (line.starts_with('"')) line.remove_prefix(1);
    if (!line.starts_with("sep=") && !line.starts_with("SEP=")) return std::nullopt;
    // A spreadsheet that saves the file again pads the line.
    const bool is_alone = line.find_first_not_of("\",; \t\r\n", 5) == std::string_view::npos;
    return is_alone && can_delimit(line[4]) ? std::optional(line[4]) : std::nullopt;
}

Sample best_sample(std::string_view lines, std::int64_t line, const LoadTableOptions& options) {
    if (options.delimiter) return {lines, line, *options.delimiter, options};
    return Contest(lines, line, options).run();
}

void check_marks(std::optional<char> delimiter, std::optional<char> decimal) {
    if (delimiter && !can_delimit(*delimiter)) {
        fail(StatusCode::InvalidArgument,
             "the delimiter cannot be {}; it is a tab, a space, or punctuation other than . + - \" "
             "and #",
             shown({&*delimiter, 1}));
    }
    if (decimal && decimal != '.' && decimal != ',') {
        fail(StatusCode::InvalidArgument, "decimal must be '.' or ',', not {}",
             shown({&*decimal, 1}));
    }
}

}  // namespace keel::io::table
