# keel::distributed, in jobs on this machine. Every rank runs every case.

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(keel_distributed_tests ${sources})
keel_test_code(keel_distributed_tests)
keel_inner_includes(keel_distributed_tests)
target_link_libraries(keel_distributed_tests PRIVATE keel_test_support keel_distributed_objects)

add_executable(keel_distributed_application application.cpp)
keel_target(keel_distributed_application)
target_link_libraries(keel_distributed_application PRIVATE keel::distributed)

add_dependencies(keel_test_programs keel_distributed_tests keel_distributed_application
  keel_example_distributed_kmeans keel_example_distributed_train keel_example_train)

# Ranks spin as they wait, so a job has the cores to itself.
function(keel_add_job name script)
  keel_add_script(distributed/${name} distributed/${script}.sh "${MPIEXEC_EXECUTABLE}" ${ARGN})
  set_tests_properties(distributed/${name} PROPERTIES PROCESSORS 2
    ENVIRONMENT "KEEL_TEST_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

set(suite $<TARGET_FILE:keel_distributed_tests>)
set(application $<TARGET_FILE:keel_distributed_application>)
set(kmeans $<TARGET_FILE:keel_example_kmeans> $<TARGET_FILE:keel_example_distributed_kmeans>)
foreach(setting IN ITEMS alone 2 3 4 tcp)
  keel_add_job(suite/${setting} suite ${suite} "~[full]" ${setting})
endforeach()
keel_add_job(suite/full suite ${suite} "[full]" 2)
keel_mark_full(distributed/suite/full)
keel_add_job(lifetime lifetime ${application} $<TARGET_FILE:keel>)
keel_add_job(cores cores ${application})
keel_add_job(kmeans kmeans ${kmeans} cpu)
keel_add_job(train train $<TARGET_FILE:keel_example_train>
  $<TARGET_FILE:keel_example_distributed_train>)

if(TARGET keel_plugin_opencl)
  keel_add_job(suite/opencl suite ${suite} "~[full]~[large]" opencl)
  keel_add_job(kmeans/opencl kmeans ${kmeans} opencl)
  keel_mark_full(distributed/kmeans/opencl)
  keel_add_job(crashing_driver crashing_driver ${application}
    $<TARGET_FILE:keel_opencl_test_driver>)
endif()
if(TARGET keel_plugin_cuda AND KEEL_NVRTC_LIBRARY)
  get_directory_property(toolkit DIRECTORY ../cuda DEFINITION toolkit)
  get_directory_property(major DIRECTORY ../cuda DEFINITION major)
  keel_add_job(cuda cuda ${application} $<TARGET_FILE:keel_cuda_test_driver> "${toolkit}" ${major}
    ${suite})
endif()
