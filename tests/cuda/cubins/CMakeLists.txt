# Compiles generated kernels for real GPUs, with the plugin's own options. It needs no driver.
add_executable(keel_cuda_cubins cubins_test.cpp sample.cpp
  "$<FILTER:$<TARGET_OBJECTS:keel_plugin_cuda>,INCLUDE,/(compiler|driver|errors|library|nvrtc)\\.cpp>"
  "$<FILTER:$<TARGET_OBJECTS:keel_objects>,INCLUDE,/(lowering/.*|base/value)\\.cpp>")
keel_test_code(keel_cuda_cubins)
keel_inner_includes(keel_cuda_cubins)
target_include_directories(keel_cuda_cubins SYSTEM PRIVATE "${KEEL_CUDA_INCLUDE_DIR}")
target_link_libraries(keel_cuda_cubins PRIVATE
  keel_test_support keel keel_plugin_support ${CMAKE_DL_LIBS})
add_dependencies(keel_test_programs keel_cuda_cubins)
keel_add_script(cuda/cubins support/run_catch.sh $<TARGET_FILE:keel_cuda_cubins> "*")
