#pragma once

#include "io/table/sample.hpp"

#include <keel/io.hpp>

#include <cstdint>
#include <optional>
#include <string_view>

namespace keel::io::table {

/// The delimiter that a line such as Excel's "sep=;" declares.
std::optional<char> declared_delimiter(std::string_view line) noexcept;

/// Cuts the lines with the delimiter that makes the best table of them, or with the options'.
/// Throws if two make different tables that are as good.
Sample best_sample(std::string_view lines, std::int64_t line, const LoadTableOptions& options);

/// Throws unless these options, of loading or of saving, can be told apart in a file.
void check_marks(std::optional<char> delimiter, std::optional<char> decimal);

}  // namespace keel::io::table
