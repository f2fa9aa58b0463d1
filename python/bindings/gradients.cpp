#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/gradients.hpp>

namespace keel::python {
namespace {

using Arrays = std::vector<Array>;
using detail::TracedCall;

Arrays arrays_of(const char* function, nb::handle items) {
    return convert(Call(function, {}), items, As<Arrays>());
}

}  // namespace

// The package calls the user's function itself, between these steps, so Keel never runs Python.
void bind_gradients(nb::module_& module) {
    define(module, "stop_gradient", stop_gradient);
    nb::class_<TracedCall>(module, "TracedCall", nb::is_final())
        .def("__init__",
             [](TracedCall* self, const char* function, nb::handle inputs) {
                 const Arrays arrays = arrays_of(function, inputs);
                 new (self) TracedCall(without_gil([&] { return TracedCall(function, arrays); }));
             })
        .def("inputs", [](const TracedCall& self) { return to_python(self.inputs()); })
        .def("finish",
             [](TracedCall& self, nb::handle outputs) {
                 const Arrays arrays = arrays_of("vjp", outputs);
                 without_gil([&] { self.finish(arrays); });
             })
        .def("pull_back",
             [](const TracedCall& self, nb::handle cotangents) {
                 const Arrays arrays = arrays_of("vjp", cotangents);
                 return to_python(without_gil([&] { return self.pull_back(arrays); }));
             })
        .def("gradients", [](const TracedCall& self) {
            return to_python(without_gil([&] { return self.gradients(); }));
        });
}

}  // namespace keel::python
