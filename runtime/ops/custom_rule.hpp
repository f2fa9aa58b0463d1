#pragma once

#include <keel/array.hpp>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// For the functions whose gradient does not follow from the nodes that they are made of. Where no
// gradient is being taken, these return their first array as it is.

namespace keel {

/// What a rule of a function's own is given.
struct RuleInputs {
    Array cotangent;
    std::vector<Array> operands;
    Array result;
    std::vector<bool> is_wanted;  ///< For each operand.
};

/// Gives a cotangent for each operand. Those that are not wanted may be empty handles.
using Pullback = std::function<std::vector<Array>(const RuleInputs& in)>;

namespace graph {

struct CustomRule {
    std::string function;
    Pullback pullback;  ///< Empty if the function has no gradient.
};

}  // namespace graph

/// Whether a gradient may be wanted through the array.
bool is_traced(const Array& x);

/// The same value, through which no gradient flows.
Array as_constant(const Array& x);

/// The result, whose gradient goes by this rule to the operands, and nowhere else.
Array with_rule(const Array& result, const std::vector<Array>& operands, Pullback pullback);

/// The result, through which to take a gradient is an error that names the function.
Array without_rule(const Array& result, const std::vector<Array>& operands,
                   std::string_view function);

}  // namespace keel
