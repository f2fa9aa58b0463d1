// Runs a kernel of the application's own between two of Keel's, without a copy or a wait.

#include <keel/keel.hpp>

#include <CL/cl.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace {

// How many steps of Collatz's rule take each number to 1: a loop that arrays cannot say well.
const char* const source = R"(
kernel void count_steps(global const int* starts, ulong offset, global int* steps) {
    const size_t i = get_global_id(0);
    for (int n = starts[offset + i]; n > 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps[i];
})";

using Kernel = std::unique_ptr<std::remove_pointer_t<cl_kernel>, decltype(&clReleaseKernel)>;

void check(cl_int code) {
    if (code != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(code));
}

Kernel build(const keel::NativeStream& stream) {
    const char* text = source;
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(static_cast<cl_context>(stream.context), 1,
                                                   &text, nullptr, &code);
    check(code);
    auto* const device = static_cast<cl_device_id>(stream.device);
    check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    Kernel kernel(clCreateKernel(program, "count_steps", &code), clReleaseKernel);
    clReleaseProgram(program);
    check(code);
    return kernel;
}

template <typename T>
void set_argument(const Kernel& kernel, cl_uint index, T value) {
    check(clSetKernelArg(kernel.get(), index, sizeof(T), static_cast<const void*>(&value)));
}

keel::Array count_steps(const Kernel& kernel, const keel::Array& starts) {
    auto* const queue = static_cast<cl_command_queue>(native_stream(starts.session()).stream);
    const auto count = static_cast<std::size_t>(starts.size());
    keel::Array steps = keel::zeros_like(starts);
    {
        const keel::NativeInput input(starts);
        const keel::NativeOutput output(steps);
        set_argument(kernel, 0, input.memory());
        set_argument<cl_ulong>(kernel, 1, input.offset());
        set_argument(kernel, 2, output.memory());
        check(clEnqueueNDRangeKernel(queue, kernel.get(), 1, nullptr, &count, nullptr, 0, nullptr,
                                     nullptr));
    }
    return steps;
}

}  // namespace

int main() try {
    const keel::Session session({.device = "opencl"});
    const Kernel kernel = build(keel::native_stream(session));

    const keel::Array numbers = keel::eval(keel::arange(1000, keel::int32, session));
    const keel::Array steps = count_steps(kernel, numbers(keel::slice(1, {})));
    std::cout << "27 takes " << steps(26) << " steps\n";
    std::cout << keel::argmax(steps) + 1 << " takes the most: " << keel::max(steps) << '\n';
    return EXIT_SUCCESS;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
