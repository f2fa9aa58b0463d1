#include "backends/opencl/opencl_device.hpp"

#include "backends/opencl/opencl_executable.hpp"
#include "backends/opencl/opencl_stream.hpp"
#include "base/try.hpp"
#include "kernels/kernel.hpp"

#include <algorithm>
#include <utility>

namespace keel::opencl {

OpenClDevice::OpenClDevice(std::unique_ptr<Context> context)
    : context_(std::move(context)), programs_(*context_), blas_(*context_) {}

Result<std::unique_ptr<Stream>> OpenClDevice::create_stream(const StreamOptions& /*options*/) {
    Result<Owned<cl_command_queue>> queue = context_->create_queue();
    KEEL_TRY(queue);
    return std::make_unique<OpenClStream>(std::make_shared<Queue>(*context_, *std::move(queue)),
                                          programs_, blas_);
}

std::size_t OpenClDevice::scratch_bytes(const StreamOptions& /*options*/) const noexcept {
    return stream_scratch_bytes;
}

bool OpenClDevice::supports(const kernels::Kernel& kernel) const noexcept {
    return kernels::source::can_generate(kernel) &&
           (info().has_float64 || !uses_dtype(kernel, float64)) &&
           kernels::source::atomic_bytes(kernel) <= context_->properties().atomic_bytes;
}

Result<std::unique_ptr<Executable>> OpenClDevice::compile(const kernels::Kernel& kernel) {
    return std::make_unique<OpenClExecutable>(kernel, context_->properties().target, programs_);
}

// An operand takes a buffer and an offset. Sizes and strides that do not fit go in a table.
std::size_t OpenClDevice::max_arguments() const noexcept {
    return std::clamp<std::size_t>(context_->properties().target.max_argument_bytes / 32, 16, 32);
}

bool OpenClDevice::prefers_rows(std::int64_t rows, std::int64_t length) const noexcept {
    return kernels::source::prefers_rows(context_->properties().target, rows, length);
}

}  // namespace keel::opencl
