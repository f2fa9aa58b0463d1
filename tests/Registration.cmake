# How tests become known to CTest.

# Leaves a test that takes minutes to `./dev test --full`.
function(keel_mark_slow name)
  set_tests_properties(${name} PROPERTIES LABELS full TIMEOUT 14400)
endfunction()

# Likewise for one that may need gigabytes, or all the cores, and so runs alone.
function(keel_mark_full name)
  keel_mark_slow(${name})
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON)
endfunction()

# Runs a script of this folder with the remaining arguments. See support/checks.sh.
function(keel_add_script name script)
  add_test(NAME ${name} COMMAND env "KEEL_TEST_CPU_MODULES=$<BOOL:${KEEL_CPU_LEVELS}>"
    bash "${PROJECT_SOURCE_DIR}/tests/${script}" ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200)
endfunction()

# Runs a Catch2 program as `name`, and its [.full] cases as `name`/full. The remaining arguments are
# VARIABLE=VALUE pairs for its environment.
function(keel_add_catch_tests name target)
  keel_add_script(${name} support/run_catch.sh $<TARGET_FILE:${target}> "~[full]")
  keel_add_script(${name}/full support/run_catch.sh $<TARGET_FILE:${target}> "[full]")
  set_tests_properties(${name} ${name}/full PROPERTIES ENVIRONMENT "${ARGN}")
  keel_mark_full(${name}/full)
endfunction()

# Runs the conformance suite with KEEL_DEVICE set to `device`: once, or once for each value of
# KEEL_CPU_ISA after ISA_LEVELS.
function(keel_add_conformance device)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ISA_LEVELS)
  if(NOT arg_ISA_LEVELS)
    keel_add_catch_tests(conformance/${device} keel_conformance KEEL_DEVICE=${device})
  endif()
  foreach(level IN LISTS arg_ISA_LEVELS)
    keel_add_catch_tests(conformance/${device}/${level} keel_conformance
      KEEL_DEVICE=${device} KEEL_CPU_ISA=${level})
  endforeach()
endfunction()
