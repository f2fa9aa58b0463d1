#include "dispatch/launcher.hpp"

#include "base/failure.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"
#include "dispatch/fallback.hpp"
#include "kernels/lowering/lowering.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

constexpr std::size_t max_cached_kernels = 2048;

bool lacks_float64(const Device& device, const kernels::Kernel& kernel) noexcept {
    return !device.info().has_float64 &&
           (uses_dtype(kernel, float64) || uses_dtype(kernel, complex128));
}

template <typename T>
    requires std::has_unique_object_representations_v<T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) noexcept {
    if (a.empty() || a.size() != b.size()) return a.empty() && b.empty();
    // Most are too short to repay a call.
    if (a.size() > 4) return std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (std::memcmp(&a[i], &b[i], sizeof(T)) != 0) return false;
    }
    return true;
}

bool same_program(const kernels::Program& a, const kernels::Program& b) noexcept {
    const auto& [code, results, literals] = a;
    return same_bytes(code, b.code) && same_bytes(results, b.results) &&
           same_bytes(literals, b.literals);
}

}  // namespace

// As operator==, which compares field by field, and takes several times as long. The names are
// bound so that a new member cannot be forgotten.
bool Launcher::SameKernel::operator()(const kernels::Kernel& a,
                                      const kernels::Kernel& b) const noexcept {
    const auto& [kind, inputs, outputs, scalars, body, combiner, finish, routine] = a;
    return kind == b.kind && combiner == b.combiner && routine == b.routine &&
           same_program(body, b.body) && same_program(finish, b.finish) &&
           same_bytes(inputs, b.inputs) && same_bytes(outputs, b.outputs) &&
           same_bytes(scalars, b.scalars);
}

Launcher::Launcher(Executor& executor, FallbackPolicy policy)
    : executor_(executor), policy_(std::move(policy)) {}

Launcher::~Launcher() {
    // Executables must outlive their launches. A device that fails here runs none any more.
    std::ignore = executor_.synchronize();
}

Status Launcher::launch(const kernels::Kernel& kernel, const kernels::Arguments& arguments) {
    if (recent_ == nullptr || !SameKernel()(recent_->first, kernel)) KEEL_TRY(look_up(kernel));
    Compiled& compiled = recent_->second;
    if (compiled.falls_back) {
        write_log(LogLevel::Info, "{} left a {} over {} to {}", executor_.device().info().id,
                  title(kernel), arguments.extents, fallback_->device().info().id);
        KEEL_TRY(launch_elsewhere(
            executor_, *fallback_, kernel, arguments,
            [&](const kernels::Arguments& moved) { return run(*fallback_, arguments, moved); }));
        ++fallbacks_;
    } else if (compiled.is_lowered) {
        KEEL_TRY(run(executor_, arguments, lowered(kernel, arguments)));
    } else {
        KEEL_TRY(run(executor_, arguments, arguments));
    }
    compiled.last_use = ++launches_;
    compiled.compiling = {};
    return {};
}

Status Launcher::look_up(const kernels::Kernel& kernel) {
    auto entry = cache_.find(kernel);
    if (entry == cache_.end()) {
        recent_ = nullptr;
        if (cache_.size() >= max_cached_kernels) KEEL_TRY(evict_older_half());
        const Activity::Clock::time_point start = Activity::Clock::now();
        const bool is_lowered = needs_lowering(kernel);
        Result<Compiled> fresh =
            compile(simplified(is_lowered ? lowered(simplified(kernel)) : kernel));
        KEEL_TRY(fresh);
        fresh->is_lowered = is_lowered;
        fresh->serial = compilations_ + 1;
        fresh->compiling = Activity::Clock::now() - start;
        entry = cache_.emplace(kernel, *std::move(fresh)).first;
        ++compilations_;
    }
    recent_ = &*entry;
    return {};
}

Status Launcher::run(Executor& executor, const kernels::Arguments& arguments,
                     const kernels::Arguments& actual) {
    const Compiled& compiled = recent_->second;
    const auto launch = [&] { return executor.launch(*compiled.executable, actual); };
    if (!executor_.is_observed()) return launch();
    Activity activity{.kernel = &recent_->first,
                      .arguments = &arguments,
                      .serial = compiled.serial,
                      .compiling = compiled.compiling};
    KEEL_TRY(executor.measure(activity, launch));
    executor_.report(activity);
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
