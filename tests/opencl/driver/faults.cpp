#include "test_driver.hpp"

#include <tuple>
#include <type_traits>
#include <utility>

// What the driver gets wrong once it is at work.

namespace keel::test_driver {
namespace {

using Table = cl_icd_dispatch;

bool is_product(cl_kernel kernel) {
    return name_of(kernel).starts_with("Xgemm");
}

void break_compiler(Table& table) {
    intercept<&Table::clBuildProgram>(table, [](auto next, auto... rest) {
        meet_fate("compiling");
        return next(rest...);
    });
    if (setting("compiler") == "broken") {
        intercept<&Table::clCreateProgramWithSource>(
            table, [](auto next, cl_context context, auto, auto, auto, cl_int* code) {
                const char* source = "#error the built-in functions are missing";
                return next(context, 1, &source, nullptr, code);
            });
    }
    if (setting("binaries") == "rejected") {
        table.clCreateProgramWithBinary = [](auto, auto, auto, auto, auto, auto,
                                             cl_int* code) -> cl_program {
            *code = CL_INVALID_BINARY;
            return nullptr;
        };
    }
}

void break_kernels(Table& table) {
    intercept<&Table::clEnqueueNDRangeKernel>(
        table, [](auto next, cl_command_queue queue, cl_kernel kernel, auto rank, auto offset,
                  auto threads, auto group, auto... events) {
            if (setting("kernels") == "skipped") {
                return table_of(queue).clEnqueueMarkerWithWaitList(queue, events...);
            }
            if (setting("clblast") == "refused" && is_product(kernel)) {
                return CL_INVALID_WORK_GROUP_SIZE;
            }
            return next(queue, kernel, rank, offset, threads, group, events...);
        });
    // A product's fourth argument is its scale.
    intercept<&Table::clSetKernelArg>(
        table, [](auto next, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
            static constexpr float single = 2;
            static constexpr double twice = 2;
            if (index == 3 && is_product(kernel)) {
                if (size == sizeof(single) && setting("clblast") == "float32") value = &single;
                if (size == sizeof(twice) && setting("clblast") == "float64") value = &twice;
            }
            return next(kernel, index, size, value);
        });
}

// These serve one thread and one large buffer at a time.
cl_mem unplaced = nullptr;
bool launch_needs_it = false;
cl_event failed_launch = nullptr;

void run_out_of_memory(Table& table) {
    static constexpr cl_int no_memory = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    intercept<&Table::clCreateBuffer>(table, [](auto next, cl_context context, cl_mem_flags flags,
                                                std::size_t size, void* host, cl_int* code) {
        const bool fits = size <= std::stoul(setting("memory"));
        if (!fits && setting("memory_fails") == "creation") {
            *code = no_memory;
            return cl_mem();
        }
        cl_mem buffer = next(context, flags, size, host, code);
        if (!fits || buffer == unplaced) unplaced = fits ? nullptr : buffer;
        return buffer;
    });
    intercept<&Table::clEnqueueWriteBuffer>(
        table, [](auto next, cl_command_queue queue, cl_mem buffer, auto... rest) {
            const bool fails = buffer == unplaced && setting("memory_fails") == "first_use";
            return fails ? no_memory : next(queue, buffer, rest...);
        });
    intercept<&Table::clSetKernelArg>(
        table, [](auto next, cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
            launch_needs_it |= unplaced != nullptr && size == sizeof(cl_mem) &&
                               *static_cast<const cl_mem*>(value) == unplaced;
            return next(kernel, index, size, value);
        });
    intercept<&Table::clEnqueueNDRangeKernel>(
        table, [](auto next, cl_command_queue queue, auto kernel, auto rank, auto offset,
                  auto threads, auto group, auto count, auto events, cl_event* event) {
            if (!std::exchange(launch_needs_it, false)) {
                return next(queue, kernel, rank, offset, threads, group, count, events, event);
            }
            if (setting("memory_fails") != "event") return no_memory;
            const cl_int code = table_of(queue).clEnqueueMarker(queue, event);
            failed_launch = *event;
            table_of(queue).clRetainEvent(failed_launch);  // No other event may get its address.
            return code;
        });
    intercept<&Table::clGetEventInfo>(table, [](auto next, cl_event event, cl_event_info name,
                                                std::size_t room, void* value, std::size_t* size) {
        const cl_int code = next(event, name, room, value, size);
        if (event == failed_launch && name == CL_EVENT_COMMAND_EXECUTION_STATUS) {
            auto* const state = static_cast<cl_int*>(value);
            if (*state == CL_COMPLETE) *state = no_memory;
        }
        return code;
    });
}

// A write of one byte lands only if it is waited for, and else just before the next read.
void delay_small_writes(Table& table) {
    static cl_command_queue late_queue = nullptr;
    static cl_mem late_buffer = nullptr;
    static const auto write = table.clEnqueueWriteBuffer;
    static constexpr auto land = [] {
        const char zero = 0;
        if (cl_mem buffer = std::exchange(late_buffer, nullptr)) {
            write(late_queue, buffer, CL_TRUE, 0, 1, &zero, 0, nullptr, nullptr);
        }
    };
    table.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                    std::size_t offset, std::size_t size, auto... rest) {
        if (size == 1) std::tie(late_queue, late_buffer) = std::pair(queue, buffer);
        return write(queue, buffer, blocks, offset, size, rest...);
    };
    intercept<&Table::clWaitForEvents>(table, [](auto next, auto... rest) {
        land();
        return next(rest...);
    });
    intercept<&Table::clEnqueueReadBuffer>(table,
                                           [](auto next, cl_command_queue queue, auto... rest) {
                                               table_of(queue).clFinish(queue);
                                               land();
                                               return next(queue, rest...);
                                           });
}

// Fails the flush that follows the launch of that number.
void fail_a_flush(Table& table) {
    static int launches_left = std::stoi(setting("flush_fails"));
    intercept<&Table::clEnqueueNDRangeKernel>(table, [](auto next, auto... rest) {
        --launches_left;
        return next(rest...);
    });
    intercept<&Table::clFlush>(table, [](auto next, cl_command_queue queue) {
        if (launches_left != 0) return next(queue);
        --launches_left;
        return CL_OUT_OF_HOST_MEMORY;
    });
}

bool is_failing_call() {
    static int calls_left = std::stoi(setting("failing_call"));
    note("call", "");
    if (--calls_left == 0) note("failed ", "call");
    return calls_left == 0;
}

template <auto... Functions>
void fail_one_of(Table& table) {
    const auto hook = [](auto next, auto... arguments) -> decltype(next(arguments...)) {
        if (!is_failing_call()) return next(arguments...);
        const cl_int error = std::stoi(setting("failing_code"));
        if constexpr (std::is_pointer_v<decltype(next(arguments...))>) {
            cl_int* const code = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
            if (code != nullptr) *code = error;
            return nullptr;
        } else {
            return error;
        }
    };
    (intercept<Functions>(table, hook), ...);
}

}  // namespace

void add_faults(Table& table) {
    break_compiler(table);
    break_kernels(table);
    if (!setting("memory").empty()) run_out_of_memory(table);
    if (setting("writes") == "late") delay_small_writes(table);
    if (!setting("flush_fails").empty()) fail_a_flush(table);
    if (!setting("failing_call").empty()) {
        fail_one_of<&Table::clBuildProgram, &Table::clCreateBuffer, &Table::clCreateCommandQueue,
                    &Table::clCreateContext, &Table::clCreateKernel,
                    &Table::clCreateProgramWithBinary, &Table::clCreateProgramWithSource,
                    &Table::clEnqueueBarrierWithWaitList, &Table::clEnqueueFillBuffer,
                    &Table::clEnqueueMarker, &Table::clEnqueueNDRangeKernel,
                    &Table::clEnqueueReadBuffer, &Table::clEnqueueWaitForEvents,
                    &Table::clEnqueueWriteBuffer, &Table::clFinish, &Table::clFlush,
                    &Table::clGetDeviceInfo, &Table::clGetEventInfo,
                    &Table::clGetKernelWorkGroupInfo, &Table::clGetMemObjectInfo,
                    &Table::clGetProgramInfo, &Table::clSetKernelArg, &Table::clWaitForEvents>(
            table);
    }
}

}  // namespace keel::test_driver
