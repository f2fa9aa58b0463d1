#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Exact values of numerals, where std::from_chars gives none. Each function takes text that is a
// floating-point number to std::from_chars.

namespace keel::io::table {

/// Zero or infinity, with the sign, for a numeral that is out of a floating type's range.
double saturated(std::string_view numeral);

/// A double that rounds to a 16-bit float as the numeral does. `nearest` is the numeral's double,
/// which may lie on a tie that the numeral only comes close to.
double untied(std::string_view numeral, double nearest);

/// Whether it is finite and has no fraction, like "3.0" and "1e30".
bool is_whole(std::string_view numeral);

/// The absolute value of a whole numeral, if 64 bits hold it.
std::optional<std::uint64_t> magnitude_of(std::string_view numeral);

}  // namespace keel::io::table
