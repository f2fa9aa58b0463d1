#pragma once

#include <nanobind/nanobind.h>

// Each adds its part to keel._core, and is defined in the file of its name.

namespace keel::python {

void bind_array(nanobind::module_& module);
void bind_buffer_protocol(nanobind::module_& module);
void bind_buffers(nanobind::module_& module);
void bind_creation(nanobind::module_& module);
void bind_default_session(nanobind::module_& module);
void bind_dlpack(nanobind::module_& module);
void bind_dtypes(nanobind::module_& module);
void bind_elementwise(nanobind::module_& module);
void bind_errors(nanobind::module_& module);
void bind_fft(nanobind::module_& module);
void bind_files(nanobind::module_& module);
void bind_gradients(nanobind::module_& module);
void bind_linalg(nanobind::module_& module);
void bind_manipulation(nanobind::module_& module);
void bind_nn(nanobind::module_& module);
void bind_profiler(nanobind::module_& module);
void bind_random(nanobind::module_& module);
void bind_reductions(nanobind::module_& module);
void bind_searching(nanobind::module_& module);
void bind_sessions(nanobind::module_& module);
void bind_statistics(nanobind::module_& module);
void bind_subscripts(nanobind::module_& module);

}  // namespace keel::python
