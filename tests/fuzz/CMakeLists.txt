# The parsers, fed with broken input.

add_library(keel_fuzz_parsers OBJECT parsers.cpp)
add_library(keel_fuzz_entry OBJECT EXCLUDE_FROM_ALL libfuzzer.cpp)
foreach(target IN ITEMS keel_fuzz_parsers keel_fuzz_entry)
  keel_test_code(${target})
  keel_inner_includes(${target})
endforeach()
target_sources(keel_tests PRIVATE mutation_test.cpp)
target_link_libraries(keel_tests PRIVATE keel_fuzz_parsers)

if(KEEL_BUILD_FUZZER)
  # Not the loops, in which counting branches would only cost time.
  target_compile_options(keel_objects PRIVATE -fsanitize=fuzzer-no-link)
  add_executable(keel_fuzz)
  keel_target(keel_fuzz)
  target_link_libraries(keel_fuzz PRIVATE keel_fuzz_entry keel_fuzz_parsers keel_objects)
  target_link_options(keel_fuzz PRIVATE -fsanitize=fuzzer)
  set_target_properties(keel_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}")
endif()
