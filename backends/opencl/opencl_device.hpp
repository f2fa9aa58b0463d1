#pragma once

#include "backends/opencl/blas.hpp"
#include "backends/opencl/context.hpp"
#include "backends/opencl/program_cache.hpp"

#include <keel/backend.hpp>

#include <memory>

namespace keel::opencl {

class OpenClDevice final : public Device {
public:
    explicit OpenClDevice(std::unique_ptr<Context> context);

    const DeviceInfo& info() const noexcept override { return context_->info(); }

    Result<MemoryHandle> allocate(std::size_t bytes) override { return context_->allocate(bytes); }
    void free(MemoryHandle memory, std::size_t bytes) noexcept override {
        context_->free(memory, bytes);
    }

    Result<std::unique_ptr<Stream>> create_stream(const StreamOptions& options) override;
    std::size_t scratch_bytes(const StreamOptions& options) const noexcept override;

    int kernel_level() const noexcept override { return 3; }
    bool supports(const kernels::Kernel& kernel) const noexcept override;
    /// Builds nothing yet: the code depends on the layouts that a launch brings.
    Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel) override;
    std::size_t max_arguments() const noexcept override;
    std::int64_t source_builds() const noexcept override { return programs_.source_builds(); }
    bool prefers_rows(std::int64_t rows, std::int64_t length) const noexcept override;

private:
    std::unique_ptr<Context> context_;
    ProgramCache programs_;
    Blas blas_;
};

}  // namespace keel::opencl
