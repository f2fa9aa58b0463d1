# What keeps the manual and the examples true.

file(GLOB pages CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/docs/*.md")
# That page's program needs a launcher, so package/distributed.sh runs it.
list(REMOVE_ITEM pages docs/distributed.md)
list(PREPEND pages README.md)
list(TRANSFORM pages PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE page_paths)
set(extractor "${CMAKE_CURRENT_SOURCE_DIR}/extract_blocks.awk")
set(extracted "${CMAKE_CURRENT_BINARY_DIR}/blocks.cpp")
add_custom_command(OUTPUT "${extracted}"
  COMMAND awk -v "out=${extracted}" -f "${extractor}" ${pages}
  DEPENDS "${extractor}" ${page_paths}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
# An example may make an array only to show how.
set_source_files_properties("${extracted}" PROPERTIES COMPILE_OPTIONS -Wno-unused)

add_executable(keel_docs_blocks run_blocks.cpp "${extracted}")
add_executable(keel_docs_calls calls.cpp)
foreach(target IN ITEMS keel_docs_blocks keel_docs_calls)
  keel_target(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  # They are long lists of calls, each of which runs once.
  target_compile_options(${target} PRIVATE -O0)
  target_link_libraries(${target} PRIVATE keel::keel)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(keel_test_programs ${target})
endforeach()

keel_add_script(docs/blocks docs/blocks.sh $<TARGET_FILE:keel_docs_blocks>)
keel_add_script(docs/names docs/names.sh)

function(keel_add_native_test name)
  keel_add_script(docs/native/${name} docs/native.sh $<TARGET_FILE:keel_docs_calls> ${ARGN})
  set_tests_properties(docs/native/${name} PROPERTIES
    ENVIRONMENT "KEEL_TEST_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

keel_add_native_test(cpu cpu)
if(TARGET keel_plugin_opencl)
  keel_add_native_test(oclgrind opencl)
endif()
if(TARGET keel_plugin_cuda AND KEEL_NVRTC_LIBRARY)
  get_directory_property(toolkit DIRECTORY ../cuda DEFINITION toolkit)
  get_directory_property(major DIRECTORY ../cuda DEFINITION major)
  keel_add_native_test(cuda cuda $<TARGET_FILE:keel_cuda_test_driver> "${toolkit}" ${major})
endif()

# Each checks its own result.
foreach(name IN ITEMS option_pricing heat_equation conjugate_gradients)
  add_dependencies(keel_test_programs keel_example_${name})
  add_test(NAME examples/${name} COMMAND keel_example_${name})
  set_tests_properties(examples/${name} PROPERTIES ENVIRONMENT KEEL_DEVICE=cpu)
endforeach()
