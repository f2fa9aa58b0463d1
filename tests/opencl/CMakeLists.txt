# The OpenCL backend, in real processes, on real drivers and on one that misbehaves to order.

add_library(keel_opencl_test_driver MODULE
  driver/entry.cpp driver/faults.cpp driver/lies.cpp driver/trace.cpp)
keel_target(keel_opencl_test_driver)
target_include_directories(keel_opencl_test_driver SYSTEM PRIVATE "${KEEL_OPENCL_INCLUDE_DIR}")
target_link_libraries(keel_opencl_test_driver PRIVATE ${CMAKE_DL_LIBS})
# Copies of it must not share their statics.
set_target_properties(keel_opencl_test_driver PROPERTIES CXX_VISIBILITY_PRESET hidden)

add_executable(keel_opencl_application application.cpp)
keel_target(keel_opencl_application)
keel_optimise_lightly(keel_opencl_application)
target_include_directories(keel_opencl_application PRIVATE ..)
target_link_libraries(keel_opencl_application PRIVATE keel::keel Threads::Threads)

set_target_properties(keel_opencl_test_driver keel_opencl_application PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(keel_test_programs keel_opencl_test_driver keel_opencl_application)

set(programs $<TARGET_FILE:keel_cli> $<TARGET_FILE:keel_opencl_application>
  $<TARGET_FILE:keel_opencl_test_driver>)

# PoCL takes seconds for each kernel, so the tests share what it has built.
function(keel_add_opencl_script name script)
  keel_add_script(${name} ${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "KEEL_TEST_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

# `count` is how many random programs each case runs. The rest are further variables.
# Unless they say otherwise, the cases that are tagged [sampled] take only some of their dtypes.
function(keel_add_opencl_conformance name driver spec count)
  keel_add_opencl_script(conformance/${name} opencl/conformance.sh ${programs} ${driver}
    $<TARGET_FILE:keel_conformance> "${spec}")
  set_property(TEST conformance/${name} APPEND PROPERTY
    ENVIRONMENT KEEL_TEST_PROGRAMS=${count} KEEL_TEST_SAMPLE=1 ${ARGN})
  set_tests_properties(conformance/${name} PROPERTIES COST 300 TIMEOUT 3600)
endfunction()

# Oclgrind's time goes with the number of threads, so only the cases that are about a group's
# edges, and the quick ones, have groups of a GPU's size.
keel_add_opencl_conformance(oclgrind oclgrind "[quick],[tiling]~[large]~[full]" 10)
set(small_groups OCLGRIND_MAX_WGSIZE=16 OCLGRIND_NUM_THREADS=1)
set(others "~[quick]~[tiling]~[large]~[full]")
keel_add_opencl_conformance(oclgrind/small_groups oclgrind "~[sampled]${others}" 25 ${small_groups})
keel_add_opencl_conformance(oclgrind/sampled oclgrind "[sampled]${others}" 1 ${small_groups})
keel_add_opencl_conformance(oclgrind/full oclgrind "[sampled]~[large]~[full]" 1 ${small_groups}
  KEEL_TEST_SAMPLE=0)
keel_add_opencl_conformance(pocl pocl "[large]~[programs]" 1)
keel_add_opencl_conformance(pocl_as_gpu pocl_as_gpu
  "[large][layout],[large][reduction],[large][tiling],[full][tiling]" 1)
keel_add_opencl_conformance(pocl/full pocl "[quick]~[math],[large][programs]" 2)
keel_add_opencl_conformance(pocl/math pocl "[math]~[large]" 1)
keel_add_opencl_conformance(oclgrind/programs oclgrind "[programs]~[large]~[full]" 500
  ${small_groups} KEEL_TEST_SAMPLE=0)
keel_mark_full(conformance/pocl_as_gpu)
foreach(name IN ITEMS oclgrind/small_groups oclgrind/sampled oclgrind/full oclgrind/programs pocl
    pocl/full pocl/math)
  keel_mark_slow(conformance/${name})
endforeach()

foreach(driver IN ITEMS pocl oclgrind clover rusticl)
  keel_add_opencl_script(check/${driver} cli/check.sh $<TARGET_FILE:keel_cli> ${driver}
    "${PROJECT_BINARY_DIR}/mesa")
endforeach()
foreach(data IN ITEMS generated fashion_mnist)
  keel_add_opencl_script(demo/${data}/pocl examples/kmeans.sh $<TARGET_FILE:keel_example_kmeans>
    ${data}_on_pocl)
endforeach()
keel_mark_slow(demo/generated/pocl)
foreach(topic IN ITEMS finding crashes limits kernel_cache clblast clblast_on_pocl threads)
  keel_add_opencl_script(opencl/${topic} opencl/${topic}.sh ${programs})
endforeach()
keel_mark_slow(opencl/clblast_on_pocl)
# CL_OUT_OF_HOST_MEMORY, after which Keel tries again, and CL_INVALID_VALUE.
foreach(code IN ITEMS 6 30)
  set(job opencl/each_call.sh ${programs} $<TARGET_FILE:keel_driver_faults> -${code})
  keel_add_opencl_script(opencl/each_call/${code} ${job} 23)
  keel_add_opencl_script(opencl/each_call/${code}/full ${job} 1)
  keel_mark_slow(opencl/each_call/${code}/full)
endforeach()
if(TARGET keel_example_own_kernel)
  add_dependencies(keel_test_programs keel_example_own_kernel)
  keel_add_opencl_script(examples/own_kernel opencl/own_kernel.sh
    $<TARGET_FILE:keel_example_own_kernel>)
endif()
