#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Cuts text into rows and cells, as RFC 4180 does, with comments and any delimiter.

namespace keel::io::table {

/// The delimiter that makes each line one cell.
inline constexpr char no_delimiter = '\n';

struct Cell {
    std::string_view text;  ///< Without the quotes and blanks around it.
    bool is_quoted = false;
};

struct Row {
    std::string_view text;    ///< With its line ending.
    std::int64_t line = 0;    ///< Where it starts, from 1.
    std::int64_t lines = 1;   ///< More than one if quotes hold a line break.
    std::vector<Cell> cells;  ///< None for a comment.
    /// Whether the last cell opens a quote that nothing closes. The row then ends with that line.
    bool has_open_quote = false;

    /// The number of cells up to the last that is not empty.
    std::size_t extent() const noexcept;
    /// Whether a table `width` wide passes over it: a comment, or nothing but delimiters.
    bool is_blank(std::size_t width) const noexcept;
    bool fits(std::size_t width) const noexcept {
        return cells.size() == width || (cells.size() > width && extent() <= width);
    }
};

/// What a '#' at the start of a line opens.
enum class LeadingHash : std::uint8_t { Comment, Cell };

/// Reads the first row of `lines`, which must end in a line ending. A delimiter of ' ' stands for
/// any run of blanks.
void split_row(std::string_view lines, std::int64_t line, char delimiter, Row& row,
               LeadingHash hash = LeadingHash::Comment);

/// The first of such lines, with its ending.
std::string_view first_line(std::string_view lines) noexcept;

/// Without blanks and line endings around it.
std::string_view trimmed(std::string_view text) noexcept;

/// Whether text starts with a spreadsheet's error, such as "#N/A", which is no comment.
bool starts_with_error_value(std::string_view text) noexcept;

/// Whether a cell may be such an error in any language, as "#WERT!" and "#N/D" are, or the
/// "########" of a column that is too narrow.
bool looks_like_error_value(std::string_view cell) noexcept;

/// What a cell of a header says, in UTF-8.
std::string name_in(const Cell& cell);

/// The start of a message, such as `line 7, column 3 ("price")`, for a column counted from 0.
std::string place(std::int64_t line, std::size_t column, std::span<const std::string> names = {});

}  // namespace keel::io::table
