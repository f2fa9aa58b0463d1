#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/slots.hpp"
#include "bindings/topics.hpp"

#include <keel/buffers.hpp>
#include <keel/elementwise.hpp>

#include <complex>
#include <new>

namespace keel::python {
namespace {

PyTypeObject* array_type = nullptr;

template <typename T>
nb::object to_number(T value) {
    if constexpr (ComplexNumber<T>) {
        return checked(PyComplex_FromDoubles(value.real(), value.imag()));
    } else {
        return nb::cast(value);
    }
}

// Calls `action` with the C++ type that holds all values of the dtype's kind.
template <typename Action>
nb::object with_widest(DType dtype, const Action& action) {
    switch (kind_of(dtype)) {
        case DTypeKind::Bool: return action(As<bool>());
        case DTypeKind::Unsigned: return action(As<std::uint64_t>());
        case DTypeKind::Signed: return action(As<std::int64_t>());
        case DTypeKind::Float: return action(As<double>());
        case DTypeKind::Complex: break;
    }
    return action(As<std::complex<double>>());
}

nb::object item(const Array& x) {
    return with_widest(x.dtype(), [&]<typename T>(As<T>) {
        return to_number(without_gil([&] { return x.item<T>(); }));
    });
}

template <typename T>
nb::object nested_list(const T*& next, std::span<const std::int64_t> shape) {
    if (shape.empty()) return to_number(*next++);
    nb::object list = checked(PyList_New(shape.front()));
    for (Py_ssize_t i = 0; i < shape.front(); ++i) {
        PyList_SET_ITEM(list.ptr(), i, nested_list(next, shape.subspan(1)).release().ptr());
    }
    return list;
}

nb::object tolist(const Array& x) {
    return with_widest(x.dtype(), [&]<typename T>(As<T>) {
        const ReadGuard guard = without_gil([&] { return ReadGuard(astype(x, dtype_of<T>)); });
        const T* next = guard.elements<T>().data();
        return nested_list(next, {guard.view().shape.begin(), guard.view().shape.end()});
    });
}

nb::object tobytes(const Array& x) {
    const auto count = static_cast<std::size_t>(x.size());
    nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, x.size() * width_of(x.dtype())));
    void* const destination = PyBytes_AS_STRING(bytes.ptr());
    without_gil([&] { eval_into(x, destination, count, x.dtype()); });
    return bytes;
}

// For int(), float() and their like.
nb::object only_element(const char* function, nb::handle self) {
    const Array x = variable_of(self)->value();
    if (x.ndim() != 0) {
        fail(PyExc_TypeError, "%s: takes a 0-d array, not one of shape %s. See item() and tolist()",
             function, to_string(x.shape()).c_str());
    }
    return item(x);
}

PyObject* as_int(PyObject* self) {
    return guarded([&] { return checked(PyNumber_Long(only_element("int", self).ptr())); });
}

PyObject* as_float(PyObject* self) {
    return guarded([&] { return checked(PyNumber_Float(only_element("float", self).ptr())); });
}

PyObject* as_index(PyObject* self) {
    return guarded([&] {
        const DType dtype = variable_of(self)->value().dtype();
        if (!is_integer(dtype)) {
            fail(PyExc_TypeError, "an array of %S cannot stand for an integer",
                 to_python(dtype).ptr());
        }
        return only_element("index", self);
    });
}

int as_bool(PyObject* self) {
    return guarded(-1, [&] {
        const Array x = variable_of(self)->value();
        if (x.size() != 1) {
            fail(PyExc_ValueError,
                 "bool: an array of shape %s is neither true nor false. Use any() or all(); for "
                 "each element, use & and | rather than 'and' and 'or'",
                 to_string(x.shape()).c_str());
        }
        return without_gil([&] { return x.item<bool>() ? 1 : 0; });
    });
}

PyObject* refuse_to_construct(PyTypeObject* /*type*/, PyObject* /*args*/, PyObject* /*keywords*/) {
    return PyErr_Format(PyExc_TypeError, "Array: make one with keel.asarray()");
}

Slots all_slots() {
    Slots slots{slot(Py_tp_new, refuse_to_construct),
                slot(Py_tp_hash, PyObject_HashNotImplemented),
                slot(Py_nb_bool, as_bool),
                slot(Py_nb_int, as_int),
                slot(Py_nb_float, as_float),
                slot(Py_nb_index, as_index)};
    for (const Slots& more : {operator_slots(), subscript_slots(), buffer_slots()}) {
        slots.insert(slots.end(), more.begin(), more.end());
    }
    slots.push_back({0, nullptr});
    return slots;
}

constexpr const char* array_doc =
    "An n-dimensional value, which is computed when it is first needed.\n\n"
    "Slices and reshapes share storage, but never see each other's writes: `x[i] = v` and "
    "`x += v` change `x` alone.";

}  // namespace

Variable* variable_of(nb::handle object) noexcept {
    return Py_TYPE(object.ptr()) == array_type ? nb::inst_ptr<Variable>(object) : nullptr;
}

nb::object to_python(Array value) {
    nb::object object = nb::inst_alloc(reinterpret_cast<PyObject*>(array_type));
    new (nb::inst_ptr<Variable>(object)) Variable(std::move(value));
    nb::inst_mark_ready(object);
    return object;
}

void bind_array(nb::module_& module) {
    const Slots slots = all_slots();
    nb::class_<Variable> type(module, "Array", array_doc, nb::is_final(), nb::pooled(),
                              nb::type_slots(slots.data()));
    type.attr("__module__") = "keel";
    array_type = reinterpret_cast<PyTypeObject*>(type.inc_ref().ptr());

    using Self = const Variable&;
    type.def_prop_ro(
            "dtype", [](Self self) { return to_python(self.current().dtype()); },
            "The type of the elements.")
        .def_prop_ro(
            "shape", [](Self self) { return to_python(self.current().shape()); },
            "The size along each axis.")
        .def_prop_ro(
            "ndim", [](Self self) { return self.current().ndim(); }, "The number of axes.")
        .def_prop_ro(
            "size", [](Self self) { return self.current().size(); }, "The number of elements.")
        .def_prop_ro(
            "device", [](Self self) { return self.current().session(); },
            "The session that the array belongs to.")
        .def(
            "item", [](Self self) { return item(self.value()); },
            "The only element, as a Python number.")
        .def(
            "tolist", [](Self self) { return tolist(self.value()); },
            "The elements, as nested lists of Python numbers.")
        .def(
            "tobytes", [](Self self) { return tobytes(self.value()); },
            "The elements' bytes, in row-major order.")
        .def("__complex__",
             [](nb::handle_t<Variable> self) {
                 const nb::handle complex = reinterpret_cast<PyObject*>(&PyComplex_Type);
                 return complex(only_element("complex", self));
             })
        .def("__str__", [](Self self) {
            return to_str(without_gil([x = self.value()] { return to_string(x); }));
        });
}

}  // namespace keel::python
