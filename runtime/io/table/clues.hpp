#pragma once

#include "io/table/sample.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// What a row near the top of a file looks like, beside the sample that it is from.

namespace keel::io::table {

/// Such as "-----  -----".
bool is_rule(const Row& row) noexcept;

/// Such as "[s],[m/s]".
bool is_units(const SampleRow& row) noexcept;

/// Whether its delimiters may be mere punctuation, as in "Results, by month".
bool is_prose(const Sample& sample, const Row& row) noexcept;

/// Whether it has a cell for each column, and is more than a title that a spreadsheet padded.
bool spans_columns(const Sample& sample, const SampleRow& row) noexcept;

/// Whether it spans the columns, with words and no numbers above those of numbers.
bool is_header(const Sample& sample, const SampleRow& row) noexcept;

/// Whether the data's first column counts two rows or more, from 0 or from 1.
bool has_index(const Sample& sample);

/// Whether that column is an index or text, as the labels of rows are.
bool has_labels(const Sample& sample);

/// Whether it is a header as R and pandas print one, with no cell above the rows' labels.
bool is_one_short(const Sample& sample, const SampleRow& row);

/// Whether it could be a row of data, whole or damaged.
bool may_be_data(const Sample& sample, const SampleRow& row) noexcept;

/// Whether the first cells count up from `number`, as an index does.
bool counts_from(std::span<const SampleRow> rows, std::int64_t number);

/// What its cells say, without empty ones at the end that lie beyond `width`.
std::vector<std::string> names_in(const Row& row, std::size_t width);

/// The header in the comment above a row, where numpy.savetxt puts it; none if it is not one.
std::vector<std::string> names_in_comment(const Sample& sample, const SampleRow& below,
                                          char delimiter);

/// Whether names for all columns stand right above the data, which speaks for the delimiter.
bool has_header(const Sample& sample);

}  // namespace keel::io::table
