target_sources(keel_objects PRIVATE
  chain_builder.cpp
  cpu_backend.cpp
  direct_map.cpp
  gemm.cpp
  gemm_batch.cpp
  gemm_order.cpp
  gemm_schedule.cpp
  helper_threads.cpp
  host_memory.cpp
  isa.cpp
  map.cpp
  passage_builder.cpp
  reduce.cpp
  reduce_across.cpp
  reduce_along.cpp
  rows.cpp
  rows_program.cpp
  scan.cpp
  scatter.cpp
  sort.cpp
  sort_keys.cpp
  sort_places.cpp
  thread_pool.cpp
  tile_interpreter.cpp
  tile_program.cpp
  tile_table.cpp)
target_link_libraries(keel_objects PUBLIC TBB::tbb PkgConfig::KEEL_SLEEF)
add_subdirectory(factor)
add_subdirectory(fft)

# Builds loops/ for one instruction set. Its speed must not depend on the build type, but with a
# sanitizer -O3 takes many minutes to compile.
function(keel_cpu_loops target)
  keel_library_code(${target})
  target_sources(${target} PRIVATE
    loops/cast_loops.cpp
    loops/chain_loop.cpp
    loops/copy_loops.cpp
    loops/exact_loops.cpp
    loops/factor_loops.cpp
    loops/fft_loops.cpp
    loops/fold_loops.cpp
    loops/gemm_loops.cpp
    loops/indexed_loops.cpp
    loops/loops.cpp
    loops/math_loops.cpp
    loops/random_loops.cpp
    loops/sort_loops.cpp)
  # Neither -f flag changes a value; without them, loops with sqrt or a comparison stay scalar.
  target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${KEEL_SANITIZED}>>:-O3>
    -fno-math-errno -fno-trapping-math -fopenmp-simd ${ARGN})
  # Clang warns of each `omp simd` loop that it leaves scalar.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen PkgConfig::KEEL_SLEEF)
endfunction()

add_library(keel_cpu_baseline OBJECT)
keel_cpu_loops(keel_cpu_baseline)
target_sources(keel_objects INTERFACE $<TARGET_OBJECTS:keel_cpu_baseline>)
add_dependencies(keel_objects keel_cpu_baseline)

# Each higher level is a module of its own that exports one symbol. Linked into libkeel, its copy
# of an inline function or a template could be picked for baseline code too.
set(KEEL_CPU_LEVELS "")
if(KEEL_BUILD_CPU_MODULES AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(KEEL_CPU_LEVELS avx2 avx512)
  find_path(KEEL_XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)
else()
  target_compile_definitions(keel_objects PRIVATE KEEL_BASELINE_ONLY)
endif()
set(KEEL_CPU_FLAGS_avx2 -mavx2 -mfma)
set(KEEL_CPU_FLAGS_avx512 ${KEEL_CPU_FLAGS_avx2}
  -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)

set(generator_sources
  loops/codegen/assembler.cpp
  loops/codegen/generator.cpp
  loops/codegen/registers.cpp
  loops/codegen/translation.cpp)
# They run once for each kernel, so their size counts for more than their speed.
set_source_files_properties(${generator_sources} PROPERTIES COMPILE_OPTIONS -Os)

foreach(level IN LISTS KEEL_CPU_LEVELS)
  add_library(keel_cpu_${level} MODULE loops/module.cpp)
  keel_cpu_loops(keel_cpu_${level} ${KEEL_CPU_FLAGS_${level}})
  target_sources(keel_cpu_${level} PRIVATE ${generator_sources})
  target_include_directories(keel_cpu_${level} SYSTEM PRIVATE "${KEEL_XBYAK_INCLUDE_DIR}")
  keel_export_only(keel_cpu_${level} "${CMAKE_CURRENT_SOURCE_DIR}/loops/module.map")
  set_target_properties(keel_cpu_${level} PROPERTIES
    PREFIX "" OUTPUT_NAME cpu-${level}
    LIBRARY_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}/keel")
  add_dependencies(keel keel_cpu_${level})
  set(KEEL_CPU_FLAGS_${level} "${KEEL_CPU_FLAGS_${level}}" PARENT_SCOPE)
endforeach()
set(KEEL_CPU_LEVELS "${KEEL_CPU_LEVELS}" PARENT_SCOPE)
