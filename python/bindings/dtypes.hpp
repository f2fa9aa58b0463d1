#pragma once

#include <keel/dtype.hpp>

#include <nanobind/nanobind.h>

#include <optional>

namespace keel::python {

/// The one keel.DType that stands for it.
nanobind::object to_python(DType dtype);

/// Empty unless the object is a keel.DType.
std::optional<DType> dtype_object(nanobind::handle object) noexcept;

}  // namespace keel::python
