#pragma once

#include "device/executor.hpp"
#include "kernels/kernel.hpp"

#include <keel/kernel.hpp>
#include <keel/stats.hpp>
#include <keel/status.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <unordered_map>

namespace keel::graph {

/// What to do with a kernel that the device declines.
struct FallbackPolicy {
    bool strict = false;  ///< Refuse it.
    /// Opens the device that takes it instead. Called when the first kernel is declined.
    std::function<Result<std::unique_ptr<Executor>>()> open{};
};

/// Launches kernels, compiling each the first time that it is seen. One thread at a time.
class Launcher {
public:
    Launcher(Executor& executor, FallbackPolicy policy);
    Launcher(const Launcher&) = delete;
    Launcher& operator=(const Launcher&) = delete;
    ~Launcher();

    Status launch(const kernels::Kernel& kernel, const kernels::Arguments& arguments);

    /// The executor's statistics, with launches, compilations and fallbacks filled in.
    Stats stats() const;

private:
    struct Compiled {
        std::unique_ptr<Executable> executable;
        bool falls_back = false;
        bool is_lowered = false;
        std::int64_t serial = 0;
        std::int64_t last_use = 0;
        Activity::Clock::duration compiling{};  ///< Until its first launch.
    };
    struct SameKernel {
        bool operator()(const kernels::Kernel& a, const kernels::Kernel& b) const noexcept;
    };
    using Cache = std::unordered_map<kernels::Kernel, Compiled, kernels::KernelHash, SameKernel>;

    /// Points `recent_` at the kernel's entry.
    Status look_up(const kernels::Kernel& kernel);
    /// Launches the recent kernel with `actual`, which stands for the caller's `arguments`.
    Status run(Executor& executor, const kernels::Arguments& arguments,
               const kernels::Arguments& actual);
    Result<Compiled> compile(const kernels::Kernel& kernel);
    Status prepare_fallback(const kernels::Kernel& kernel);
    Status evict_older_half();

    Executor& executor_;
    FallbackPolicy policy_;
    std::unique_ptr<Executor> fallback_;
    Cache cache_;
    Cache::value_type* recent_ = nullptr;
    std::int64_t launches_ = 0;
    std::int64_t compilations_ = 0;
    std::int64_t fallbacks_ = 0;
};

}  // namespace keel::graph
