#pragma once

#include "bindings/arguments.hpp"

#include <optional>

namespace keel::python {

/// The values of a number, a buffer, an object with `__array__`, a keel.Array, or nested sequences
/// of those. Later changes to the object do not reach the result. Needs the GIL.
Array copied_array(const Call& call, nb::handle object, std::optional<DType> dtype,
                   const Session& session);

}  // namespace keel::python
