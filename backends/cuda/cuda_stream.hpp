#pragma once

#include "backends/cuda/blas.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/cuda_executable.hpp"
#include "backends/cuda/staging.hpp"

#include <keel/backend.hpp>

namespace keel::cuda {

class CudaStream final : public Stream {
public:
    CudaStream(const Context& context, Owned<CUstream> stream, Version toolkit,
               const StreamOptions& options);
    ~CudaStream() override;

    Status upload(DeviceSpan destination, const void* source) override;
    Status download(void* destination, DeviceSpan source) override;
    Status zero(DeviceSpan destination) override;
    Status launch(const Executable& executable, const kernels::Arguments& arguments,
                  Workspace& workspace) override;

    Result<std::unique_ptr<Event>> record() override;
    Status wait(const Event& event) override;
    Status synchronize() override;

    NativeStream native() const noexcept override {
        return {.api = NativeApi::Cuda, .stream = stream_.get(), .context = context_.get()};
    }

private:
    Status settle(Status transfer);
    Status launch_generated(const CudaExecutable& executable, const kernels::Arguments& arguments,
                            Workspace& workspace);
    Status launch_pass(CUfunction entry, kernels::source::Pass& pass);

    const Context& context_;
    const Driver& driver_;
    Owned<CUstream> stream_;
    Staging staging_;
    Blas blas_;
};

}  // namespace keel::cuda
