target_sources(keel_objects PRIVATE
  base/dtype.cpp
  base/environment.cpp
  base/failure.cpp
  base/folder.cpp
  base/host.cpp
  base/layout.cpp
  base/log.cpp
  base/shape.cpp
  base/spin_lock.cpp
  base/status.cpp
  base/value.cpp
  base/version.cpp

  device/allocator.cpp
  device/device_registry.cpp
  device/executor.cpp
  device/plugin/discovery.cpp
  device/plugin/driver_gate.cpp
  device/plugin/guarded_device.cpp
  device/plugin/loader.cpp
  device/plugin/plugin_backend.cpp
  device/probe/diagnosis.cpp
  device/probe/helper_entry.cpp
  device/probe/helper_process.cpp
  device/probe/probe.cpp
  device/probe/question.cpp
  device/probe/supervisor.cpp
  device/probe/wire.cpp
  device/self_test.cpp

  dispatch/budget.cpp
  dispatch/deferred_check.cpp
  dispatch/engine.cpp
  dispatch/evaluator.cpp
  dispatch/evaluator_shortcuts.cpp
  dispatch/factor.cpp
  dispatch/fallback.cpp
  dispatch/foreign_memory.cpp
  dispatch/fourier.cpp
  dispatch/formula_builder.cpp
  dispatch/gemm_builder.cpp
  dispatch/graph.cpp
  dispatch/kernel_builder.cpp
  dispatch/launch.cpp
  dispatch/launcher.cpp
  dispatch/lease.cpp
  dispatch/margins.cpp
  dispatch/node.cpp
  dispatch/node_store.cpp
  dispatch/pinned_memory.cpp
  dispatch/planner.cpp
  dispatch/row_planner.cpp
  dispatch/row_space.cpp
  dispatch/sections.cpp
  dispatch/slice_write.cpp
  dispatch/tape.cpp
  dispatch/transfer.cpp

  session/backends.cpp
  session/contender.cpp
  session/dealing.cpp
  session/device_list.cpp
  session/profile/event.cpp
  session/profile/profiler.cpp
  session/profile/table.cpp
  session/profile/trace.cpp
  session/profile/trace_file.cpp
  session/profile/whole_run.cpp
  session/report.cpp
  session/selection.cpp
  session/session.cpp
  session/settings.cpp
  session/share.cpp
  session/visibility.cpp

  array/array.cpp
  array/element_format.cpp
  array/evaluation.cpp
  array/print.cpp
  array/subscript.cpp

  ops/arithmetic.cpp
  ops/assignment.cpp
  ops/complex.cpp
  ops/creation.cpp
  ops/cumulative.cpp
  ops/custom_rule.cpp
  ops/dtype_info.cpp
  ops/fft/decomposition.cpp
  ops/fft/fft.cpp
  ops/fft/transform.cpp
  ops/floating.cpp
  ops/grids.cpp
  ops/histogram.cpp
  ops/host_data.cpp
  ops/indexing.cpp
  ops/joining.cpp
  ops/logic.cpp
  ops/manipulation.cpp
  ops/math.cpp
  ops/matmul.cpp
  ops/moments.cpp
  ops/operands.cpp
  ops/primitives.cpp
  ops/quantiles.cpp
  ops/random.cpp
  ops/random_keys.cpp
  ops/reducer.cpp
  ops/reduction.cpp
  ops/repetition.cpp
  ops/searching.cpp
  ops/selection.cpp
  ops/sorting.cpp

  gradients/backward_step.cpp
  gradients/combining_rules.cpp
  gradients/elementwise_rules.cpp
  gradients/indexed_rules.cpp
  gradients/layout_rules.cpp
  gradients/traced_call.cpp

  nn/activations.cpp
  nn/attention.cpp
  nn/convolution.cpp
  nn/float_call.cpp
  nn/linear.cpp
  nn/normalisation.cpp
  nn/pooling.cpp
  nn/probabilities.cpp
  nn/windows.cpp)
add_subdirectory(interop)
add_subdirectory(io)
add_subdirectory(ops/linalg)
target_link_libraries(keel_objects PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(keel_objects PRIVATE KEEL_VERSION="${PROJECT_VERSION}")
# Nobody replaces libkeel's functions, so it may call and inline them directly.
target_compile_options(keel_objects PRIVATE -fno-semantic-interposition)

target_sources(keel_plugin_support PRIVATE base/environment.cpp base/failure.cpp base/folder.cpp
  device/disk_cache.cpp)

add_library(keel SHARED)
add_library(keel::keel ALIAS keel)
keel_library_code(keel)
target_link_libraries(keel PRIVATE keel_objects)
keel_export_only(keel "${PROJECT_SOURCE_DIR}/cmake/library.map")
target_link_options(keel PRIVATE LINKER:-Bsymbolic-functions)
# A thread of oneTBB may still be in its code for a moment after the last session has closed.
target_link_options(keel PRIVATE LINKER:-z,nodelete)
target_compile_features(keel PUBLIC cxx_std_20)
target_include_directories(keel INTERFACE "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
# A wheel has no symbolic links, and would hold the library once for each of its names.
if(NOT SKBUILD)
  set_target_properties(keel PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${KEEL_ABI_VERSION})
endif()

add_executable(keel_probe device/probe/main.cpp)
keel_library_code(keel_probe)
target_link_libraries(keel_probe PRIVATE keel)
set_target_properties(keel_probe PROPERTIES OUTPUT_NAME keel-probe
  RUNTIME_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}/keel" INSTALL_RPATH "$ORIGIN/..")
add_dependencies(keel_runtime keel_probe)

add_executable(keel_cli
  cli/check/arithmetic.cpp
  cli/check/indexing.cpp
  cli/check/layouts.cpp
  cli/check/maths.cpp
  cli/check/matmul.cpp
  cli/check/orders.cpp
  cli/check/random.cpp
  cli/check/reductions.cpp
  cli/check/verify.cpp
  cli/check.cpp
  cli/devices.cpp
  cli/main.cpp)
# The checks' host loops are the reference, so a parent project's -ffast-math must not reach them.
target_compile_options(keel_cli PRIVATE -fno-fast-math)
keel_target(keel_cli)
keel_optimise_lightly(keel_cli)
keel_inner_includes(keel_cli)
target_link_libraries(keel_cli PRIVATE keel CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(keel_cli PROPERTIES OUTPUT_NAME keel)
