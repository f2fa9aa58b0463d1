#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <string>
#include <string_view>

// An OpenCL driver that passes calls on to a real one, and misbehaves as it is told. Each copy of
// the library reads lines of NAME=VALUE from the file that has its own name plus ".settings".
//
//   real=LIBRARY           the driver that does the work; without it, there is no such platform
//   first_platform=ANSWER  a platform before that, which answers clGetDeviceIDs with not_found,
//                          zero, unwritten, error, or a mute_device that answers no question
//   loading=, listing=, compiling=FATE     segfault, abort, hang or exit at that point
//   type=TYPE              discrete, integrated, accelerator or cpu
//   version=1.0, 1.1       and it aborts at any call, question or build flag from after 1.1
//   nvidia=BYTE            the card is NVIDIA's, and its UUID is this, in hex, 16 times
//   float64=no
//   largest_buffer=BYTES
//   group_size=THREADS     the most that a compiled kernel allows
//   compiler=broken        no source builds
//   binaries=rejected
//   kernels=skipped        launches succeed, and do nothing
//   clblast=refused        its kernels cannot be launched
//   clblast=float32, float64               its products are wrong in this precision
//   memory=BYTES           a larger buffer fails at the point that `memory_fails` names:
//                          creation, first_use, launch, or the launch's event
//   writes=late            a write of one byte lands as late as OpenCL allows
//   flush_fails=N          after the Nth launch, which still runs
//   failing_call=N         the Nth call, of all but releases, fails with `failing_code`
//   trace=FILE             gets a line for each launch, source and reference

namespace keel::test_driver {

/// Empty if it is not set.
std::string setting(const std::string& name);

/// Ends or stops the process, if the setting `point` says so.
void meet_fate(const std::string& point);

/// Adds a line to the trace.
void note(std::string_view prefix, std::string_view text);

void add_lies(cl_icd_dispatch& table);
void add_faults(cl_icd_dispatch& table);
void add_trace(cl_icd_dispatch& table);

/// The table of the driver that made `object`.
inline cl_icd_dispatch& table_of(void* object) {
    return **static_cast<cl_icd_dispatch**>(object);
}

std::string name_of(cl_kernel kernel);

/// Sends the calls of one function to a lambda, whose first argument is the function that it
/// replaces.
template <auto Function, typename Hook>
void intercept(cl_icd_dispatch& table, Hook /*hook*/) {
    static const auto next = table.*Function;
    table.*Function = [](auto... arguments) { return Hook()(next, arguments...); };
}

}  // namespace keel::test_driver
