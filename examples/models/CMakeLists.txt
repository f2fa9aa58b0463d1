pkg_check_modules(KEEL_PCRE2 QUIET IMPORTED_TARGET libpcre2-8)
pkg_check_modules(KEEL_STB QUIET IMPORTED_TARGET stb)

# As the other examples. The remaining arguments are further libraries.
function(keel_model_example name)
  add_executable(keel_example_${name} ${name}.cpp)
  keel_target(keel_example_${name})
  keel_optimise_lightly(keel_example_${name})
  target_link_libraries(keel_example_${name} PRIVATE keel::keel CLI11::CLI11 ${ARGN})
  set_target_properties(keel_example_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY "${KEEL_PROGRAM_OUTPUT}/examples")
endfunction()

keel_model_example(train ZLIB::ZLIB)
if(KEEL_PCRE2_FOUND)
  keel_model_example(gpt2 nlohmann_json::nlohmann_json PkgConfig::KEEL_PCRE2)
else()
  message(STATUS "The example gpt2 is left out, because PCRE2 is not installed")
endif()
if(KEEL_STB_FOUND)
  keel_model_example(resnet nlohmann_json::nlohmann_json PkgConfig::KEEL_STB)
else()
  message(STATUS "The example resnet is left out, because stb is not installed")
endif()
