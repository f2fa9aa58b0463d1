add_library(keel_compare_serve STATIC serve.cpp)
keel_target(keel_compare_serve)
target_include_directories(keel_compare_serve PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(keel_compare_serve PRIVATE nlohmann_json::nlohmann_json)

# Builds the program keel_compare_`name` from `source`. The remaining arguments are its libraries.
function(keel_compare_program name source)
  add_executable(keel_compare_${name} EXCLUDE_FROM_ALL ${source})
  keel_target(keel_compare_${name})
  target_link_libraries(keel_compare_${name} PRIVATE ${ARGN})
endfunction()

keel_compare_program(keel keel_worker.cpp keel_compare_serve keel::keel)
keel_compare_program(first_result keel_first_result.cpp keel::keel)
add_dependencies(keel_compare_keel keel_compare_first_result keel_runtime)

keel_compare_program(openblas openblas_worker.cpp keel_compare_serve keel_bench_baselines)
keel_compare_program(loop loop_worker.cpp keel_compare_serve keel_bench_baselines)
set_target_properties(keel_compare_loop PROPERTIES BUILD_RPATH "$ORIGIN/../lib/benchmarks")
add_dependencies(keel_compare_loop keel_bench_loops)

# A peer is built as its users build it: for this processor, and free to contract.
function(keel_compare_peer name)
  keel_compare_program(${name} peers/${name}_worker.cpp keel_compare_serve ${ARGN})
  target_compile_options(keel_compare_${name} PRIVATE
    -O3 -march=native -ffp-contract=fast -fno-math-errno
    # GCC 12 warns about its own AVX-512 header, and for some processors about xtensor's svector.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-array-bounds>)
endfunction()

keel_compare_peer(eigen Eigen3::Eigen Threads::Threads)

find_package(xtensor QUIET)
find_package(xsimd QUIET)
if(xtensor_FOUND AND xsimd_FOUND)
  keel_compare_peer(xtensor xtensor xsimd TBB::tbb)
  # Below the threshold, starting threads costs more than they save.
  target_compile_definitions(keel_compare_xtensor PRIVATE
    XTENSOR_USE_XSIMD XTENSOR_USE_TBB XTENSOR_TBB_THRESHOLD=16384)
  # Its code for bytes and words does not compile. Floats still get all of AVX-512.
  if(xsimd_VERSION VERSION_LESS 9 AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    target_compile_options(keel_compare_xtensor PRIVATE -mno-avx512bw)
  endif()
endif()
