# The settings that Keel's own targets share. None of them reaches a target that links Keel.

# The build tree is laid out as an installation is, so libkeel finds its modules in both.
set(KEEL_LIBRARY_OUTPUT "${PROJECT_BINARY_DIR}/lib")
set(KEEL_PROGRAM_OUTPUT "${PROJECT_BINARY_DIR}/bin")

# Structs gain members from one minor release to the next, so programs must be rebuilt for it.
set(KEEL_ABI_VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The tests' objects then stay those of a plain build, which ccache has already.
set(KEEL_LIBRARY_SANITIZERS "" CACHE STRING "Sanitizers for the library's own code, such as address")
mark_as_advanced(KEEL_LIBRARY_SANITIZERS)

if(KEEL_LIBRARY_SANITIZERS OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  set(KEEL_SANITIZED ON)
else()
  # Clang leaves a sanitizer's runtime to the program, so a library then has undefined names.
  set(KEEL_NO_UNDEFINED LINKER:--no-undefined)
endif()

function(keel_target target)
  set_property(GLOBAL APPEND PROPERTY KEEL_TARGETS ${target})
  target_compile_features(${target} PRIVATE cxx_std_20)
  # Contracting a * b + c would change results from one instruction set to the next.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow
    $<$<BOOL:${KEEL_WARNINGS_AS_ERRORS}>:-Werror>)
  if(KEEL_LIBRARY_SANITIZERS)
    target_link_options(${target} PRIVATE -fsanitize=${KEEL_LIBRARY_SANITIZERS})
  endif()
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    INSTALL_RPATH_USE_LINK_PATH ON
    LIBRARY_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}"
    RUNTIME_OUTPUT_DIRECTORY "${KEEL_PROGRAM_OUTPUT}")
endfunction()

# Lets a target include the inner layers' headers, as "base/try.hpp" or "kernels/kernel.hpp".
function(keel_inner_includes target)
  target_include_directories(${target} PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/runtime" "${PROJECT_SOURCE_DIR}/runtime/include")
endfunction()

# For code that goes into libkeel or one of its modules. With UNSANITIZED after the target,
# KEEL_LIBRARY_SANITIZERS does not apply.
function(keel_library_code target)
  # Undoes a parent project's -ffast-math. It also resets -ffp-contract, so it comes first.
  target_compile_options(${target} PRIVATE -fno-fast-math)
  keel_target(${target})
  keel_inner_includes(${target})
  if(KEEL_LIBRARY_SANITIZERS AND NOT "UNSANITIZED" IN_LIST ARGN)
    target_compile_options(${target} PRIVATE -fsanitize=${KEEL_LIBRARY_SANITIZERS}
      -fno-sanitize-recover=all -O0 -g1 -D_GLIBCXX_ASSERTIONS)
  endif()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# Hides all that the linker's version script does not name.
function(keel_export_only target script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
endfunction()

# For code that runs once or waits for other work, and takes twice as long to compile at -O3.
function(keel_optimise_lightly target)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endfunction()

# Builds the backend `name` from the remaining arguments, as the target keel_plugin_`name` and the
# file lib/keel/keel-`name`.so.
function(keel_add_plugin name)
  set(target keel_plugin_${name})
  add_library(${target} MODULE ${ARGN})
  keel_library_code(${target})
  target_link_libraries(${target} PRIVATE keel keel_plugin_support)
  target_link_options(${target} PRIVATE ${KEEL_NO_UNDEFINED})
  keel_export_only(${target} "${PROJECT_SOURCE_DIR}/cmake/plugin.map")
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME keel-${name}
    LIBRARY_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}/keel" INSTALL_RPATH "$ORIGIN/..")
  install(TARGETS ${target} DESTINATION "${CMAKE_INSTALL_LIBDIR}/keel")
  add_dependencies(keel_runtime ${target})
endfunction()
