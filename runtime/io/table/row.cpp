#include "io/table/row.hpp"

#include "io/table/encoding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace keel::io::table {
namespace {

// DOS ended its files with \x1A.
constexpr bool is_space(char c) noexcept {
    return c <= ' ' && (c == ' ' || c == '\t' || c == '\f' || c == '\x1A');
}

constexpr bool is_line_end(char c) noexcept {
    return c == '\n' || c == '\r';
}

// As in "2.5 # checked", but not in "Room #4" or "1.#INF".
bool ends_before_comment(std::string_view cell) noexcept {
    const std::string_view number = trimmed(cell);
    if (number == "nan" || number == "inf" || number == "-inf") return true;
    return !cell.ends_with('.') && number.find_first_of("0123456789") != std::string_view::npos &&
           number.find_first_not_of("0123456789+-.,eE") == std::string_view::npos;
}

// Every scan stops at the line ending that the text is known to have.
class Splitter {
public:
    Splitter(std::string_view lines, char delimiter, Row& row) noexcept
        : next_(lines.data()),
          end_(lines.data() + lines.size()),
          delimiter_(delimiter),
          row_(&row) {}

    /// Returns a place in the row's last line.
    const char* split(LeadingHash hash) {
        skip_spaces();
        if (hash == LeadingHash::Comment && is_at_comment()) return next_;
        while (true) {
            if (*next_ != '"' || !take_quoted()) take_plain();
            if (row_->has_open_quote || is_line_end(*next_) || *next_ == '#') return next_;
            ++next_;
            skip_spaces();
            if (delimiter_ != ' ') continue;
            if (is_line_end(*next_)) return next_;
            const bool may_be_cell = hash == LeadingHash::Cell && looks_like_error_value(word());
            if (is_at_comment() && !may_be_cell) return next_;
        }
    }

private:
    std::string_view rest() const noexcept { return {next_, end_}; }
    std::string_view word() const noexcept {
        return rest().substr(0, rest().find_first_of(" \t\r\n"));
    }
    bool is_at_comment() const noexcept {
        return *next_ == '#' && !starts_with_error_value(rest());
    }
    bool is_padding(char c) const noexcept {
        return is_space(c) && (c != delimiter_ || delimiter_ == ' ');
    }
    bool ends_cell(char c) const noexcept {
        return c == delimiter_ || is_line_end(c) || (delimiter_ == ' ' && is_space(c));
    }
    void skip_spaces() noexcept {
        while (is_padding(*next_)) ++next_;
    }

    void take_plain() {
        const char* const start = next_;
        const char* stop = start;
        for (const char delimiter = delimiter_;; ++stop) {
            while (*stop > '#' && *stop != delimiter) ++stop;
            if (ends_cell(*stop) || (*stop == '#' && ends_before_comment({start, stop}))) break;
        }
        next_ = stop;
        while (stop != start && is_space(stop[-1])) --stop;
        row_->cells.emplace_back().text = {start, stop};
    }

    // Declines a cell that goes on after its quotes, such as `"Big" ones`.
    bool take_quoted() {
        const std::string_view text = rest();
        std::size_t close = text.find('"', 1);
        while (close != std::string_view::npos && text[close + 1] == '"') {
            close = text.find('"', close + 2);
        }
        if (close == std::string_view::npos) {
            row_->has_open_quote = true;
            return false;
        }
        const std::string_view inside = text.substr(1, close - 1);
        std::int64_t breaks = 0;
        for (std::size_t i = 1; i < close; ++i) {
            if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) ++breaks;
        }
        std::size_t after = close + 1;
        while (delimiter_ != ' ' && is_padding(text[after])) ++after;
        if (!ends_cell(text[after]) && text[after] != '#') {
            row_->has_open_quote = breaks > 0;
            return false;
        }
        row_->cells.push_back({trimmed(inside), true});
        row_->lines += breaks;
        next_ += after;
        return true;
    }

    const char* next_;
    const char* end_;
    char delimiter_;
    Row* row_;
};

}  // namespace

std::size_t Row::extent() const noexcept {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].text.empty()) --count;
    return count;
}

bool Row::is_blank(std::size_t width) const noexcept {
    // This is how a table of one column tells an empty cell from an empty line.
    const bool is_empty_cell = width == 1 && cells.size() == 1 && cells[0].is_quoted;
    return extent() == 0 && !is_empty_cell;
}

void split_row(std::string_view lines, std::int64_t line, char delimiter, Row& row,
               LeadingHash hash) {
    row.line = line;
    row.lines = 1;
    row.cells.clear();
    row.has_open_quote = false;
    const auto done =
        static_cast<std::size_t>(Splitter(lines, delimiter, row).split(hash) - lines.data());
    row.text = lines.substr(0, done + first_line(lines.substr(done)).size());
}

std::string_view first_line(std::string_view lines) noexcept {
    std::size_t size = 0;
    while (!is_line_end(lines[size])) ++size;
    return lines.substr(0, size + (lines.substr(size).starts_with("\r\n") ? 2 : 1));
}

std::string_view trimmed(std::string_view text) noexcept {
    const auto is_blank = [](char c) { return is_space(c) || is_line_end(c); };
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

bool starts_with_error_value(std::string_view text) noexcept {
    constexpr auto values =
        std::to_array<std::string_view>({"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!",
                                         "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"});
    return std::ranges::any_of(values, [&](auto value) { return text.starts_with(value); });
}

bool looks_like_error_value(std::string_view cell) noexcept {
    if (!cell.starts_with('#')) return false;
    // Shorter and longer runs are how people set off comments.
    if (cell.find_first_not_of('#') == std::string_view::npos)
        return cell.size() >= 4 && cell.size() <= 16;
    const auto belongs = [](unsigned char c) {
        return (c >= 'A' && c <= 'Z') || c >= 0x80 || c == '/' || c == '0' || c == '_' ||
               c == '.' || c == '!' || c == '?';
    };
    if (cell.size() < 3 || !std::ranges::all_of(cell.substr(1), belongs)) return false;
    return cell.find_first_of("!?/") != std::string_view::npos || cell == "#NV" || cell == "#NB";
}

std::string name_in(const Cell& cell) {
    std::string name;
    for (std::size_t i = 0; i < cell.text.size(); ++i) {
        name += cell.text[i];
        if (cell.is_quoted && cell.text[i] == '"') ++i;
    }
    return as_utf8(name);
}

std::string place(std::int64_t line, std::size_t column, std::span<const std::string> names) {
    const bool is_named = column < names.size() && !names[column].empty();
    return fmt::format("line {}, column {}{}", line, column + 1,
                       is_named ? fmt::format(" ({})", shown(names[column])) : "");
}

}  // namespace keel::io::table
