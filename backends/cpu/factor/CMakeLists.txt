# Only these include Eigen, which is slow to compile.
set(eigen_sources eigen_elimination.cpp eigen_reflections.cpp eigen_spectra.cpp)
if(NOT KEEL_SANITIZED)
  set_source_files_properties(${eigen_sources} TARGET_DIRECTORY keel_objects
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>")
endif()

target_sources(keel_objects PRIVATE
  ${eigen_sources}
  bidiagonal.cpp
  blocked_elimination.cpp
  blocked_spectra.cpp
  condensed.cpp
  crew.cpp
  elimination.cpp
  factor.cpp
  householder.cpp
  problem.cpp
  reflections.cpp
  rotated_columns.cpp
  spectra.cpp
  tridiagonal.cpp)
target_link_libraries(keel_objects PRIVATE Eigen3::Eigen)
target_compile_definitions(keel_objects PRIVATE
  EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
