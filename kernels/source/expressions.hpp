#pragma once

#include "kernels/source/target.hpp"

#include <keel/kernel.hpp>

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::kernels::source {

/// Writes opcodes as C expressions with Keel's meaning, which C's own operators often lack, and
/// collects the functions that those expressions call.
class Expressions {
public:
    explicit Expressions(const Target& target) noexcept
        : divides_in_float64_(target.divides_in_float64),
          mends_maths_(target.dialect.needs_mended_maths) {}

    /// An opcode other than the casts and Gather on variables of `dtype`. For Select that is the
    /// dtype of the two choices, and for RandomBits that of the result. Assigning the expression to
    /// a variable of the result's type completes it.
    std::string apply(Opcode opcode, DType dtype, const std::vector<std::string>& operands);

    /// The functions called so far, each after those that it calls.
    const std::string& functions() const noexcept { return functions_; }
    /// Whether float32 arithmetic has gone through float64.
    bool borrowed_float64() const noexcept { return borrowed_float64_; }

private:
    std::string_view recipe_for(Opcode opcode, DType dtype);
    std::string define(Opcode opcode, DType dtype, std::string_view statements);

    bool divides_in_float64_;
    bool mends_maths_;
    bool borrowed_float64_ = false;
    std::set<std::pair<Opcode, DType>> defined_;
    std::string functions_;
};

/// Keel's cast of a variable: floats saturate integers, and NaN gives 0.
std::string cast(std::string_view operand, DType from, DType to);

/// An expression's bits, as another dtype of the same width.
std::string bitcast(std::string_view operand, DType from, DType to);
std::string literal(std::uint64_t bits, DType dtype);

/// The least and the greatest value of a dtype, which for floats are the infinities.
std::string least_value(DType dtype);
std::string greatest_value(DType dtype);

}  // namespace keel::kernels::source
