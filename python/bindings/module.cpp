#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/evaluation.hpp>
#include <keel/log.hpp>
#include <keel/version.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<LogLevel> = "debug, info, warning, error, off";

namespace {

PyObject* log_sink = nullptr;  // The GIL guards it.

void deliver(LogLevel level, std::string_view line) {
    if (log_sink == nullptr) return;
    const nb::object sink = nb::borrow(log_sink);
    try {
        sink(to_str(choice_at(choices<LogLevel>, static_cast<int>(level))), to_str(line));
    } catch (nb::python_error& error) {
        error.discard_as_unraisable(sink);
    }
}

void queue_line(LogLevel level, std::string_view line) {
    defer([level, text = std::string(line)] { deliver(level, text); });
}

nb::object replace_log_sink(nb::object sink) {
    const bool is_default = sink.is_none();
    without_gil([&] { set_log_sink(is_default ? LogSink() : LogSink(queue_line)); });
    PyObject* const old = std::exchange(log_sink, is_default ? nullptr : sink.release().ptr());
    return old != nullptr ? nb::steal(old) : nb::none();
}

void bind_library(nb::module_& module) {
    module.attr("version") = to_str(version());
    module.attr("max_ndim") = max_ndim;
    define(module, "eval", [](const std::vector<Array>& arrays) { eval(std::span(arrays)); });
    define(module, "eval_one", [](const Array& array) { eval(array); });
    define(module, "explain", explain);
    define(module, "set_log_level", [](LogLevel level) { set_log_level(level); });
    module.def("set_log_sink", replace_log_sink, nb::arg().none());
}

}  // namespace
}  // namespace keel::python

NB_MODULE(_core, module) {  // NOLINT: nanobind's macro.
    using namespace keel::python;
    module.doc() = "The bindings that the package wraps. Nothing here is public under this name.";
    // The dtypes and the default session live as long as the process, and so do their classes.
    nb::set_leak_warnings(false);
    // clang-format off
    const auto topics = {bind_errors, bind_dtypes, bind_sessions, bind_default_session, bind_array,
        bind_subscripts, bind_creation, bind_random, bind_elementwise, bind_reductions,
        bind_searching, bind_statistics, bind_manipulation, bind_linalg, bind_fft, bind_gradients,
        bind_nn, bind_buffer_protocol, bind_buffers, bind_dlpack, bind_files, bind_profiler,
        bind_library};
    // clang-format on
    for (const auto bind : topics) bind(module);
}
