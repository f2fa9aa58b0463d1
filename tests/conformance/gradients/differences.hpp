#pragma once

#include "conformance/reference/checks.hpp"

#include <keel/array.hpp>

#include <functional>
#include <string>
#include <vector>

namespace keel::reference {

using Arrays = std::vector<Array>;
using Formula = std::function<Array(const Arrays&)>;

/// Float64 arrays of these shapes, whose elements lie from `low` to `high` and all differ.
Arrays scattered(const std::vector<Shape>& shapes, double low = -1, double high = 1);

/// Checks the formula's pullback against central differences, along a random direction of each
/// input. Unless is_sampling(), it checks the pullback's own pullback likewise.
void check_gradient(const std::string& name, const Formula& formula, const Arrays& inputs,
                    Location location = Location::current());

}  // namespace keel::reference
