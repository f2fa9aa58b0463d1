#include "session/settings.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "base/host.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace keel {
namespace {

constexpr int max_threads = 1024;

Result<int> resolve_threads(std::optional<int> option, double share) {
    const std::optional<std::string> variable = read_variable("KEEL_THREADS");
    if (!option && !variable) {
        // The margin keeps a sum of thirds, say, from falling just short of a whole core.
        const auto whole_cores = static_cast<int>((host::available_threads() * share) + 1e-6);
        return std::clamp(whole_cores, 1, max_threads);
    }
    const int threads = option ? *option : parse_count(normalize_setting(*variable)).value_or(0);
    if (threads >= 1 && threads <= max_threads) return threads;
    return failure(StatusCode::InvalidArgument, "{} is not a whole number from 1 to {}",
                   option ? fmt::format("SessionOptions::threads = {}", threads)
                          : fmt::format("KEEL_THREADS=\"{}\"", *variable),
                   max_threads);
}

std::optional<double> parse_number(std::string_view text) noexcept {
    double number = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || stop != text.end()) return std::nullopt;
    return number;
}

}  // namespace

Result<ProbeOptions> resolve_probe_options(const SessionOptions& options) {
    const std::optional<double> option = options.probe_timeout;
    const std::optional<std::string> variable = read_variable("KEEL_PROBE_TIMEOUT");
    if (!option && !variable) return ProbeOptions{.in_process = options.probe_in_process};
    const double seconds =
        option ? *option : parse_number(normalize_setting(*variable)).value_or(0);
    if (seconds > 0 && std::isfinite(seconds)) {
        return ProbeOptions{probe::Seconds(seconds), options.probe_in_process};
    }
    return failure(StatusCode::InvalidArgument,
                   "{} is not a positive number of seconds, such as 30 or 0.5",
                   option ? fmt::format("SessionOptions::probe_timeout = {}", seconds)
                          : fmt::format("KEEL_PROBE_TIMEOUT=\"{}\"", *variable));
}

Result<Settings> resolve_settings(const SessionOptions& options, const detail::Share& share) {
    KEEL_TRY(read_log_level());
    const Result<int> threads = resolve_threads(options.threads, share.cores);
    KEEL_TRY(threads);

    std::optional<std::string> variable;
    if (normalize_setting(options.device) == DeviceChoice::automatic) {
        variable = read_variable("KEEL_DEVICE");
    }
    const std::string list = variable.value_or(options.device);
    std::string request = fmt::format("{}\"{}\"", variable ? "KEEL_DEVICE=" : "device ", list);
    Result<std::vector<DeviceChoice>> choices = parse_device_list(list);
    if (!choices) return in_context(request, choices.status());

    return Settings{.choices = *std::move(choices),
                    .request = std::move(request),
                    .executor = {.threads = *threads,
                                 .memory_limit = options.memory_limit,
                                 .allow_tf32 = options.allow_tf32},
                    .require_float64 = options.require_float64,
                    .strict = options.strict,
                    .share = share};
}

}  // namespace keel
