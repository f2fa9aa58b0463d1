#include "bindings/dtypes.hpp"

#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/slots.hpp"
#include "bindings/topics.hpp"

#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>

#include <array>
#include <bit>
#include <utility>

namespace keel::python {
namespace {

struct DTypeObject {
    DType dtype;
};

std::array<PyObject*, dtype_table.size()> objects{};

// Of a string, a NumPy dtype, or a type such as numpy.float32 or float. Null if it has none.
nb::object name_of(nb::handle value) {
    if (PyUnicode_Check(value.ptr())) return nb::borrow(value);
    return nb::getattr(value, PyType_Check(value.ptr()) ? "__name__" : "name", nb::handle());
}

// Python's types, and NumPy's other names.
constexpr auto aliases = std::to_array<std::pair<std::string_view, DType>>({
    {"int", int64},
    {"float", float64},
    {"complex", complex128},
    {"bool_", bool_},
    {"intc", int32},
    {"intp", int64},
    {"longlong", int64},
    {"ulonglong", uint64},
    {"half", float16},
    {"single", float32},
    {"double", float64},
});

// NumPy's codes, in the order of the enumeration. It has none for bfloat16.
constexpr std::array<std::string_view, dtype_table.size()> codes{
    "b1", "i1", "i2", "i4", "i8",       "u1", "u2", "u4",
    "u8", "f4", "f8", "f2", "bfloat16", "c8", "c16"};

std::optional<DType> dtype_named(std::string_view name) noexcept {
    for (const auto& [alias, dtype] : aliases) {
        if (alias == name) return dtype;
    }
    const char* const native = std::endian::native == std::endian::little ? "<=|" : ">=|";
    const std::string_view code = name.substr(name.find_first_of(native) == 0 ? 1 : 0);
    for (const DTypeTraits& entry : dtype_table) {
        if (entry.name == name || codes[static_cast<std::size_t>(entry.dtype)] == code) {
            return entry.dtype;
        }
    }
    return std::nullopt;
}

std::optional<DType> dtype_meant_by(nb::handle value) {
    if (const std::optional<DType> dtype = dtype_object(value)) return dtype;
    const nb::object name = name_of(value);
    if (!name.is_valid() || !PyUnicode_Check(name.ptr()) || !PyUnicode_IS_ASCII(name.ptr())) {
        return std::nullopt;
    }
    return dtype_named(convert(Call("dtype", {}), name, As<std::string>()));
}

// Much else has a `name`. And NumPy holds a dtype of the other byte order to be another one.
bool is_comparable(nb::handle value) noexcept {
    return dtype_object(value) || PyUnicode_Check(value.ptr()) || PyType_Check(value.ptr()) ||
           nb::getattr(value, "isnative", nb::handle()).is(Py_True);
}

PyObject* compare(PyObject* self, PyObject* other, int relation) {
    if ((relation != Py_EQ && relation != Py_NE) || !is_comparable(other)) Py_RETURN_NOTIMPLEMENTED;
    return guarded([&] {
        return to_python((dtype_object(self) == dtype_meant_by(other)) == (relation == Py_EQ));
    });
}

// What equals a dtype has many hashes, of which only the name's can be had without NumPy.
Py_hash_t hash_of_name(PyObject* self) {
    return guarded<Py_hash_t>(-1, [&] { return nb::hash(nb::str(nb::handle(self))); });
}

// A dtype, or that of an array.
DType dtype_from(const Call& call, nb::handle value) {
    if (const Variable* variable = variable_of(value)) return variable->value().dtype();
    const bool is_array =
        !dtype_object(value) && !PyType_Check(value.ptr()) && nb::hasattr(value, "dtype");
    return convert(call, is_array ? nb::getattr(value, "dtype") : nb::borrow(value), As<DType>());
}

nb::object promote(const Call& call) {
    std::vector<TypeSource> sources;
    for (const nb::handle item : items_of(call, call.argument(0))) {
        sources.push_back(is_number(item) ? TypeSource(exact_number(item).value_or(0))
                                          : TypeSource(dtype_from(call, item)));
    }
    return to_python(result_type(sources));
}

bool is_of_kind(const Call& call, DType dtype, nb::handle kind) {
    using enum DTypeClass;
    constexpr std::array classes{Bool,         SignedInteger,   UnsignedInteger, Integral,
                                 RealFloating, ComplexFloating, Numeric};
    constexpr std::string_view names =
        "bool, signed integer, unsigned integer, integral, real floating, complex floating, "
        "numeric";
    if (PyUnicode_Check(kind.ptr())) {
        return isdtype(dtype, classes[place_of_choice(call, kind, names)]);
    }
    if (!is_list_or_tuple(kind)) return dtype == convert(call, kind, As<DType>());
    bool found = false;
    for (const nb::handle item : items_of(call, kind)) {
        found |= PyUnicode_Check(item.ptr()) ? is_of_kind(call, dtype, item)
                                             : dtype == convert(call, item, As<DType>());
    }
    return found;
}

void bind_class(nb::module_& module) {
    const auto name = [](const DTypeObject& self) { return to_str(to_string(self.dtype)); };
    const std::array slots{slot(Py_tp_richcompare, compare), slot(Py_tp_hash, hash_of_name),
                           PyType_Slot{0, nullptr}};
    nb::class_<DTypeObject>(module, "DType", "The type of an array's elements.", nb::is_final(),
                            nb::type_slots(slots.data()))
        .def_prop_ro("name", name, "NumPy's name for it, such as 'float32'.")
        .def_prop_ro(
            "itemsize", [](const DTypeObject& self) { return itemsize(self.dtype); },
            "The bytes in one element.")
        .def("__str__", name)
        .def("__reduce__", name)
        .def("__repr__", [=](const DTypeObject& self) { return nb::str("keel.") + name(self); })
        .attr("__module__") = "keel";

    for (const DTypeTraits& entry : dtype_table) {
        objects[static_cast<std::size_t>(entry.dtype)] =
            nb::cast(DTypeObject{entry.dtype}).release().ptr();
    }
}

}  // namespace

nb::object to_python(DType dtype) {
    return nb::borrow(objects[static_cast<std::size_t>(dtype)]);
}

std::optional<DType> dtype_object(nb::handle object) noexcept {
    for (const DTypeTraits& entry : dtype_table) {
        if (object.is(objects[static_cast<std::size_t>(entry.dtype)])) return entry.dtype;
    }
    return std::nullopt;
}

DType convert(const Call& call, nb::handle value, As<DType> /*type*/) {
    if (const std::optional<DType> dtype = dtype_meant_by(value)) return *dtype;
    fail(PyExc_TypeError, "%s: expected one of Keel's dtypes, such as keel.float32, not %R",
         call.function(), value.ptr());
}

void bind_dtypes(nb::module_& module) {
    bind_class(module);
    define(module, "dtype", [](DType dtype) { return dtype; });
    define(module, "astype", astype);
    define_with_gil(module, "result_type", 1, promote);
    define_with_gil(module, "can_cast", 2, [](const Call& call) {
        const DType from = dtype_from(call, call.argument(0));
        return to_python(can_cast(from, convert(call, call.argument(1), As<DType>())));
    });
    define_with_gil(module, "isdtype", 2, [](const Call& call) {
        const DType dtype = convert(call, call.argument(0), As<DType>());
        return to_python(is_of_kind(call, dtype, call.argument(1)));
    });
    define_with_gil(module, "finfo", 1, [](const Call& call) -> nb::object {
        const FloatInfo info = finfo(dtype_from(call, call.argument(0)));
        return nb::make_tuple(info.bits, info.eps, info.max, info.min, info.smallest_normal,
                              to_python(info.dtype));
    });
    define_with_gil(module, "iinfo", 1, [](const Call& call) -> nb::object {
        const IntegerInfo info = iinfo(dtype_from(call, call.argument(0)));
        return nb::make_tuple(info.bits, info.max, info.min, to_python(info.dtype));
    });
}

}  // namespace keel::python
