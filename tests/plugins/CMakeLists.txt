# Real processes against a mock plugin, which is kept out of the folder that libkeel searches.
function(keel_add_mock target folder)
  add_library(${target} MODULE ${ARGN})
  keel_library_code(${target})
  target_link_libraries(${target} PRIVATE keel::keel)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME keel-mock
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_dependencies(keel_test_programs ${target})
endfunction()

keel_add_mock(keel_mock_plugin mock mock_backend.cpp mock_driver.cpp)
keel_add_mock(keel_future_plugin future future_plugin.cpp)

add_executable(keel_plugin_host host.cpp)
keel_target(keel_plugin_host)
target_link_libraries(keel_plugin_host PRIVATE keel::keel Threads::Threads)
add_dependencies(keel_test_programs keel_plugin_host)

set(files $<TARGET_FILE:keel_plugin_host> $<TARGET_FILE:keel_cli> $<TARGET_FILE:keel_mock_plugin>)
keel_add_script(plugins/loading plugins/loading.sh ${files} $<TARGET_FILE:keel_future_plugin>)
keel_add_script(plugins/probe plugins/probe.sh ${files} $<TARGET_FILE:keel>)
keel_add_script(plugins/threads plugins/threads.sh $<TARGET_FILE:keel_plugin_host>)
keel_add_script(plugins/slow_driver plugins/slow_driver.sh ${files})
keel_mark_full(plugins/slow_driver)

set(build $<IF:$<BOOL:${KEEL_SANITIZED}>,sanitized,plain>)
keel_add_script(plugins/fork_and_exit/mock plugins/fork_and_exit.sh ${files} mock ${build})
if(TARGET keel_plugin_opencl)
  keel_add_script(plugins/fork_and_exit/pocl plugins/fork_and_exit.sh ${files} pocl ${build})
endif()
