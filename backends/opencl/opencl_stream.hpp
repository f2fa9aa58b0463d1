#pragma once

#include "backends/opencl/blas.hpp"
#include "backends/opencl/program_cache.hpp"
#include "backends/opencl/queue.hpp"

#include <keel/backend.hpp>

#include <memory>
#include <mutex>
#include <vector>

namespace keel::opencl {

class OpenClStream final : public Stream {
public:
    OpenClStream(std::shared_ptr<Queue> queue, ProgramCache& programs, Blas& blas);

    Status upload(DeviceSpan destination, const void* source) override;
    Status download(void* destination, DeviceSpan source) override;
    Status zero(DeviceSpan destination) override;
    Status launch(const Executable& executable, const kernels::Arguments& arguments,
                  Workspace& workspace) override;

    Result<std::unique_ptr<Event>> record() override;
    Status wait(const Event& event) override;
    Status synchronize() override;

    NativeStream native() const noexcept override {
        const Context& context = queue_->context();
        return {NativeApi::OpenCl, queue_->get(), context.get(), context.device()};
    }
    Status adopt_native_work() override { return queue_->mark(); }

private:
    Status poll_awaited();

    std::shared_ptr<Queue> queue_;
    ProgramCache& programs_;
    Blas& blas_;
    std::mutex mutex_;
    /// The queues that this one has waited for. A driver need not pass their failures on, and a
    /// download would then deliver what a failed kernel left.
    std::vector<std::weak_ptr<Queue>> awaited_;
};

}  // namespace keel::opencl
