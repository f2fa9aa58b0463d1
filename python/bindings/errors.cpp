#include "bindings/errors.hpp"

#include "bindings/topics.hpp"

#include <exception>
#include <new>
#include <string>

namespace keel::python {
namespace {

PyObject* axis_error_class = nullptr;
PyObject* device_error_class = nullptr;
PyObject* linalg_error_class = nullptr;

PyObject* class_of(const Status& status, PyObject* invalid) noexcept {
    switch (status.code()) {
        case StatusCode::InvalidArgument: return invalid;
        case StatusCode::InvalidType: return PyExc_TypeError;
        case StatusCode::InvalidAxis: return axis_error_class;
        case StatusCode::OutOfRange: return PyExc_IndexError;
        case StatusCode::Overflow: return PyExc_OverflowError;
        case StatusCode::NumericalError: return linalg_error_class;
        case StatusCode::OutOfMemory: return PyExc_MemoryError;
        case StatusCode::Unavailable:
        case StatusCode::DeviceLost:
        case StatusCode::DeviceError: return device_error_class;
        case StatusCode::Unsupported: return PyExc_NotImplementedError;
        case StatusCode::IoError: return PyExc_OSError;
        case StatusCode::InvalidData: return PyExc_ValueError;
        default: return PyExc_RuntimeError;
    }
}

void set_error(const Status& status, PyObject* invalid) {
    nb::object arguments = to_str(to_string(status));
    // From a number, OSError makes the subclass that fits, such as FileNotFoundError.
    const int number = status.error_number();
    if (number != 0) arguments = nb::make_tuple(number, arguments);
    PyErr_SetObject(class_of(status, invalid), arguments.ptr());
}

PyObject* add_class(nb::module_& module, const char* name, const char* doc, nb::handle bases) {
    nb::object type = checked(PyErr_NewExceptionWithDoc(name, doc, bases.ptr(), nullptr));
    module.attr(type.attr("__name__")) = type;
    return type.release().ptr();
}

}  // namespace

nb::object checked(PyObject* result) {
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

nb::object to_str(std::string_view text) {
    return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()),
                                        "backslashreplace"));
}

PyObject* linalg_error() noexcept {
    return linalg_error_class;
}

void set_current_error(PyObject* invalid) noexcept {
    try {
        try {
            throw;
        } catch (const Error& error) {
            set_error(error.status(), invalid);
        }
    } catch (nb::python_error& error) {
        error.restore();
    } catch (const std::bad_alloc&) {
        PyErr_NoMemory();
    } catch (const std::exception& error) {
        PyErr_SetString(PyExc_RuntimeError, error.what());
    }
}

void bind_errors(nb::module_& module) {
    axis_error_class =
        add_class(module, "keel.AxisError", "An axis that the array does not have.",
                  nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_IndexError)));
    device_error_class = add_class(module, "keel.DeviceError",
                                   "A device is not there, or has failed.", PyExc_RuntimeError);
    linalg_error_class =
        add_class(module, "keel.linalg.LinAlgError",
                  "A matrix that cannot be factorised, such as a singular one.", PyExc_ValueError);

    nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error&) {
            set_current_error();
        }
    });
}

}  // namespace keel::python
