# Runs the tests of python/tests, and installs the package as users do.

add_dependencies(keel_test_programs keel_python)

# The remaining arguments are pytest's.
function(keel_add_pytest name device)
  keel_add_script(python/${name} python/pytest.sh "${Python_EXECUTABLE}"
    "${PROJECT_BINARY_DIR}/python" ${device} ${ARGN})
  set_tests_properties(python/${name} PROPERTIES COST 100
    ENVIRONMENT "KEEL_TEST_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

keel_add_pytest(interface cpu python/tests --ignore=python/tests/values)
keel_add_pytest(values/cpu cpu python/tests/values)
if(TARGET keel_distributed AND CMAKE_EXPORT_COMPILE_COMMANDS)
  keel_add_pytest(surface cpu tests/surface)
  set_property(TEST python/surface APPEND PROPERTY
    ENVIRONMENT "KEEL_TEST_BUILD=${PROJECT_BINARY_DIR}")
endif()
if(TARGET keel_example_gpt2 AND TARGET keel_example_resnet)
  add_dependencies(keel_test_programs keel_example_gpt2 keel_example_resnet keel_example_train)
  keel_add_pytest(models cpu tests/examples)
  set_property(TEST python/models APPEND PROPERTY
    ENVIRONMENT "KEEL_TEST_PROGRAMS_FOLDER=${KEEL_PROGRAM_OUTPUT}/examples")
endif()
set(plugins "")
if(TARGET keel_plugin_opencl)
  keel_add_pytest(values/oclgrind oclgrind python/tests/values)
  set(plugins opencl)
endif()

set(install python/install.sh "${Python_EXECUTABLE}" "${CMAKE_CXX_COMPILER}"
  ${KEEL_WARNINGS_AS_ERRORS})
keel_add_script(python/install ${install} shared ${plugins})
keel_add_script(python/install/full ${install} isolated ${plugins})
keel_mark_full(python/install/full)
