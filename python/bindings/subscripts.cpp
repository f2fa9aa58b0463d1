#include "base/dtype_traits.hpp"
#include "bindings/asarray.hpp"
#include "bindings/function.hpp"
#include "bindings/slots.hpp"
#include "bindings/topics.hpp"

#include <keel/elementwise.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <vector>

namespace keel::python {
namespace {

using Write = void (SliceWriter::*)(Operand) &&;

// As in Python, an int beyond 64 bits is clipped.
std::optional<std::int64_t> slice_part(PyObject* part) {
    if (part == Py_None) return std::nullopt;
    const Py_ssize_t number = PyNumber_AsSsize_t(part, nullptr);
    if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return std::max(number, -PY_SSIZE_T_MAX);
}

std::int64_t position_of(nb::handle entry) {
    const Py_ssize_t position = PyNumber_AsSsize_t(entry.ptr(), PyExc_IndexError);
    if (position == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return position;
}

// NumPy's integers count, so that one out of range is an error at once. Arrays have a length.
bool is_position(PyObject* entry) noexcept {
    if (PyLong_Check(entry)) return !PyBool_Check(entry);
    if (variable_of(entry) != nullptr || PyIndex_Check(entry) == 0) return false;
    // Before NumPy 2.3, its bool has an __index__ too.
    return PySequence_Check(entry) == 0 &&
           !std::string_view(class_name(entry)).starts_with("numpy.bool");
}

Index index_array(const Call& call, nb::handle entry) {
    if (is_array_like(entry)) {
        const Array array = convert(call, entry, As<Array>());
        if (!is_inexact(array.dtype())) return array;
        if (array.size() == 0 && is_list_or_tuple(entry)) {
            return without_gil([&] { return astype(array, int64); });
        }
        if (!is_number(entry)) {
            fail(PyExc_IndexError, "%s: an index array holds integers or bool, not %S",
                 call.function(), to_python(array.dtype()).ptr());
        }
    }
    fail(PyExc_IndexError,
         "%s: an index is an integer, a slice, ..., None, or an array of integers or bool, not %s",
         call.function(), class_name(entry));
}

Index index_of(const Call& call, nb::handle entry) {
    if (is_position(entry.ptr())) return position_of(entry);
    if (entry.is_none()) return newaxis;
    if (entry.is(Py_Ellipsis)) return ellipsis;
    if (!PySlice_Check(entry.ptr())) return index_array(call, entry);
    const auto* const parts = reinterpret_cast<const PySliceObject*>(entry.ptr());
    return slice(slice_part(parts->start), slice_part(parts->stop), slice_part(parts->step));
}

// Calls `use` with the key's indices. One or two, as most keys have, need no memory from the heap.
template <typename Use>
nb::object with_subscript(const Call& call, nb::handle key, const Use& use) {
    if (!PyTuple_Check(key.ptr())) return use(std::array{index_of(call, key)});
    int ellipses = 0;
    const auto index_at = [&](Py_ssize_t place) {
        const nb::handle entry = PyTuple_GET_ITEM(key.ptr(), place);
        if (entry.is(Py_Ellipsis) && ++ellipses > 1) {
            fail(PyExc_IndexError, "%s: a subscript can have only one ellipsis", call.function());
        }
        return index_of(call, entry);
    };
    const Py_ssize_t count = PyTuple_GET_SIZE(key.ptr());
    if (count == 2) return use(std::array{index_at(0), index_at(1)});
    std::vector<Index> subscript;
    subscript.reserve(static_cast<std::size_t>(count));
    for (Py_ssize_t place = 0; place < count; ++place) subscript.push_back(index_at(place));
    return use(subscript);
}

// As in NumPy, the numbers in a list that is assigned must fit the array's dtype.
HeldOperand values_of(const Call& call, bool is_assigned) {
    const nb::handle values = call.argument(2);
    if (!is_assigned || !is_list_or_tuple(values)) return convert(call, values, As<Operand>());
    const Array target = variable_of(call.argument(0))->value();
    return {.array = copied_array(call, values, target.dtype(), target.session())};
}

// The arguments are the array, the subscript and the value.
template <Write Member, bool IsAssignment = false>
nb::object write(const Call& call) {
    Variable* const variable = variable_of(call.argument(0));
    if (variable == nullptr) fail(PyExc_TypeError, "%s: takes a keel.Array", call.function());
    return with_subscript(call, call.argument(1), [&](std::span<const Index> subscript) {
        const HeldOperand value = values_of(call, IsAssignment);
        variable->rebind([&](Array& target) { (target.at(subscript).*Member)(value); });
        return nb::none();
    });
}

PyObject* get_item(PyObject* self, PyObject* key) {
    return guarded([&] {
        return with_subscript(
            Call("index", {&self, 1}), key, [&](std::span<const Index> subscript) {
                return to_python(
                    variable_of(self)->derive([&](const Array& x) { return x(subscript); }));
            });
    });
}

int set_item(PyObject* self, PyObject* key, PyObject* value) {
    return guarded(-1, [&] {
        if (value == nullptr) fail(PyExc_TypeError, "an array's elements cannot be deleted");
        const std::array arguments{self, key, value};
        write<(&SliceWriter::operator=), true>(Call("at", arguments));
        return 0;
    });
}

Py_ssize_t length(PyObject* self) {
    return guarded<Py_ssize_t>(-1, [&] {
        const Array x = variable_of(self)->value();
        if (x.ndim() == 0) fail(PyExc_TypeError, "len: a 0-d array has no length");
        return x.shape(0);
    });
}

}  // namespace

Slots subscript_slots() {
    return {slot(Py_mp_subscript, get_item), slot(Py_mp_ass_subscript, set_item),
            slot(Py_mp_length, length), slot(Py_sq_length, length)};
}

void bind_subscripts(nb::module_& module) {
    define_with_gil(module, "scatter_add", 3, write<&SliceWriter::add>);
    define_with_gil(module, "scatter_minimum", 3, write<&SliceWriter::minimum>);
    define_with_gil(module, "scatter_maximum", 3, write<&SliceWriter::maximum>);
}

}  // namespace keel::python
