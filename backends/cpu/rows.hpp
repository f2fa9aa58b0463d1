#pragma once

#include "backends/cpu/cpu_executable.hpp"

#include <cstdint>
#include <memory>

namespace keel::cpu {

/// Device::prefers_rows, for a machine with this many threads.
bool prefers_rows(std::int64_t rows, std::int64_t length, int threads) noexcept;

std::unique_ptr<CpuExecutable> compile_rows(const kernels::Kernel& kernel, const Loops& loops);

}  // namespace keel::cpu
