# Compiles generated kernels for real GPUs, with the plugin's own options. It needs no driver.
set(hidden_sources
  backends/cuda/compiler.cpp backends/cuda/driver.cpp backends/cuda/errors.cpp
  backends/cuda/library.cpp backends/cuda/nvrtc.cpp kernels/lowering/complex_math.cpp
  kernels/lowering/lowering.cpp kernels/lowering/term.cpp runtime/base/value.cpp)
list(TRANSFORM hidden_sources PREPEND "${PROJECT_SOURCE_DIR}/")
add_executable(keel_cuda_cubins cubins_test.cpp sample.cpp ${hidden_sources})
keel_test_code(keel_cuda_cubins)
keel_inner_includes(keel_cuda_cubins)
target_include_directories(keel_cuda_cubins SYSTEM PRIVATE "${KEEL_CUDA_INCLUDE_DIR}")
target_link_libraries(keel_cuda_cubins PRIVATE
  keel_test_support keel keel_plugin_support ${CMAKE_DL_LIBS})
add_dependencies(keel_test_programs keel_cuda_cubins)
keel_add_script(cuda/cubins support/run_catch.sh $<TARGET_FILE:keel_cuda_cubins> "*")
