if(TARGET keel_distributed)
  add_executable(keel_bench_distributed distributed.cpp)
  keel_target(keel_bench_distributed)
  target_include_directories(keel_bench_distributed PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(keel_bench_distributed PRIVATE keel::distributed CLI11::CLI11 fmt::fmt)
endif()

find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  keel_missing_for(KEEL_BUILD_BENCHMARKS "Google Benchmark")
  return()
endif()

# OpenBLAS's CMake package differs with the way it was built, and its pkg-config file does not.
pkg_check_modules(KEEL_OPENBLAS QUIET openblas)
if(NOT KEEL_OPENBLAS_FOUND)
  keel_missing_for(KEEL_BUILD_BENCHMARKS OpenBLAS)
  return()
endif()

find_package(OpenCL QUIET)
pkg_check_modules(KEEL_CLBLAST QUIET IMPORTED_TARGET clblast)
if(NOT OpenCL_FOUND OR NOT KEEL_CLBLAST_FOUND)
  keel_missing_for(KEEL_BUILD_BENCHMARKS "CLBlast with OpenCL's loader")
  return()
endif()

# The baselines on the CPU, which compare/ has too.
add_library(keel_bench_baselines STATIC
  baselines/hand_written.cpp
  baselines/host_buffer.cpp
  baselines/openblas.cpp
  baselines/shared_library.cpp)
keel_target(keel_bench_baselines)
target_include_directories(keel_bench_baselines PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(keel_bench_baselines SYSTEM PUBLIC ${KEEL_OPENBLAS_INCLUDE_DIRS})
target_link_libraries(keel_bench_baselines PUBLIC keel::keel TBB::tbb ${CMAKE_DL_LIBS})

add_executable(keel_bench
  baselines/opencl.cpp
  harness/check.cpp
  harness/measure.cpp
  harness/process.cpp
  harness/table_reporter.cpp
  chains.cpp
  fft.cpp
  files.cpp
  linalg.cpp
  main.cpp
  matmul.cpp
  plain_loops.cpp
  processes.cpp
  small_arrays.cpp
  sums.cpp
  tables.cpp)
keel_target(keel_bench)
target_link_libraries(keel_bench PRIVATE
  keel_bench_baselines benchmark::benchmark fmt::fmt PkgConfig::KEEL_CLBLAST OpenCL::OpenCL)
set_target_properties(keel_bench PROPERTIES BUILD_RPATH "$ORIGIN/../lib/benchmarks")

if(TARGET keel_plugin_cuda)
  target_sources(keel_bench PRIVATE baselines/cuda.cpp)
  target_include_directories(keel_bench SYSTEM PRIVATE "${KEEL_CUDA_INCLUDE_DIR}")
  target_compile_definitions(keel_bench PRIVATE KEEL_BENCH_CUDA)
endif()

# Its start is what is timed, so it links nothing but Keel.
add_executable(keel_bench_application application.cpp)
keel_target(keel_bench_application)
target_link_libraries(keel_bench_application PRIVATE keel::keel)
add_dependencies(keel_bench keel_bench_application)

list(GET KEEL_OPENBLAS_LINK_LIBRARIES 0 openblas_library)
set_source_files_properties(baselines/openblas.cpp PROPERTIES
  COMPILE_DEFINITIONS KEEL_OPENBLAS_LIBRARY="${openblas_library}")
# Google Benchmark refuses a unit in --benchmark_min_time before 1.8, and wants one from then on.
set_source_files_properties(main.cpp PROPERTIES
  COMPILE_DEFINITIONS KEEL_SECONDS_SUFFIX="$<$<VERSION_GREATER_EQUAL:${benchmark_VERSION},1.8>:s>")

# The hand-written loops get the flags that Keel's own loops get, and like them are a module for
# each instruction set, so that no inline function is shared between two sets.
add_custom_target(keel_bench_loops)
foreach(level IN ITEMS baseline ${KEEL_CPU_LEVELS})
  set(module keel_bench_${level})
  add_library(${module} MODULE baselines/packet_loops.cpp)
  keel_library_code(${module})
  target_compile_options(${module} PRIVATE
    -O3 -fno-math-errno -fno-trapping-math ${KEEL_CPU_FLAGS_${level}})
  # GCC 12 warns about its own AVX-512 header.
  target_compile_options(${module} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  # Without this, Eigen's square root is an approximation, and Keel's is not.
  target_compile_definitions(${module} PRIVATE EIGEN_FAST_MATH=0)
  target_link_libraries(${module} PRIVATE Eigen3::Eigen PkgConfig::KEEL_SLEEF)
  keel_export_only(${module} "${CMAKE_CURRENT_SOURCE_DIR}/baselines/packet_loops.map")
  set_target_properties(${module} PROPERTIES
    PREFIX "" OUTPUT_NAME packet-loops-${level}
    LIBRARY_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}/benchmarks")
  add_dependencies(keel_bench_loops ${module})
endforeach()
add_dependencies(keel_bench keel_bench_loops)

add_subdirectory(compare/workers)
