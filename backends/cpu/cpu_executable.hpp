#pragma once

#include "backends/cpu/loops/loops.hpp"
#include "backends/cpu/thread_pool.hpp"

#include <keel/backend.hpp>

#include <bit>
#include <cstddef>
#include <memory>

namespace keel::cpu {

/// On this backend, and only here, a memory handle is an address.
inline std::byte* address(MemoryHandle memory) noexcept {
    return std::bit_cast<std::byte*>(memory);
}
inline std::byte* address(DeviceSpan span) noexcept {
    return address(span.memory) + span.offset;
}
/// An operand's elements from its offset on.
inline Table table_of(const kernels::Binding& binding, std::int64_t width) noexcept {
    return {address(binding.memory) + (binding.offset * width),
            static_cast<std::uint64_t>(binding.size)};
}

/// A kernel made ready for the CPU. run() returns when the work is done.
class CpuExecutable : public Executable {
public:
    virtual Status run(const kernels::Arguments& arguments, ThreadPool& pool,
                       Workspace& workspace) const = 0;
};

std::unique_ptr<CpuExecutable> compile_map(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_reduce(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_gemm(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_scan(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_scatter(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_sort(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_fft(const kernels::Kernel& kernel, const Loops& loops);
std::unique_ptr<CpuExecutable> compile_factor(const kernels::Kernel& kernel, const Loops& loops);

}  // namespace keel::cpu
