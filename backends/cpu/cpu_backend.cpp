#include "backends/cpu/cpu_backend.hpp"

#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/host_memory.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/rows.hpp"
#include "base/failure.hpp"
#include "base/host.hpp"
#include "base/try.hpp"

#include <bit>
#include <cstring>
#include <utility>

namespace keel::cpu {
namespace {

/// Does all work before the call returns, so there is never anything to wait for.
class CpuStream final : public Stream {
public:
    explicit CpuStream(int threads) : pool_(threads) {}

    Status upload(DeviceSpan destination, const void* source) override {
        std::memcpy(address(destination), source, destination.size);
        return {};
    }
    Status download(void* destination, DeviceSpan source) override {
        std::memcpy(destination, address(source), source.size);
        return {};
    }
    Status zero(DeviceSpan destination) override {
        std::memset(address(destination), 0, destination.size);
        return {};
    }
    Status launch(const Executable& executable, const kernels::Arguments& arguments,
                  Workspace& workspace) override {
        return static_cast<const CpuExecutable&>(executable).run(arguments, pool_, workspace);
    }

    Result<std::unique_ptr<Event>> record() override { return nullptr; }
    Status wait(const Event& /*event*/) override { return {}; }
    Status synchronize() override { return {}; }

    NativeStream native() const noexcept override { return {.api = NativeApi::Host}; }

private:
    ThreadPool pool_;
};

class CpuDevice final : public Device {
public:
    CpuDevice(DeviceInfo info, const Loops& loops) : info_(std::move(info)), loops_(loops) {}

    const DeviceInfo& info() const noexcept override { return info_; }

    Result<MemoryHandle> allocate(std::size_t bytes) override {
        if (void* memory = allocate_host_memory(bytes)) return std::bit_cast<MemoryHandle>(memory);
        return failure(StatusCode::OutOfMemory, "the system refused, and has {} in all",
                       format_bytes(info_.memory_bytes));
    }
    void free(MemoryHandle memory, std::size_t bytes) noexcept override {
        free_host_memory(address(memory), bytes);
    }

    Result<std::unique_ptr<Stream>> create_stream(const StreamOptions& options) override {
        return std::make_unique<CpuStream>(options.threads);
    }
    std::size_t scratch_bytes(const StreamOptions& options) const noexcept override {
        return static_cast<std::size_t>(options.threads) * 128 * 1024;
    }

    int kernel_level() const noexcept override { return 3; }
    bool supports(const kernels::Kernel& /*kernel*/) const noexcept override { return true; }
    Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel) override {
        return catching([&]() -> Result<std::unique_ptr<Executable>> {
            switch (kernel.kind) {
                case kernels::KernelKind::Map: return compile_map(kernel, loops_);
                case kernels::KernelKind::Reduce: return compile_reduce(kernel, loops_);
                case kernels::KernelKind::Scan: return compile_scan(kernel, loops_);
                case kernels::KernelKind::Scatter: return compile_scatter(kernel, loops_);
                case kernels::KernelKind::Sort: return compile_sort(kernel, loops_);
                case kernels::KernelKind::Factor: return compile_factor(kernel, loops_);
                case kernels::KernelKind::Rows: return compile_rows(kernel, loops_);
                case kernels::KernelKind::Gemm: break;
                case kernels::KernelKind::Fft: return compile_fft(kernel, loops_);
            }
            return compile_gemm(kernel, loops_);
        });
    }
    // More streams of memory than this defeat the prefetchers.
    std::size_t max_arguments() const noexcept override { return 48; }
    bool prefers_rows(std::int64_t rows, std::int64_t length) const noexcept override {
        return cpu::prefers_rows(rows, length, info_.threads);
    }

private:
    DeviceInfo info_;
    const Loops& loops_;
};

class CpuBackend final : public Backend {
public:
    explicit CpuBackend(Isa isa) noexcept : isa_(isa) {}

    std::string name() const override { return "cpu"; }

    Result<std::vector<DeviceInfo>> enumerate(const std::string& /*driver*/) override {
        return std::vector<DeviceInfo>{{.name = host::processor_name(),
                                        .kind = DeviceKind::Cpu,
                                        .memory_bytes = host::memory_bytes(),
                                        .isa = std::string(to_string(isa_)),
                                        .threads = host::available_threads()}};
    }

    Result<std::unique_ptr<Device>> open(const DeviceInfo& listed) override {
        const LoadedLoops loaded = load_loops(isa_);
        DeviceInfo info = listed;
        info.isa = to_string(loaded.isa);
        return std::make_unique<CpuDevice>(std::move(info), *loaded.loops);
    }

private:
    Isa isa_;
};

}  // namespace

Result<std::shared_ptr<Backend>> make_backend() {
    const Result<Isa> isa = highest_allowed_isa();
    KEEL_TRY(isa);
    return std::make_shared<CpuBackend>(*isa);
}

}  // namespace keel::cpu
