find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(TBB 2021 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(ZLIB 1.2.9 REQUIRED)
pkg_check_modules(KEEL_SLEEF REQUIRED IMPORTED_TARGET sleef)
pkg_check_modules(KEEL_MINIZIP REQUIRED minizip)
# pkg-config may name minizip's own folder, whose zip.h and crypt.h would hide others of those names.
find_path(KEEL_MINIZIP_INCLUDE_ROOT minizip/zip.h
  HINTS "${KEEL_MINIZIP_INCLUDEDIR}" "${KEEL_MINIZIP_PREFIX}/include" REQUIRED)

# Reports that the part which `option` switches on lacks a package: one line if the option is AUTO,
# and otherwise an error.
function(keel_missing_for option package)
  if(${option} STREQUAL "AUTO")
    message(STATUS "${option}: skipped, because ${package} is not installed")
  else()
    message(FATAL_ERROR "${option} needs ${package}. Install it, or pass -D${option}=OFF.")
  endif()
endfunction()
