find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind 3 CONFIG REQUIRED)

# A domain of its own keeps nanobind's settings apart from those of other packages.
nanobind_add_module(keel_python NB_DOMAIN keel NB_SUPPRESS_WARNINGS
  bindings/arguments.cpp
  bindings/array.cpp
  bindings/asarray.cpp
  bindings/buffer_protocol.cpp
  bindings/buffers.cpp
  bindings/creation.cpp
  bindings/default_session.cpp
  bindings/dlpack.cpp
  bindings/dtypes.cpp
  bindings/elementwise.cpp
  bindings/errors.cpp
  bindings/fft.cpp
  bindings/files.cpp
  bindings/function.cpp
  bindings/gil.cpp
  bindings/gradients.cpp
  bindings/host_buffer.cpp
  bindings/linalg.cpp
  bindings/manipulation.cpp
  bindings/module.cpp
  bindings/nn.cpp
  bindings/operators.cpp
  bindings/profiler.cpp
  bindings/random.cpp
  bindings/reductions.cpp
  bindings/searching.cpp
  bindings/sessions.cpp
  bindings/statistics.cpp
  bindings/subscripts.cpp)
keel_target(keel_python)
# nanobind asks for small code, but these run once for each operator and subscript.
set_source_files_properties(bindings/array.cpp bindings/operators.cpp bindings/subscripts.cpp
  PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>")
# For the table of dtypes and DLPack's structures, which need no code.
keel_inner_includes(keel_python)
target_include_directories(keel_python PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(keel_python PRIVATE keel)
add_dependencies(keel_python keel_runtime)

# With this folder of the build on PYTHONPATH, the package can be imported.
set(package "${CMAKE_CURRENT_BINARY_DIR}/keel")
set_target_properties(keel_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(GLOB package_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/keel"
  keel/*.py keel/*.pyi keel/py.typed)
file(MAKE_DIRECTORY "${package}")
foreach(name IN LISTS package_sources)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/keel/${name}" "${package}/${name}" SYMBOLIC)
endforeach()
