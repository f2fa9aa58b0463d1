#pragma once

#include "conformance/reference/functions.hpp"
#include "conformance/reference/table.hpp"

#include <complex>
#include <cstddef>
#include <string_view>

namespace keel::reference {

using ComplexValue = std::complex<Number>;

/// Of a complex table.
inline ComplexValue element_of(const Table& x, std::size_t i) {
    return {x.values.at(i), x.imaginary.at(i)};
}

/// What an element-wise function should compute from complex operands.
struct ComplexForm {
    std::string_view name;
    /// Exact forms round each step to `dtype`. One of a single operand ignores `b`.
    ComplexValue (*element)(ComplexValue a, ComplexValue b, DType dtype);
    Precision precision = Precision::Exact;
    bool gives_real = false;
};

/// Null for a function that refuses complex numbers.
const ComplexForm* complex_form(std::string_view name);

}  // namespace keel::reference
