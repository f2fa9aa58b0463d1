cmake_minimum_required(VERSION 3.22)
project(keel VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "A C++20 array library that fuses NumPy-style maths and always starts")

set(KEEL_BUILD_TESTS OFF CACHE STRING "Build the tests: ON, OFF, or AUTO for when Catch2 is found")
set(KEEL_BUILD_BENCHMARKS OFF CACHE STRING
  "Build the benchmarks: ON, OFF, or AUTO for when Google Benchmark and OpenBLAS are found")
set(KEEL_BUILD_CUDA AUTO CACHE STRING
  "Build the CUDA plugin: ON, OFF, or AUTO for when the CUDA Toolkit's headers are found")
set(KEEL_BUILD_OPENCL AUTO CACHE STRING
  "Build the OpenCL plugin: ON, OFF, or AUTO for when OpenCL's and CLBlast's headers are found")
set(KEEL_BUILD_DISTRIBUTED AUTO CACHE STRING
  "Build keel::distributed: ON, OFF, or AUTO for when MPI is found")
option(KEEL_BUILD_CPU_MODULES "Build the loops for AVX2 and AVX-512 beside those for the baseline" ON)
option(KEEL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(KEEL_BUILD_PYTHON "Build the Python package, which needs nanobind" OFF)
option(KEEL_BUILD_FUZZER "Build the libFuzzer program beside the tests, which needs Clang" OFF)
option(KEEL_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
option(KEEL_USE_CCACHE "Compile through ccache, if it is installed" OFF)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME keel)
include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# The objects of libkeel. Tests of the inner layers link them, since the library hides them.
add_library(keel_objects OBJECT)
keel_library_code(keel_objects)

# What Keel's own plugins share beyond the installed headers, such as the source generator.
add_library(keel_plugin_support STATIC)
keel_library_code(keel_plugin_support)
target_link_libraries(keel_plugin_support PUBLIC fmt::fmt)

# All that libkeel finds at run time and that links it, so that libkeel cannot depend on it.
add_custom_target(keel_runtime ALL)

add_subdirectory(kernels)
add_subdirectory(runtime)
add_subdirectory(backends/cpu)
if(KEEL_BUILD_CUDA)
  add_subdirectory(backends/cuda)
endif()
if(KEEL_BUILD_OPENCL)
  add_subdirectory(backends/opencl)
endif()
if(KEEL_BUILD_DISTRIBUTED)
  # Here, so that the examples, the benchmarks and the tests see what it finds.
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  add_subdirectory(runtime/distributed)
endif()
if(KEEL_BUILD_PYTHON)
  add_subdirectory(python)
endif()
include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

if(KEEL_BUILD_EXAMPLES OR KEEL_BUILD_TESTS)
  add_subdirectory(examples)
endif()
if(KEEL_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(KEEL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Unity.cmake)
