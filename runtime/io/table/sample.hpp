#pragma once

#include "io/table/hash_rows.hpp"
#include "io/table/row.hpp"

#include <keel/io.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace keel::io::table {

enum class CellKind : std::uint8_t {
    Missing,
    Number,
    Garbled,  ///< More like a number than a word: a date, "$5" or "1.5x".
    Word,
};

CellKind kind_of_cell(std::string_view cell, char delimiter, const LoadTableOptions& options);

struct SampleRow : Row {
    std::vector<CellKind> kinds;
    std::string_view comment;  ///< The last comment line since the row before, if any.

    std::size_t count(CellKind kind) const noexcept;
    /// The number of cells that are not empty.
    std::size_t filled() const noexcept;
    bool is_mostly_numbers() const noexcept { return 2 * count(CellKind::Number) > filled(); }
};

/// The start of a file as one delimiter cuts it, from which the table's form is worked out.
struct Sample {
    /// `lines` must outlive the sample, and starts at line `line` of the file.
    Sample(std::string_view lines, std::int64_t line, char cut_at, const LoadTableOptions& options);

    char delimiter;
    std::vector<SampleRow> rows;   ///< Without comments and blank rows.
    std::size_t padded_width = 0;  ///< The usual number of cells in a row of numbers.
    std::size_t width = 0;         ///< The same, without those that are always empty at the end.
    std::vector<bool> is_textual;  ///< For each column, whether most of it is words.
    std::vector<bool> is_empty;    ///< Likewise, whether all of it is empty.
    /// The first row that is plainly data, or the number of rows.
    std::size_t first_data = 0;
    HashRows hash_rows;  ///< By which later rows are to be cut, as these were.

    std::span<const SampleRow> data() const noexcept { return std::span(rows).subspan(first_data); }
    /// Counts a row's cells of one kind in the columns that are not textual.
    std::size_t count_among_numbers(const SampleRow& row, CellKind kind) const noexcept;
    /// Whether there is a number in the data's first column.
    bool starts_with_numbers() const noexcept;

private:
    /// Returns whether a comment might be a row.
    bool take_rows(std::string_view lines, std::int64_t line, const LoadTableOptions& options);
    void find_width(const LoadTableOptions& options);
    void describe_columns();
    void find_first_data();
};

}  // namespace keel::io::table
