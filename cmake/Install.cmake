# Everything installed finds the rest by a relative path, so the tree can be moved.

include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(keel_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS keel EXPORT keel INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(TARGETS keel_cli)
install(TARGETS keel_probe DESTINATION "${CMAKE_INSTALL_LIBDIR}/keel")
foreach(level IN LISTS KEEL_CPU_LEVELS)
  install(TARGETS keel_cpu_${level} DESTINATION "${CMAKE_INSTALL_LIBDIR}/keel")
endforeach()
install(DIRECTORY runtime/include/keel TYPE INCLUDE PATTERN distributed.hpp EXCLUDE)

# In a wheel, the prefix is the package's folder.
if(SKBUILD)
  set_target_properties(keel_python PROPERTIES INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
  install(TARGETS keel_python DESTINATION .)
endif()

# libkeel's dependencies are all private, so the exported target is the whole package.
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/keel")
install(EXPORT keel NAMESPACE keel:: FILE keel-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(keel-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(cmake/keel-config.cmake.in keel-config.cmake @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/keel-config.cmake"
  "${PROJECT_BINARY_DIR}/keel-config-version.cmake" DESTINATION "${package_folder}")

file(RELATIVE_PATH pc_to_include
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/keel.pc.in keel.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/keel.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# A component of its own, so that only those who ask for it need MPI.
if(TARGET keel_distributed)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME distributed)
  install(TARGETS keel_distributed EXPORT keel_distributed)
  install(FILES runtime/include/keel/distributed.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/keel")
  install(EXPORT keel_distributed NAMESPACE keel:: FILE keel-distributed-targets.cmake
    DESTINATION "${package_folder}")
  configure_file(cmake/keel-distributed.pc.in keel-distributed.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/keel-distributed.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
