#include "io/table/cell_reader.hpp"

#include "base/failure.hpp"
#include "base/visit_dtype.hpp"
#include "io/table/encoding.hpp"
#include "io/table/numeral.hpp"
#include "io/table/rounding.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace keel::io::table {
namespace {

// False unless all of the text is a number that T can take.
template <typename T>
bool parse(std::string_view text, T& value) {
    const char* const begin = text.data();
    const char* const end = begin + text.size();
    if constexpr (std::is_same_v<T, bool>) {
        value = text == "1";
        return value || text == "0";
    } else if constexpr (std::is_class_v<T>) {
        double nearest = 0;
        if (!parse(text, nearest)) return false;
        value = T(untied(text, nearest));
        return true;
    } else {
        const auto [stop, error] = std::from_chars(begin, end, value);
        if constexpr (std::is_floating_point_v<T>) {
            if (error == std::errc::result_out_of_range && stop == end) {
                value = static_cast<T>(saturated(text));
                return true;
            }
        }
        return error == std::errc() && stop == end;
    }
}

std::string_view name_of(char mark) noexcept {
    return mark == '.' ? "point" : "comma";
}

// Whether the column reads as "950" and "1.200" do, with the mark between thousands.
bool seems_grouped(std::span<const SampleRow> rows, std::size_t column, char mark, char delimiter) {
    bool has_whole = false;
    bool has_mark = false;
    // Where commas are decimal, spreadsheets write these two delimiters.
    bool is_telling = mark == '.' && (delimiter == ';' || delimiter == '\t');
    for (const SampleRow& row : rows) {
        if (column >= row.cells.size() || row.kinds[column] != CellKind::Number) continue;
        std::string_view cell = row.cells[column].text;
        if (cell.starts_with('-')) cell.remove_prefix(1);
        if (std::ranges::all_of(cell, is_digit)) {
            if (cell.size() > 3) return false;
            has_whole = true;
        } else if (cell.find(mark) != std::string_view::npos) {
            has_mark = true;
            // What writes 2 as "2" does not write 4 as "4.000".
            is_telling |= cell.ends_with('0');
        }
    }
    return has_whole && has_mark && is_telling;
}

// Reads the likes of "-12.5". With few digits, one division of exact operands rounds correctly.
template <typename T>
bool parse_short(std::string_view text, char decimal, T& value) noexcept {
    static constexpr auto powers = [] {
        std::array<T, std::numeric_limits<T>::digits10> tens{1};
        for (std::size_t i = 1; i < tens.size(); ++i) tens[i] = 10 * tens[i - 1];
        return tens;
    }();
    const bool is_negative = text.starts_with('-');
    text.remove_prefix(is_negative ? 1 : 0);
    if (text.empty() || text.size() > std::numeric_limits<T>::digits10 + 1) return false;
    std::int64_t digits = 0;
    std::size_t decimals = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (is_digit(text[i])) {
            digits = digits * 10 + (text[i] - '0');
        } else if (text[i] == decimal && decimal != '\0' && decimals == 0 && i > 0 &&
                   i + 1 < text.size()) {
            decimals = text.size() - i - 1;
        } else {
            return false;
        }
    }
    if (digits > std::int64_t{1} << std::numeric_limits<T>::digits) return false;
    value = std::copysign(static_cast<T>(digits) / powers[decimals], is_negative ? T{-1} : T{1});
    return true;
}

}  // namespace

CellReader::CellReader(const Sample& sample, std::size_t skipped, const Columns& columns,
                       const LoadTableOptions& options)
    : columns_(&columns), options_(&options), delimiter_(sample.delimiter) {
    if (options.thousands == '.' || options.thousands == ',') {
        thousands_ = *options.thousands;
        decimal_ = other_mark(thousands_);
        evidence_ = "the option thousands";
    }
    if (options.decimal) {
        decimal_ = *options.decimal;
        evidence_ = "the option decimal";
    }

    const std::span rows = std::span(sample.rows).subspan(skipped);
    std::vector<bool> is_chosen(columns.width);
    for (const std::size_t column : columns.chosen) {
        is_chosen[column] = true;
        may_group_with_points_ |= seems_grouped(rows, column, '.', delimiter_);
        may_group_with_commas_ |= seems_grouped(rows, column, ',', delimiter_);
    }
    for (const SampleRow& row : rows) {
        if (!row.fits(columns.width)) continue;
        for (std::size_t column = 0; column < columns.width; ++column) {
            if (row.kinds[column] == CellKind::Number) learn(row, column, is_chosen[column]);
        }
    }

    for (const std::string& text : options.missing) {
        const Readings readings = readings_of(text, delimiter_, options);
        const auto& numeral = readings.with_point ? readings.with_point : readings.with_comma;
        if (double value = 0; numeral && parse(numeral->plain, value))
            missing_numbers_.push_back(value);
    }
}

void CellReader::learn(const SampleRow& row, std::size_t column, bool is_chosen) {
    const std::string_view cell = row.cells[column].text;
    const auto marks = std::ranges::count(cell, '.') + std::ranges::count(cell, ',');
    if (marks == 0 || (marks == 1 && decimal_ != '\0') || is_missing(cell, *options_)) return;
    const Readings readings = readings_of(cell, delimiter_, *options_);
    const char mark = readings.proven_mark();
    if (mark == '\0') return;
    if (is_chosen && decimal_ == '\0') settle(mark, row, column);
    if (likely_decimal_ == '\0') likely_decimal_ = mark;
    if (is_chosen && mark == decimal_ && readings.with(mark)->thousands != '\0')
        thousands_ = other_mark(mark);
}

void CellReader::settle(char decimal, const Row& row, std::size_t column) {
    decimal_ = decimal;
    evidence_ = fmt::format("{} in line {}", shown(row.cells[column].text), row.line);
}

// The decimal mark under which to read "1.234" or "1,234".
char CellReader::meaning_of(char doubtful_mark, const Row& row, std::size_t column) {
    if (decimal_ == '\0') {
        // Semicolons are there to make way for decimal commas.
        const bool is_customary = doubtful_mark == '.'
                                      ? !may_group_with_points_
                                      : delimiter_ == ';' && !may_group_with_commas_;
        if (likely_decimal_ == '\0' ? is_customary : likely_decimal_ == doubtful_mark) {
            settle(doubtful_mark, row, column);
        }
    }
    if (doubtful_mark == decimal_ || doubtful_mark == thousands_) return decimal_;
    reject(row, column,
           fmt::format("may have a decimal {0} or a {0} between thousands{1}; set load_table's "
                       "option decimal or thousands to '{2}'",
                       name_of(doubtful_mark),
                       decimal_ == '\0' ? ""
                                        : fmt::format(", and {} calls for decimal {}s", evidence_,
                                                      name_of(decimal_)),
                       doubtful_mark));
}

std::string CellReader::plain_numeral(const Row& row, std::size_t column) {
    const std::string_view cell = row.cells[column].text;
    if (is_missing(cell, *options_)) return "nan";
    const Readings readings = readings_of(cell, delimiter_, *options_);
    if (!readings.is_number()) {
        reject(row, column,
               "is not a number; mend it, or use load_table's option columns to leave its column "
               "out, missing to read it as NaN, or skip_lines or max_rows to leave its line out");
    }
    char mark = readings.proven_mark();
    if (const char doubtful = readings.doubtful_mark(); doubtful != '\0')
        mark = meaning_of(doubtful, row, column);
    if (mark == '\0') return readings.with_point->plain;
    if (decimal_ == '\0') settle(mark, row, column);
    if (mark != decimal_) {
        reject(row, column,
               fmt::format("is written for decimal {}s, but {} calls for decimal {}s; use one "
                           "mark throughout, and name it in load_table's option decimal",
                           name_of(mark), evidence_, name_of(decimal_)));
    }
    return readings.with(mark)->plain;
}

// Takes the usual spellings, once the decimal mark is known or does not matter.
template <typename T>
bool CellReader::read_quickly(std::string_view cell, T& value) const {
    if (cell.size() > 1 && cell[0] == '+' && is_digit(cell[1])) cell.remove_prefix(1);
    if constexpr (std::is_floating_point_v<T>) {
        if (parse_short(cell, decimal_, value)) return true;
    }
    if (std::is_integral_v<T> || decimal_ == '.') return parse(cell, value);
    std::array<char, 32> copy{};
    if (cell.size() > copy.size()) return false;
    for (std::size_t i = 0; i < cell.size(); ++i) {
        if (cell[i] == '.') return false;
        const bool is_mark = cell[i] == decimal_ && decimal_ == ',' && i > 0 && i + 1 < cell.size();
        copy[i] = is_mark ? '.' : cell[i];
    }
    return parse({copy.data(), cell.size()}, value);
}

bool CellReader::may_be_missing(std::string_view cell) const {
    double number = 0;
    return !read_quickly(cell, number) || stands_for_missing(number);
}

bool CellReader::stands_for_missing(double number) const noexcept {
    return std::ranges::find(missing_numbers_, number) != missing_numbers_.end();
}

template <typename T>
T CellReader::read_carefully(const Row& row, std::size_t column) {
    std::string numeral = plain_numeral(row, column);
    if (double number = 0; parse(numeral, number) && stands_for_missing(number)) {
        numeral = "nan";
    }
    T value{};
    if (parse(numeral, value)) return value;

    std::string_view fault = "is not a whole number";
    if (numeral.ends_with("nan")) fault = "is a missing value";
    if constexpr (std::is_integral_v<T>) {
        if (is_whole(numeral)) {
            const std::optional<std::uint64_t> size = magnitude_of(numeral);
            const char* const sign = numeral.starts_with('-') && size != 0U ? "-" : "";
            if (size && parse(fmt::format("{}{}", sign, *size), value)) return value;
            fault = "is out of range";
        }
    }
    reject(row, column,
           fmt::format("{}, so {} cannot hold it; mend it, or change load_table's option dtype",
                       fault, options_->dtype));
}

void CellReader::read(const Row& row, std::byte* destination) {
    const auto read_as = [&]<typename T>() {
        for (const std::size_t column : columns_->chosen) {
            T value{};
            const std::string_view cell = row.cells[column].text;
            if (!read_quickly(cell, value) || (!missing_numbers_.empty() && may_be_missing(cell))) {
                value = read_carefully<T>(row, column);
            }
            std::memcpy(destination, &value, sizeof(T));
            destination += sizeof(T);
        }
    };
    if (options_->dtype == float16) {
        read_as.operator()<Float16>();
    } else if (options_->dtype == bfloat16) {
        read_as.operator()<BFloat16>();
    } else {
        visit_dtype(options_->dtype, read_as);
    }
}

void CellReader::reject(const Row& row, std::size_t column, std::string_view fault) const {
    fail(StatusCode::InvalidData, "{}: {} {}", place(row.line, column, columns_->names),
         shown(row.cells[column].text), fault);
}

}  // namespace keel::io::table
