#pragma once

#include "conformance/reference/functions.hpp"
#include "conformance/reference/samples.hpp"
#include "conformance/reference/table.hpp"

#include <keel/array.hpp>
#include <keel/status.hpp>

#include <functional>
#include <source_location>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

// Each check is one Catch2 assertion, reported at the caller's line. They are functions because
// Catch2's macros are slow to compile and to lint.

namespace keel::reference {

/// How far a float may be from the right one. By default the bits must match, but for a NaN's.
/// With `epsilons`, a finite complex number is judged by its distance, against the modulus.
struct Tolerance {
    bool any_zero = false;  ///< Whether 0 and -0 are the same.
    int epsilons = 0;       ///< Relative to the right value, or to `scale` if that is larger.
    Number scale = 0;
};

/// For the maths functions, this is wide enough for any vendor's; their accuracy has its own tests.
/// A half is rounded from such a float32, so it can be no more than the neighbour of the right one.
Tolerance tolerance_of(Precision precision, DType result = float32);

/// The first way in which the dtypes, shapes or elements differ; empty if there is none.
std::string difference(const Table& actual, const Table& expected, const Tolerance& tolerance = {});

/// The parts, as a stream writes them, with spaces between.
template <typename... Parts>
std::string words(const Parts&... parts) {
    std::ostringstream out;
    ((out << parts << ' '), ...);
    return out.str();
}

inline constexpr StatusCode invalid = StatusCode::InvalidArgument;
inline constexpr StatusCode out_of_range = StatusCode::OutOfRange;
inline constexpr StatusCode invalid_axis = StatusCode::InvalidAxis;

using Location = std::source_location;

/// Fails with the text of `problem`, unless that is empty.
void check_no_problem(const std::string& problem, const std::string& context = {},
                      Location location = Location::current());

void check(const Array& actual, const Table& expected, const std::string& context = {},
           const Tolerance& tolerance = {}, Location location = Location::current());

/// Checks that the call itself throws Error with this code, and these parts in its message.
void check_error(StatusCode code, const std::vector<std::string_view>& parts,
                 const std::function<void()>& call, const std::string& context = {},
                 Location location = Location::current());

/// Checks that the call gives the expected table, or throws an error with the expected code whose
/// message has `name` in it.
void check_outcome(const std::function<Array()>& call, const Result<Table>& expected,
                   std::string_view name, const std::string& context,
                   const Tolerance& tolerance = {}, Location location = Location::current());

/// Checks an element-wise function against its reference.
void check_function(const Function& function, const std::vector<Twin>& operands,
                    const std::string& context = {}, Location location = Location::current());

/// Applies a function in both libraries. Unless `fused`, Keel stores the result at once.
Twin step(const char* name, const Twin& a, const Twin& b, bool fused);

}  // namespace keel::reference
