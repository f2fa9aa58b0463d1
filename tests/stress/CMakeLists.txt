# Keel under failures, threads and long use.

add_executable(keel_stress process_test.cpp soak_test.cpp threads_test.cpp)
keel_test_code(keel_stress)
target_link_libraries(keel_stress PRIVATE keel_test_support keel_test_reference keel::keel TBB::tbb)

foreach(name IN ITEMS driver_faults hoarder leaver)
  add_executable(keel_${name} ${name}.cpp)
  keel_test_code(keel_${name})
  target_link_libraries(keel_${name} PRIVATE keel::keel)
endforeach()
add_dependencies(keel_test_programs keel_stress keel_driver_faults keel_hoarder keel_leaver)
keel_add_script(stress/exit stress/exit.sh $<TARGET_FILE:keel_leaver>)

# The remaining arguments are further variables.
function(keel_add_stress name program spec)
  keel_add_script(stress/${name} support/run_catch.sh $<TARGET_FILE:${program}> "${spec}")
  set_tests_properties(stress/${name} PROPERTIES ENVIRONMENT "KEEL_DEVICE=cpu;${ARGN}")
endfunction()

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  # It has its own operator new, cannot follow oneTBB, and allows a forked child no threads.
  keel_add_stress(threads keel_stress "~[soak]~[tbb]~[fork]")
  return()
endif()

add_executable(keel_heap_faults failing_heap.cpp heap_test.cpp)
keel_test_code(keel_heap_faults)
# Beside the tests, GCC would inline operator delete and take its free() for a mistake.
set_source_files_properties(failing_heap.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(keel_heap_faults PRIVATE keel_test_support keel_test_reference keel::keel)
add_dependencies(keel_test_programs keel_heap_faults)
keel_add_stress(heap keel_heap_faults "*" KEEL_TEST_SAMPLE=1)
keel_add_stress(heap/full keel_heap_faults "*")
keel_mark_slow(stress/heap/full)

if(KEEL_SANITIZED)
  # Its allocator may be locked in a forked child, holds freed memory back, and maps terabytes.
  keel_add_stress(threads keel_stress "~[soak]~[fork]")
  return()
endif()

keel_add_stress(threads keel_stress "~[soak]")
keel_add_stress(soak keel_stress "[soak]~[full]")
keel_add_stress(soak/full keel_stress "[full]")
keel_mark_slow(stress/soak/full)
keel_add_script(stress/address_space stress/address_space.sh $<TARGET_FILE:keel_hoarder>)
