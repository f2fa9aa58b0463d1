if(NOT MPI_CXX_FOUND)
  keel_missing_for(KEEL_BUILD_DISTRIBUTED "MPI")
  return()
endif()

# As with libkeel, the tests of its inner layers link the objects.
add_library(keel_distributed_objects OBJECT
  agreement.cpp
  collectives.cpp
  communicator.cpp
  group.cpp
  lifetime.cpp
  messages.cpp
  mpi_status.cpp
  outbox.cpp
  placement.cpp
  reducer.cpp
  report.cpp
  staging.cpp
  transport.cpp)
keel_library_code(keel_distributed_objects)
target_link_libraries(keel_distributed_objects PUBLIC keel keel_plugin_support MPI::MPI_CXX)

add_library(keel_distributed SHARED)
add_library(keel::distributed ALIAS keel_distributed)
keel_export_only(keel_distributed "${PROJECT_SOURCE_DIR}/cmake/library.map")
keel_library_code(keel_distributed)
target_link_libraries(keel_distributed PUBLIC keel MPI::MPI_CXX PRIVATE keel_distributed_objects)
# MPI and the C library keep its callbacks until the process exits.
target_link_options(keel_distributed PRIVATE LINKER:-z,nodelete ${KEEL_NO_UNDEFINED})
set_target_properties(keel_distributed PROPERTIES
  OUTPUT_NAME keel-distributed EXPORT_NAME distributed INSTALL_RPATH "$ORIGIN"
  VERSION ${PROJECT_VERSION} SOVERSION ${KEEL_ABI_VERSION})
