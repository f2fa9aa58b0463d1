# The CUDA backend, in real processes, on a driver that interprets what the real NVRTC compiles.

function(keel_cuda_test_code target)
  keel_target(${target})
  target_include_directories(${target} SYSTEM PRIVATE "${KEEL_CUDA_INCLUDE_DIR}")
  # Nothing may find these libraries unless a test puts their folder on the library path.
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/lib"
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_dependencies(keel_test_programs ${target})
endfunction()

file(STRINGS "${KEEL_CUDA_INCLUDE_DIR}/cublas_api.h" major REGEX "^#define CUBLAS_VER_MAJOR")
string(REGEX MATCH "[0-9]+" major "${major}")

file(GLOB interpreter_sources CONFIGURE_DEPENDS driver/ptx/*.cpp)
add_library(keel_cuda_test_driver SHARED ${interpreter_sources} driver/calls.cpp
  driver/devices.cpp driver/memory.cpp driver/modules.cpp driver/profiler.cpp driver/settings.cpp
  driver/streams.cpp)
set_target_properties(keel_cuda_test_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
# The interpreter is too slow without optimisation, and changes the rounding mode.
target_compile_options(keel_cuda_test_driver PRIVATE -O2 -frounding-math -fno-math-errno
  -fno-semantic-interposition)
target_link_libraries(keel_cuda_test_driver PUBLIC fmt::fmt Threads::Threads)

add_library(keel_cuda_test_blas SHARED driver/cublas.cpp)
set_target_properties(keel_cuda_test_blas PROPERTIES OUTPUT_NAME cublas SOVERSION ${major})
target_compile_options(keel_cuda_test_blas PRIVATE -O3)
target_link_libraries(keel_cuda_test_blas PRIVATE keel_cuda_test_driver)
# A copy in which a test has renamed a function must still load.
foreach(library IN ITEMS keel_cuda_test_driver keel_cuda_test_blas)
  target_link_options(${library} PRIVATE LINKER:-Bsymbolic-functions)
endforeach()

add_executable(keel_cuda_test_application application.cpp)
target_link_libraries(keel_cuda_test_application PRIVATE
  keel::keel Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(keel_cuda_test_application PRIVATE ..)
keel_optimise_lightly(keel_cuda_test_application)

foreach(target IN ITEMS driver blas application)
  keel_cuda_test_code(keel_cuda_test_${target})
endforeach()

get_filename_component(toolkit "${KEEL_CUDA_INCLUDE_DIR}" DIRECTORY)
find_library(KEEL_NVRTC_LIBRARY NAMES nvrtc libnvrtc.so.${major} HINTS "${toolkit}"
  PATH_SUFFIXES lib64 lib)
mark_as_advanced(KEEL_NVRTC_LIBRARY)
if(NOT KEEL_NVRTC_LIBRARY)
  keel_missing_for(KEEL_BUILD_TESTS "NVRTC, with which the CUDA backend is tested")
  return()
endif()

add_executable(keel_cuda_driver_tests driver_test.cpp)
keel_test_code(keel_cuda_driver_tests)
keel_cuda_test_code(keel_cuda_driver_tests)
target_include_directories(keel_cuda_driver_tests PRIVATE ..)
target_link_libraries(keel_cuda_driver_tests PRIVATE
  keel_test_support keel::keel keel_cuda_test_driver keel_cuda_test_blas "${KEEL_NVRTC_LIBRARY}")
keel_add_script(cuda/driver support/run_catch.sh $<TARGET_FILE:keel_cuda_driver_tests> "*")
# Ahead of any real driver.
set_tests_properties(cuda/driver PROPERTIES ENVIRONMENT_MODIFICATION
  "LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:keel_cuda_test_driver>")

# The tests share the kernels that NVRTC has built.
function(keel_add_cuda_script name script)
  keel_add_script(${name} cuda/${script}.sh $<TARGET_FILE:keel_cli>
    $<TARGET_FILE:keel_cuda_test_application> $<TARGET_FILE:keel_cuda_test_driver> "${toolkit}"
    ${major} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "KEEL_TEST_CACHE=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

# `count` is how many random programs each case runs. The rest are further variables.
# Unless they say otherwise, the cases that are tagged [sampled] take only some of their dtypes.
function(keel_add_cuda_conformance name architecture spec count)
  keel_add_cuda_script(conformance/cuda/${name} conformance ${architecture}
    $<TARGET_FILE:keel_conformance> "${spec}")
  set_property(TEST conformance/cuda/${name} APPEND PROPERTY
    ENVIRONMENT KEEL_TEST_PROGRAMS=${count} KEEL_TEST_SAMPLE=1 ${ARGN})
  set_tests_properties(conformance/cuda/${name} PROPERTIES COST 300 TIMEOUT 3600)
endfunction()

# A GPU that is newer than NVRTC gets PTX, which takes half as long to build as a cubin.
keel_add_cuda_conformance(quick 990 "[quick],[tiling]~[large]~[full]" 25)
keel_add_cuda_conformance(cubins 90 "[quick]" 10)
set(slow_products "matmul is right across its blocks*" "matmul gives the same bits for any*")
list(JOIN slow_products "\"~\"" others)
list(JOIN slow_products "," slow_products)
keel_add_cuda_conformance(elementwise 990 "[elementwise]~[quick]~[full]" 1)
keel_add_cuda_conformance(others 990 "~[elementwise]~[quick]~[large]~[full]" 25)
keel_add_cuda_conformance(large 990 "[large]~[elementwise]~[programs]~[full]~\"${others}\"" 1)
# Each of the cases with 2^32 elements would take many minutes to interpret.
keel_add_cuda_conformance(full 990 "${slow_products},[large][programs],[full]~\"*2^32 elements\"" 1)
keel_mark_full(conformance/cuda/full)
keel_add_cuda_conformance(unsampled 990 "[sampled]~[full]" 1 KEEL_TEST_SAMPLE=0)
keel_add_cuda_conformance(programs 990 "[programs]~[large]~[full]" 500 KEEL_TEST_SAMPLE=0)
foreach(name IN ITEMS cubins elementwise others large unsampled programs)
  keel_mark_slow(conformance/cuda/${name})
endforeach()

foreach(topic IN ITEMS finding compiler failures matmul streams)
  keel_add_cuda_script(cuda/${topic} ${topic})
endforeach()
add_executable(keel_cuda_native_tests native_test.cpp)
keel_test_code(keel_cuda_native_tests)
keel_cuda_test_code(keel_cuda_native_tests)
keel_inner_includes(keel_cuda_native_tests)
target_link_libraries(keel_cuda_native_tests PRIVATE
  keel_test_support keel::keel keel_cuda_test_driver)
keel_add_cuda_script(cuda/native native $<TARGET_FILE:keel_cuda_native_tests>)
# An unknown error, a lack of memory, and an error that loses the device.
foreach(code IN ITEMS 999 2 719)
  keel_add_cuda_script(cuda/initialization/${code} initialization in_process ${code})
  set(job each_call $<TARGET_FILE:keel_driver_faults> ${code})
  keel_add_cuda_script(cuda/each_call/${code} ${job} 7)
  keel_add_cuda_script(cuda/each_call/${code}/full ${job} 1)
  keel_mark_slow(cuda/each_call/${code}/full)
endforeach()
keel_add_cuda_script(cuda/threads threads $<TARGET_FILE:keel_stress>
  "eight threads open*,eight threads read*,one thread profiles*")
if(NOT KEEL_SANITIZED)
  set(soak conformance 990 $<TARGET_FILE:keel_stress>)
  keel_add_cuda_script(cuda/soak ${soak} "sessions leave nothing behind")
  keel_add_cuda_script(cuda/soak/full ${soak} "steps with changing shapes*")
  keel_mark_slow(cuda/soak/full)
endif()
keel_add_cuda_script(cuda/initialization/spawned initialization spawned 999)
keel_add_cuda_script(cuda/programs programs $<TARGET_FILE:keel_example_kmeans>)
keel_add_cuda_script(cuda/fork_and_exit fork_and_exit $<TARGET_FILE:keel_plugin_host>)
if(TARGET keel_plugin_opencl)
  keel_add_cuda_script(cuda/beside_opencl beside_opencl $<TARGET_FILE:keel_opencl_test_driver>)
endif()
