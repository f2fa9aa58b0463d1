#include "bindings/function.hpp"

#include <forward_list>
#include <string>

namespace keel::python {
namespace {

struct Function {
    PyMethodDef method;
    std::string signature;
    std::size_t arity;
    erased::Invoker invoker;
    erased::Target target;
    FunctionOptions options;
};

PyObject* dispatch(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
    const auto& function = *static_cast<const Function*>(PyCapsule_GetPointer(self, nullptr));
    const char* const name = function.method.ml_name;
    if (std::cmp_not_equal(count, function.arity)) {
        return PyErr_Format(PyExc_TypeError, "%s: takes %zu arguments, not %zd", name,
                            function.arity, count);
    }
    try {
        const Call call(name, {arguments, function.arity}, function.options.huge);
        return function.invoker(call, function.target).release().ptr();
    } catch (const std::exception&) {
        set_current_error(function.options.factorises ? linalg_error() : PyExc_ValueError);
        return nullptr;
    }
}

// In the form that inspect.signature reads, so that the stubs can be checked against it.
std::string signature_of(const char* name, std::size_t arity) {
    std::string text = std::string(name) + "($self";
    for (std::size_t i = 0; i < arity; ++i) text += {',', ' ', static_cast<char>('a' + i)};
    return text + ", /)\n--\n\n";
}

}  // namespace

nb::object to_python(const Dims& dims) {
    nb::object tuple = checked(PyTuple_New(std::ssize(dims)));
    for (Py_ssize_t axis = 0; axis < std::ssize(dims); ++axis) {
        PyTuple_SET_ITEM(tuple.ptr(), axis, nb::int_(dims[axis]).release().ptr());
    }
    return tuple;
}

void erased::define(nb::module_& module, const char* name, std::size_t arity, Invoker invoker,
                    Target target, FunctionOptions options) {
    // Never destroyed, since Python keeps pointers to them.
    static auto* const functions = new std::forward_list<Function>;
    functions->push_front({{}, signature_of(name, arity), arity, invoker, target, options});
    Function& function = functions->front();
    function.method = {name, reinterpret_cast<PyCFunction>(reinterpret_cast<Target>(dispatch)),
                       METH_FASTCALL, function.signature.c_str()};
    const nb::object self = checked(PyCapsule_New(&function, nullptr, nullptr));
    const nb::object module_name = module.attr("__name__");
    module.attr(name) = checked(PyCFunction_NewEx(&function.method, self.ptr(), module_name.ptr()));
}

void define_with_gil(nb::module_& module, const char* name, std::size_t arity,
                     nb::object (*function)(const Call& call)) {
    const auto invoker = [](const Call& call, erased::Target target) {
        return reinterpret_cast<decltype(function)>(target)(call);
    };
    erased::define(module, name, arity, invoker, reinterpret_cast<erased::Target>(function), {});
}

}  // namespace keel::python
