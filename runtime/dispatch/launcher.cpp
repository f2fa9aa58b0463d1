#include "dispatch/launcher.hpp"

#include "base/failure.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"
#include "dispatch/fallback.hpp"
#include "kernels/lowering/lowering.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

constexpr std::size_t max_cached_kernels = 2048;

bool lacks_float64(const Device& device, const kernels::Kernel& kernel) noexcept {
    return !device.info().has_float64 &&
           (uses_dtype(kernel, float64) || uses_dtype(kernel, complex128));
}

}  // namespace

Launcher::Launcher(Executor& executor, FallbackPolicy policy)
    : executor_(executor), policy_(std::move(policy)) {}

Launcher::~Launcher() {
    // Executables must outlive their launches. A device that fails here runs none any more.
    std::ignore = executor_.synchronize();
}

Status Launcher::launch(const kernels::Kernel& kernel, const kernels::Arguments& arguments) {
    auto entry = cache_.find(kernel);
    if (entry == cache_.end()) {
        if (cache_.size() >= max_cached_kernels) KEEL_TRY(evict_older_half());
        const bool is_lowered = needs_lowering(kernel);
        Result<Compiled> fresh =
            compile(simplified(is_lowered ? lowered(simplified(kernel)) : kernel));
        KEEL_TRY(fresh);
        fresh->is_lowered = is_lowered;
        entry = cache_.emplace(kernel, *std::move(fresh)).first;
        ++compilations_;
    }

    Compiled& compiled = entry->second;
    if (compiled.falls_back) {
        write_log(LogLevel::Info, "{} left a {} over {} to {}", executor_.device().info().id,
                  title(kernel), arguments.extents, fallback_->device().info().id);
        KEEL_TRY(launch_elsewhere(executor_, *fallback_, *compiled.executable, kernel, arguments));
        ++fallbacks_;
    } else if (compiled.is_lowered) {
        KEEL_TRY(executor_.launch(*compiled.executable, lowered(kernel, arguments)));
    } else {
        KEEL_TRY(executor_.launch(*compiled.executable, arguments));
    }
    compiled.last_use = ++launches_;
    return {};
}

Result<Launcher::Compiled> Launcher::compile(const kernels::Kernel& kernel) {
    const Device& device = executor_.device();
    const bool declined = level_of(kernel) > device.kernel_level() ||
                          lacks_float64(device, kernel) || !device.supports(kernel);
    if (declined) KEEL_TRY(prepare_fallback(kernel));
    if (log_enabled(LogLevel::Debug)) log_line(LogLevel::Debug, "compiling a " + title(kernel));

    Result<std::unique_ptr<Executable>> executable =
        (declined ? *fallback_ : executor_).compile(kernel);
    if (!executable) return in_context("compiling a " + title(kernel), executable.status());
    return Compiled{.executable = *std::move(executable), .falls_back = declined};
}

Status Launcher::prepare_fallback(const kernels::Kernel& kernel) {
    if (policy_.strict) {
        const Device& device = executor_.device();
        return {StatusCode::Unsupported,
                fmt::format("{} cannot run this {}{}, and the session is strict", device.info().id,
                            title(kernel), lacks_float64(device, kernel) ? " in float64" : ""),
                "Unset SessionOptions::strict to let the CPU run it."};
    }
    if (fallback_) return {};
    Result<std::unique_ptr<Executor>> opened = policy_.open();
    if (!opened) return in_context("falling back to the CPU", opened.status());
    fallback_ = *std::move(opened);
    return {};
}

Status Launcher::evict_older_half() {
    KEEL_TRY(executor_.synchronize());
    std::vector<std::int64_t> uses;
    uses.reserve(cache_.size());
    for (const auto& [kernel, compiled] : cache_) uses.push_back(compiled.last_use);
    const auto median = uses.begin() + (std::ssize(uses) / 2);
    std::ranges::nth_element(uses, median);
    std::erase_if(cache_, [&](const auto& entry) { return entry.second.last_use <= *median; });
    return {};
}

Stats Launcher::stats() const {
    Stats stats = executor_.stats();
    stats.launches = launches_;
    stats.compilations = compilations_;
    stats.fallbacks = fallbacks_;
    return stats;
}

}  // namespace keel::graph
