#pragma once

#include "conformance/reference/lanes.hpp"

#include <keel/dtype.hpp>

#include <cstdint>

namespace keel::reference {

enum class Running : std::uint8_t { Sum, Product };

/// The running totals of a lane of this dtype, in the order that Keel promises.
Lane running(Running total, Lane lane, DType dtype);

}  // namespace keel::reference
