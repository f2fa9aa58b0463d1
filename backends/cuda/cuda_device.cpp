#include "backends/cuda/cuda_device.hpp"

#include "backends/cuda/cuda_executable.hpp"
#include "backends/cuda/cuda_stream.hpp"
#include "base/failure.hpp"

#include <utility>

namespace keel::cuda {

CudaDevice::CudaDevice(std::unique_ptr<Context> context, Compiler compiler)
    : context_(std::move(context)), modules_(*context_, std::move(compiler)) {}

Result<MemoryHandle> CudaDevice::allocate(std::size_t bytes) {
    CUdeviceptr address = 0;
    const Status status = context_->enter(
        [&] { return context_->call(context_->driver().allocate, &address, bytes); });
    if (status.code() == StatusCode::OutOfMemory) {
        return in_context("the device has " + format_bytes(info().memory_bytes), status);
    }
    KEEL_TRY(status);
    return static_cast<MemoryHandle>(address);
}

void CudaDevice::free(MemoryHandle memory, std::size_t /*bytes*/) noexcept {
    context_->release(context_->driver().free, address_of(memory));
}

Result<std::unique_ptr<Stream>> CudaDevice::create_stream(const StreamOptions& options) {
    return context_->enter([&]() -> Result<std::unique_ptr<Stream>> {
        // It neither waits for the application's default stream, nor holds that up.
        Result<Owned<CUstream>> stream =
            make<CUstream>(*context_, context_->driver().create_stream, CU_STREAM_NON_BLOCKING);
        KEEL_TRY(stream);
        return std::make_unique<CudaStream>(*context_, *std::move(stream),
                                            modules_.compiler().version(), options);
    });
}

// For partial results. cuBLAS's workspace is far larger, and is taken only for a product.
std::size_t CudaDevice::scratch_bytes(const StreamOptions& /*options*/) const noexcept {
    return std::size_t{1} << 20;
}

bool CudaDevice::supports(const kernels::Kernel& kernel) const noexcept {
    return kernels::source::can_generate(kernel);
}

Result<std::unique_ptr<Executable>> CudaDevice::compile(const kernels::Kernel& kernel) {
    return catching([&]() -> Result<std::unique_ptr<Executable>> {
        return std::make_unique<CudaExecutable>(kernel, context_->properties().target, modules_);
    });
}

bool CudaDevice::prefers_rows(std::int64_t rows, std::int64_t length) const noexcept {
    return kernels::source::prefers_rows(context_->properties().target, rows, length);
}

}  // namespace keel::cuda
