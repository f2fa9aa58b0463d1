# kmeans.cpp is the target keel_example_distributed_kmeans, and bin/examples/distributed_kmeans.
foreach(name IN ITEMS kmeans train)
  set(target keel_example_distributed_${name})
  add_executable(${target} ${name}.cpp)
  keel_target(${target})
  target_link_libraries(${target} PRIVATE keel::distributed)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME distributed_${name} RUNTIME_OUTPUT_DIRECTORY "${KEEL_PROGRAM_OUTPUT}/examples")
endforeach()
target_link_libraries(keel_example_distributed_train PRIVATE CLI11::CLI11 ZLIB::ZLIB)
