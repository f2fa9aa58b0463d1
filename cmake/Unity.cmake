# Most of a source file's time goes on the headers that its neighbours read too. So the files of a
# folder are compiled together, a few at a time, and the private names in them must differ.

set(KEEL_UNITY_BATCH 12 CACHE STRING "How many files are compiled together; 1 compiles each apart")
mark_as_advanced(KEEL_UNITY_BATCH)

# A unit never spans folders, since each folder has its own rules for clang-tidy.
function(keel_unite_sources target)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${base}" NORMALIZE)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${folder}" generated)
    if(generated AND NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
      continue()
    endif()
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    list(APPEND folders ${folder})
    list(APPEND sources_in_${folder} "${source}")
  endforeach()

  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    list(LENGTH sources_in_${folder} count)
    if(count EQUAL 1)
      continue()
    endif()
    list(SORT sources_in_${folder})
    math(EXPR units "(${count} + ${KEEL_UNITY_BATCH} - 1) / ${KEEL_UNITY_BATCH}")
    set(place 0)
    foreach(source IN LISTS sources_in_${folder})
      math(EXPR unit "${place} * ${units} / ${count}")
      math(EXPR place "${place} + 1")
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
        PROPERTIES UNITY_GROUP ${folder}_${unit})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # A unit names its files by their whole paths, which must not reach the objects that ccache keeps.
  target_compile_options(${target} PRIVATE "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=")
  # GCC takes a file that a unit includes for a header, whose types other units would share.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

get_property(keel_targets GLOBAL PROPERTY KEEL_TARGETS)
list(REMOVE_DUPLICATES keel_targets)
if(KEEL_UNITY_BATCH GREATER 1)
  foreach(keel_target IN LISTS keel_targets)
    keel_unite_sources(${keel_target})
  endforeach()
endif()
