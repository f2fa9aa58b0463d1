#pragma once

#include <nanobind/nanobind.h>

namespace keel::python {

/// A class that users know as `keel.name`, and cannot derive from.
template <typename T>
nanobind::class_<T> public_class(nanobind::module_& module, const char* name, const char* doc) {
    nanobind::class_<T> type(module, name, doc, nanobind::is_final());
    type.attr("__module__") = "keel";
    return type;
}

}  // namespace keel::python
