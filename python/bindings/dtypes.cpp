#include "bindings/dtypes.hpp"

#include "base/dtype_traits.hpp"
#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>

#include <array>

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

std::optional<DType> dtype_named(std::string_view name) noexcept {
    if (name == "int") return int64;
    if (name == "float") return float64;
    if (name == "complex") return complex128;
    if (name == "bool_") return bool_;
    for (const DTypeTraits& entry : dtype_table) {
        if (entry.name == name) return entry.dtype;
    }
    return std::nullopt;
}

// A dtype, or that of an array.
DType dtype_from(const Call& call, nb::handle value) {
    if (const Variable* variable = variable_of(value)) return variable->value().dtype();
    const bool is_array = !PyType_Check(value.ptr()) && nb::hasattr(value, "dtype");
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
    nb::class_<DTypeObject>(module, "DType", "The type of an array's elements.", nb::is_final())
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
    std::optional<DType> dtype = dtype_object(value);
    if (dtype) return *dtype;
    const nb::object name = name_of(value);
    if (name.is_valid() && PyUnicode_Check(name.ptr())) {
        dtype = dtype_named(convert(call, name, As<std::string>()));
    }
    if (dtype) return *dtype;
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
