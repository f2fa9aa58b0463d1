find_package(Catch2 QUIET)
if(NOT Catch2_FOUND)
  keel_missing_for(KEEL_BUILD_TESTS Catch2)
  return()
endif()

function(keel_test_code target)
  keel_target(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_compile_definitions(${target} PRIVATE KEEL_CATCH_VERSION=${Catch2_VERSION_MAJOR})
  keel_optimise_lightly(${target})
  # Catch2's macros use __COUNTER__.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-warning-option -Wno-c2y-extensions>)
  target_link_libraries(${target} PRIVATE Catch2::Catch2 Threads::Threads)
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(keel_test_support OBJECT ${support_sources})
keel_test_code(keel_test_support)
# Catch2 2 is compiled here, which takes three times as long with optimisation.
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
target_include_directories(keel_test_support PRIVATE "${PROJECT_SOURCE_DIR}/runtime/include")

# An eager library in plain loops, and the random programs that are compared with it.
file(GLOB reference_sources CONFIGURE_DEPENDS conformance/programs/*.cpp conformance/reference/*.cpp)
add_library(keel_test_reference STATIC ${reference_sources})
keel_test_code(keel_test_reference)
target_link_libraries(keel_test_reference PRIVATE keel::keel)

# The public interface, on whichever device KEEL_DEVICE names.
file(GLOB_RECURSE conformance_sources CONFIGURE_DEPENDS conformance/*.cpp)
list(REMOVE_ITEM conformance_sources ${reference_sources})
add_executable(keel_conformance ${conformance_sources})
keel_test_code(keel_conformance)
# It asks Catch2's header for more than the others do.
set_source_files_properties(conformance/strict_session.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(keel_conformance PRIVATE keel_test_support keel_test_reference keel::keel)

# The inner layers, in folders that mirror the source.
file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
list(FILTER layer_sources EXCLUDE REGEX
  "^(cli|conformance|cuda|distributed|docs|fuzz|opencl|package|plugins|stress|support|tools)/")
if(NOT KEEL_CPU_LEVELS)
  list(REMOVE_ITEM layer_sources backends/machine_code_test.cpp)
endif()
add_executable(keel_tests ${layer_sources})
keel_test_code(keel_tests)
keel_inner_includes(keel_tests)
target_link_libraries(keel_tests PRIVATE
  keel_test_support keel_objects keel_plugin_support Eigen3::Eigen)
# It holds libkeel's code, which looks for the CPU modules beside itself.
set_target_properties(keel_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}")
foreach(level IN LISTS KEEL_CPU_LEVELS)
  add_dependencies(keel_tests keel_cpu_${level})
endforeach()

# A plugin that passes the self-test, and then computes something wrong.
add_library(keel_test_faulty MODULE cli/faulty_backend.cpp
  ../examples/backend/host_backend.cpp ../examples/backend/interpreter.cpp)
keel_library_code(keel_test_faulty)
target_link_libraries(keel_test_faulty PRIVATE keel::keel)
set_target_properties(keel_test_faulty PROPERTIES PREFIX "" OUTPUT_NAME keel-faulty
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/faulty")

# All that CTest runs.
add_custom_target(keel_test_programs)
add_dependencies(keel_test_programs
  keel_runtime keel_conformance keel_tests keel_test_faulty keel_cli keel_example_kmeans)

include(Registration.cmake)

keel_add_catch_tests(layers keel_tests CUDA_VISIBLE_DEVICES=)
keel_add_conformance(cpu ISA_LEVELS baseline ${KEEL_CPU_LEVELS})
if(KEEL_LIBRARY_SANITIZERS)
  # The library is not optimised here, so the whole suite is left to the preset `fuzz`.
  keel_add_script(conformance/brief support/run_catch.sh $<TARGET_FILE:keel_conformance>
    "[quick],[programs]~[large]~[full],[tiling]~[large]~[full]")
  set_tests_properties(conformance/brief PROPERTIES
    ENVIRONMENT "KEEL_DEVICE=cpu;KEEL_TEST_PROGRAMS=300")
  keel_add_script(layers/brief support/run_catch.sh $<TARGET_FILE:keel_tests>
    "~[full]~\"*convolution*\"")
  set_tests_properties(layers/brief PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=)
endif()

add_subdirectory(fuzz)
add_subdirectory(plugins)
add_subdirectory(stress)
if(TARGET keel_plugin_cuda)
  add_subdirectory(cuda)
  add_subdirectory(cuda/cubins)
endif()
if(TARGET keel_plugin_opencl)
  add_subdirectory(opencl)
endif()
if(TARGET keel_distributed)
  add_subdirectory(distributed)
endif()
add_subdirectory(docs)

keel_add_script(cli/devices cli/devices.sh $<TARGET_FILE:keel_cli>)
keel_add_script(check/cpu cli/check.sh $<TARGET_FILE:keel_cli> cpu)
keel_add_script(check/faults cli/check.sh $<TARGET_FILE:keel_cli> faults
  $<TARGET_FILE:keel_test_faulty>)
keel_add_script(demo/generated examples/kmeans.sh $<TARGET_FILE:keel_example_kmeans> generated)
keel_add_script(demo/formats examples/kmeans.sh $<TARGET_FILE:keel_example_kmeans> formats)
keel_add_script(demo/scipy_archive examples/kmeans.sh $<TARGET_FILE:keel_example_kmeans> scipy_archive)
keel_add_script(demo/fashion_mnist examples/kmeans.sh $<TARGET_FILE:keel_example_kmeans> fashion_mnist)
keel_add_script(tools/check_includes tools/check_includes.sh)
keel_add_script(tools/packages tools/packages.sh)
keel_add_script(tools/tidy tools/tidy.sh "${CMAKE_CXX_COMPILER}")
keel_add_script(package/headers package/headers.sh "${CMAKE_CXX_COMPILER}")

# A sanitizer's runtime does not start under qemu, nor in a program that was built without it.
if(KEEL_SANITIZED)
  return()
endif()

if(KEEL_CPU_LEVELS MATCHES "avx2")
  set(programs $<TARGET_FILE:keel_cli> $<TARGET_FILE:keel_conformance>)
  keel_add_script(emulated/nehalem cli/emulated.sh Nehalem baseline ${programs})
  keel_add_script(emulated/haswell cli/emulated.sh Haswell avx2 ${programs})
endif()

if(TARGET keel_python)
  add_subdirectory(python)
endif()

set(tools "${CMAKE_COMMAND}" "${CMAKE_CXX_COMPILER}")
set(folders "${PROJECT_BINARY_DIR}" "${CMAKE_INSTALL_BINDIR}" "${CMAKE_INSTALL_LIBDIR}")
keel_add_script(package/installed package/installed.sh ${tools} ${folders} cpu)
keel_add_script(package/archives package/archives.sh ${tools} "${PROJECT_BINARY_DIR}"
  ${PROJECT_VERSION})
keel_add_script(package/backend package/backend.sh ${tools} ${folders})
keel_add_script(package/fetched package/fetched.sh ${tools} configure)
keel_add_script(package/fetched/full package/fetched.sh ${tools} build)
keel_mark_full(package/fetched/full)

if(TARGET keel_plugin_opencl)
  keel_add_script(package/installed/opencl package/installed.sh ${tools} ${folders} opencl)
endif()
if(TARGET keel_distributed)
  keel_add_script(package/distributed package/distributed.sh "${MPIEXEC_EXECUTABLE}" ${tools}
    "${MPI_CXX_COMPILER}" ${folders})
endif()
