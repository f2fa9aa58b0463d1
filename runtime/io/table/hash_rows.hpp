#pragma once

#include "io/table/row.hpp"

#include <keel/io.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace keel::io::table {

struct Sample;

/// Whether a line starts as "#ff0000,1,2" and "#NV;1;2" do, and so may be a row and no comment.
bool may_be_hash_row(std::string_view line) noexcept;

/// Tells rows whose first cell starts with '#' from comments, by the table's other rows.
class HashRows {
public:
    /// Takes every such line for a comment.
    HashRows() = default;
    /// Learns from a sample that was read so.
    explicit HashRows(const Sample& plain);

    /// As split_row, but cuts a comment into cells if it is one of the table's rows.
    void split(std::string_view lines, std::int64_t line, char delimiter,
               const LoadTableOptions& options, Row& row) const;

    /// Whether the first column is one of words.
    bool is_among_words() const noexcept { return !is_textual_.empty() && is_textual_[0]; }

private:
    bool is_row(const Row& row, char delimiter, const LoadTableOptions& options) const;
    bool is_commented_out(std::string_view cell, char delimiter,
                          const LoadTableOptions& options) const;

    bool is_informed_ = false;
    std::size_t width_ = 0;  // 0 if there are no other rows of data.
    std::vector<bool> is_textual_;
    bool starts_with_numbers_ = false;
    std::int64_t heading_line_ = 0;  // The last of the titles and the header.
    std::int64_t data_line_ = 0;     // The first of the other rows of data.
};

}  // namespace keel::io::table
