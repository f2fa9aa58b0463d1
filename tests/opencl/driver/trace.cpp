#include "test_driver.hpp"

#include <cerrno>
#include <fstream>
#include <tuple>

// Writes "+buffer" when the caller gains a reference to a buffer and "-buffer" when it drops one,
// and the same for other objects; "launch NAME"; and "source", or "source with double".

namespace keel::test_driver {
namespace {

using Table = cl_icd_dispatch;

std::string join_source(cl_uint count, const char** parts, const std::size_t* lengths) {
    std::string source;
    for (cl_uint i = 0; i < count; ++i) {
        const bool counted = lengths != nullptr && lengths[i] > 0;
        source += counted ? std::string_view(parts[i], lengths[i]) : std::string_view(parts[i]);
    }
    return source;
}

const char* kind_of(cl_context /*object*/) {
    return "context";
}
const char* kind_of(cl_command_queue /*object*/) {
    return "queue";
}
const char* kind_of(cl_mem /*object*/) {
    return "buffer";
}
const char* kind_of(cl_program /*object*/) {
    return "program";
}
const char* kind_of(cl_kernel /*object*/) {
    return "kernel";
}
const char* kind_of(cl_event /*object*/) {
    return "event";
}

template <auto... Functions>
void trace_creations(Table& table) {
    const auto hook = [](auto next, auto... arguments) {
        auto* const object = next(arguments...);
        if (object != nullptr) note("+", kind_of(object));
        return object;
    };
    (intercept<Functions>(table, hook), ...);
}

template <int Change, auto... Functions>
void trace_counts(Table& table) {
    const auto hook = [](auto next, auto* object) {
        note(Change > 0 ? "+" : "-", kind_of(object));
        return next(object);
    };
    (intercept<Functions>(table, hook), ...);
}

template <auto... Functions>
void trace_commands(Table& table) {
    const auto hook = [](auto next, auto... arguments) {
        const cl_int code = next(arguments...);
        const cl_event* event = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
        if (code == CL_SUCCESS && event != nullptr) note("+", kind_of(*event));
        return code;
    };
    (intercept<Functions>(table, hook), ...);
}

}  // namespace

void note(std::string_view prefix, std::string_view text) {
    std::ofstream(setting("trace"), std::ios::app) << prefix << text << '\n';
}

void add_trace(Table& table) {
    const bool is_probe = std::string_view(program_invocation_short_name) == "keel-probe";
    if (setting("trace").empty() || is_probe) return;

    trace_creations<&Table::clCreateContext, &Table::clCreateCommandQueue, &Table::clCreateBuffer,
                    &Table::clCreateProgramWithSource, &Table::clCreateProgramWithBinary,
                    &Table::clCreateKernel>(table);
    trace_counts<1, &Table::clRetainContext, &Table::clRetainCommandQueue,
                 &Table::clRetainMemObject, &Table::clRetainProgram, &Table::clRetainKernel,
                 &Table::clRetainEvent>(table);
    trace_counts<-1, &Table::clReleaseContext, &Table::clReleaseCommandQueue,
                 &Table::clReleaseMemObject, &Table::clReleaseProgram, &Table::clReleaseKernel,
                 &Table::clReleaseEvent>(table);
    trace_commands<&Table::clEnqueueReadBuffer, &Table::clEnqueueWriteBuffer,
                   &Table::clEnqueueCopyBuffer, &Table::clEnqueueFillBuffer,
                   &Table::clEnqueueNDRangeKernel, &Table::clEnqueueMarker,
                   &Table::clEnqueueBarrierWithWaitList>(table);

    intercept<&Table::clEnqueueNDRangeKernel>(
        table, [](auto next, cl_command_queue queue, cl_kernel kernel, auto... rest) {
            note("launch ", name_of(kernel));
            return next(queue, kernel, rest...);
        });
    intercept<&Table::clCreateProgramWithSource>(
        table, [](auto next, cl_context context, cl_uint count, const char** parts,
                  const std::size_t* lengths, cl_int* code) {
            const std::string source = join_source(count, parts, lengths);
            note("source", source.find("double") != std::string::npos ? " with double" : "");
            return next(context, count, parts, lengths, code);
        });
}

}  // namespace keel::test_driver
