#pragma once

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/module_cache.hpp"

#include <keel/backend.hpp>

#include <memory>

namespace keel::cuda {

class CudaDevice final : public Device {
public:
    CudaDevice(std::unique_ptr<Context> context, Compiler compiler);

    const DeviceInfo& info() const noexcept override { return context_->properties().info; }

    Result<MemoryHandle> allocate(std::size_t bytes) override;
    void free(MemoryHandle memory, std::size_t bytes) noexcept override;

    Result<std::unique_ptr<Stream>> create_stream(const StreamOptions& options) override;
    std::size_t scratch_bytes(const StreamOptions& options) const noexcept override;

    int kernel_level() const noexcept override { return 3; }
    bool supports(const kernels::Kernel& kernel) const noexcept override;
    /// Builds nothing yet: the code depends on the layouts that a launch brings.
    Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel) override;
    std::int64_t source_builds() const noexcept override { return modules_.source_builds(); }
    bool prefers_rows(std::int64_t rows, std::int64_t length) const noexcept override;

private:
    std::unique_ptr<Context> context_;
    ModuleCache modules_;
};

}  // namespace keel::cuda
