#include "bindings/arguments.hpp"

#include "base/dtype_traits.hpp"
#include "bindings/asarray.hpp"
#include "bindings/default_session.hpp"
#include "bindings/dtypes.hpp"

#include <keel/gradients.hpp>

#include <algorithm>
#include <complex>
#include <limits>

namespace keel::python {
namespace {

const Variable* first_variable(std::span<PyObject* const> arguments) noexcept {
    for (PyObject* const argument : arguments) {
        if (const Variable* variable = variable_of(argument)) return variable;
        if (!is_list_or_tuple(argument)) continue;
        for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(argument); ++i) {
            const Variable* variable = variable_of(PySequence_Fast_GET_ITEM(argument, i));
            if (variable != nullptr) return variable;
        }
    }
    return nullptr;
}

bool is_floating(nb::handle argument) {
    if (const Variable* variable = variable_of(argument)) {
        return is_inexact(variable->value().dtype());
    }
    const std::optional<DType> dtype = dtype_object(argument);
    if (dtype) return is_inexact(*dtype);
    return PyFloat_Check(argument.ptr()) != 0;
}

// The caller does not see this read, so the gradient that it cuts would be a silent zero.
void refuse_traced(const Call& call, nb::handle value) {
    const Variable* variable = variable_of(value);
    if (variable == nullptr || !detail::TracedCall::is_active_on(variable->value())) return;
    fail(PyExc_NotImplementedError,
         "%s: an array was given in place of a number, and such an argument has no gradient rule. "
         "Apply it by arithmetic, or pass it through stop_gradient()",
         call.function());
}

// Arrays of any library stand for the numbers or the lists that they hold.
nb::object plain(const Call& call, nb::handle value) {
    if (PyLong_Check(value.ptr()) || is_list_or_tuple(value)) return nb::borrow(value);
    refuse_masked(call.function(), value);
    refuse_traced(call, value);
    return nb::hasattr(value, "tolist") ? value.attr("tolist")() : nb::borrow(value);
}

[[noreturn]] void refuse(const Call& call, const char* expected, nb::handle value) {
    fail(PyExc_TypeError, "%s: expected %s, not %s", call.function(), expected, class_name(value));
}

Scalar huge_number(const Call& call, nb::handle value) {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    switch (call.huge()) {
        case HugeInteger::Rounds: return convert(call, value, As<double>());
        case HugeInteger::Exceeds: return nb::borrow(value) > nb::int_(0) ? infinity : -infinity;
        case HugeInteger::Overflows: break;
    }
    fail(PyExc_OverflowError, "%s: %S does not fit in any integer dtype", call.function(),
         value.ptr());
}

}  // namespace

Session Call::session() const {
    const Variable* variable = first_variable(arguments_);
    return variable != nullptr ? variable->value().session() : default_session();
}

void Call::place_numbers() const {
    if (!scope_ && first_variable(arguments_) == nullptr) scope_.emplace(default_session());
}

HugeInteger Call::huge() const {
    return std::ranges::any_of(arguments_, is_floating) ? HugeInteger::Rounds : huge_;
}

bool is_number(nb::handle value) noexcept {
    PyObject* const object = value.ptr();
    if (PyFloat_CheckExact(object) || PyLong_Check(object)) return true;
    return (PyFloat_Check(object) || PyComplex_Check(object)) && PyObject_CheckBuffer(object) == 0;
}

bool is_array_like(nb::handle value) noexcept {
    if (variable_of(value) != nullptr || is_number(value) || is_list_or_tuple(value)) return true;
    if (PyUnicode_Check(value.ptr()) || PyType_Check(value.ptr())) return false;
    return PyObject_CheckBuffer(value.ptr()) != 0 || PySequence_Check(value.ptr()) != 0 ||
           nb::hasattr(value, "__array__");
}

// By name, so that NumPy need not be imported.
void refuse_masked(const char* function, nb::handle value) {
    PyTypeObject* const type = Py_TYPE(value.ptr());
    if (PyType_HasFeature(type, Py_TPFLAGS_HEAPTYPE) == 0) return;
    for (const nb::handle base : nb::borrow<nb::tuple>(type->tp_mro)) {
        const std::string_view name = reinterpret_cast<PyTypeObject*>(base.ptr())->tp_name;
        if (name != "MaskedArray") continue;
        fail(PyExc_TypeError,
             "%s: Keel's arrays have no mask, so a MaskedArray would lose its own. Pass "
             "a.filled(value), a.compressed() or a.data",
             function);
    }
}

std::optional<Scalar> exact_number(nb::handle value) {
    PyObject* const object = value.ptr();
    if (PyBool_Check(object)) return object == Py_True;
    if (PyLong_Check(object)) {
        int overflow = 0;
        const std::int64_t number = PyLong_AsLongLongAndOverflow(object, &overflow);
        if (overflow == 0) return number;
        const std::uint64_t large = PyLong_AsUnsignedLongLong(object);
        if (PyErr_Occurred() == nullptr) return large;
        PyErr_Clear();
        return std::nullopt;
    }
    if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
    return std::complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
}

bool convert(const Call& /*call*/, nb::handle value, As<bool> /*type*/) {
    const int truth = PyObject_IsTrue(value.ptr());
    if (truth < 0) throw nb::python_error();
    return truth != 0;
}

std::int64_t convert(const Call& call, nb::handle value, As<std::int64_t> /*type*/) {
    refuse_masked(call.function(), value);
    if (PyIndex_Check(value.ptr()) == 0) refuse(call, "an integer", value);
    int overflow = 0;
    const std::int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    if (overflow != 0) {
        fail(PyExc_OverflowError, "%s: %S does not fit in int64", call.function(), value.ptr());
    }
    return number;
}

double convert(const Call& call, nb::handle value, As<double> /*type*/) {
    refuse_masked(call.function(), value);
    refuse_traced(call, value);
    if (PyNumber_Check(value.ptr()) == 0 || PyComplex_Check(value.ptr())) {
        refuse(call, "a real number", value);
    }
    const double number = PyFloat_AsDouble(value.ptr());
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return number;
}

std::string convert(const Call& call, nb::handle value, As<std::string> /*type*/) {
    if (!PyUnicode_Check(value.ptr())) refuse(call, "a string", value);
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(value.ptr(), &size);
    if (text == nullptr) throw nb::python_error();
    return {text, static_cast<std::size_t>(size)};
}

Scalar convert(const Call& call, nb::handle value, As<Scalar> /*type*/) {
    const nb::object number = is_number(value) ? nb::borrow(value) : plain(call, value);
    if (!is_number(number)) refuse(call, "a number", value);
    const std::optional<Scalar> exact = exact_number(number);
    return exact ? *exact : huge_number(call, number);
}

Dims convert(const Call& call, nb::handle value, As<Dims> /*type*/) {
    const nb::object numbers = plain(call, value);
    if (PyIndex_Check(numbers.ptr()) != 0) return convert(call, numbers, As<std::int64_t>());
    if (PySequence_Check(numbers.ptr()) == 0) {
        refuse(call, "an integer or a sequence of integers", value);
    }
    Dims dims;
    for (const nb::handle item : items_of(call, numbers)) {
        dims.push_back(convert(call, item, As<std::int64_t>()));
    }
    return dims;
}

Axes convert(const Call& call, nb::handle value, As<Axes> /*type*/) {
    return value.is_none() ? Axes() : Axes(convert(call, value, As<Dims>()));
}

OptionalAxis convert(const Call& call, nb::handle value, As<OptionalAxis> /*type*/) {
    if (value.is_none()) return {};
    return convert(call, value, As<Axis>{});
}

Axis convert(const Call& call, nb::handle value, As<Axis> /*type*/) {
    return convert(call, value, As<std::int64_t>());
}

Array convert(const Call& call, nb::handle value, As<Array> /*type*/) {
    if (const Variable* variable = variable_of(value)) return variable->value();
    return copied_array(call, value, std::nullopt, call.session());
}

HeldOperand convert(const Call& call, nb::handle value, As<Operand> /*type*/) {
    if (const Variable* variable = variable_of(value)) return {.array = variable->value()};
    if (!is_number(value)) return {.array = convert(call, value, As<Array>())};
    call.place_numbers();
    return {.number = convert(call, value, As<Scalar>())};
}

std::string_view choice_at(std::string_view names, int place) noexcept {
    constexpr std::string_view separator = ", ";
    for (; place > 0; --place) {
        const std::size_t end = names.find(separator);
        if (end == std::string_view::npos) return {};
        names.remove_prefix(end + separator.size());
    }
    return names.substr(0, names.find(separator));
}

int place_of_choice(const Call& call, nb::handle value, std::string_view names) {
    const std::string name = convert(call, value, As<std::string>());
    for (int place = 0; !choice_at(names, place).empty(); ++place) {
        if (choice_at(names, place) == name) return place;
    }
    fail(PyExc_ValueError, "%s: %R is not one of %U", call.function(), value.ptr(),
         to_str(names).ptr());
}

nb::tuple items_of(const Call& call, nb::handle value) {
    refuse_masked(call.function(), value);
    const bool is_iterable =
        Py_TYPE(value.ptr())->tp_iter != nullptr || PySequence_Check(value.ptr()) != 0;
    if (!is_iterable || PyUnicode_Check(value.ptr())) refuse(call, "a sequence", value);
    return nb::tuple(value);
}

}  // namespace keel::python
