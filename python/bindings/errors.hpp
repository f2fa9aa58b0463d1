#pragma once

#include <keel/status.hpp>

#include <nanobind/nanobind.h>

#include <string_view>

namespace keel::python {

namespace nb = nanobind;

/// Raises a Python exception, with a message as for PyErr_Format.
template <typename... Values>
[[noreturn]] void fail(PyObject* type, const char* format, Values... values) {
    PyErr_Format(type, format, values...);
    throw nb::python_error();
}

/// Takes over what a function of Python's C API returned, or raises its error.
nb::object checked(PyObject* result);

/// Text that may hold a path, whose bytes need not be UTF-8.
nb::object to_str(std::string_view text);

inline const char* class_name(nb::handle value) noexcept {
    return Py_TYPE(value.ptr())->tp_name;
}

/// keel.linalg.LinAlgError.
PyObject* linalg_error() noexcept;

/// In a handler: makes the exception that was caught Python's current one. `invalid` is the class
/// for an InvalidArgument.
void set_current_error(PyObject* invalid = PyExc_ValueError) noexcept;

/// For a function that Python calls directly: returns `work()`, or `failure` with the error set.
template <typename Result, typename Work>
Result guarded(Result failure, const Work& work) {
    try {
        return work();
    } catch (const std::exception&) {
        set_current_error();
        return failure;
    }
}

/// Likewise for work that gives an object.
template <typename Work>
PyObject* guarded(const Work& work) {
    return guarded<PyObject*>(nullptr, [&] { return work().release().ptr(); });
}

}  // namespace keel::python
