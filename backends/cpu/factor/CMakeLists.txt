# Only these include Eigen, which takes minutes to compile, and far longer with a sanitizer.
set(eigen_sources eigen_elimination.cpp eigen_reflections.cpp eigen_spectra.cpp)
set_source_files_properties(${eigen_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(keel_cpu_eigen OBJECT ${eigen_sources})
keel_library_code(keel_cpu_eigen UNSANITIZED)
target_compile_options(keel_cpu_eigen PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_definitions(keel_cpu_eigen PRIVATE
  EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY EIGEN_NO_DEBUG)
target_link_libraries(keel_cpu_eigen PRIVATE Eigen3::Eigen)
target_sources(keel_objects INTERFACE $<TARGET_OBJECTS:keel_cpu_eigen>)
add_dependencies(keel_objects keel_cpu_eigen)

target_sources(keel_objects PRIVATE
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
