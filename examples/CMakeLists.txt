# Each file is a program: kmeans.cpp is the target keel_example_kmeans, and bin/examples/kmeans.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(keel_example_${name} "${source}")
  keel_target(keel_example_${name})
  target_link_libraries(keel_example_${name} PRIVATE keel::keel)
  set_target_properties(keel_example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${KEEL_PROGRAM_OUTPUT}/examples")
endforeach()

add_subdirectory(models)
if(TARGET keel_distributed)
  add_subdirectory(distributed)
endif()

# backend/ is a project of its own, for an installed Keel. Here it is built in a folder that Keel
# does not search.
add_library(keel_example_backend MODULE
  backend/host_backend.cpp backend/interpreter.cpp backend/plugin.cpp)
keel_target(keel_example_backend)
target_link_libraries(keel_example_backend PRIVATE keel::keel)
set_target_properties(keel_example_backend PROPERTIES PREFIX "" OUTPUT_NAME keel-example
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY "${KEEL_LIBRARY_OUTPUT}/examples")

# This one calls OpenCL itself, so it links the loader, which Keel does not.
if(TARGET keel_plugin_opencl)
  find_package(OpenCL QUIET)
  if(OpenCL_FOUND)
    add_executable(keel_example_own_kernel opencl/own_kernel.cpp)
    keel_target(keel_example_own_kernel)
    target_compile_definitions(keel_example_own_kernel PRIVATE CL_TARGET_OPENCL_VERSION=120)
    target_link_libraries(keel_example_own_kernel PRIVATE keel::keel OpenCL::OpenCL)
    set_target_properties(keel_example_own_kernel PROPERTIES
      OUTPUT_NAME own_kernel RUNTIME_OUTPUT_DIRECTORY "${KEEL_PROGRAM_OUTPUT}/examples")
  endif()
endif()
