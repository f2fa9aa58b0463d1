#pragma once

#include "device/executor.hpp"
#include "device/plugin/plugin_backend.hpp"
#include "session/device_list.hpp"
#include "session/share.hpp"

#include <keel/session.hpp>
#include <keel/status.hpp>

#include <string>
#include <vector>

namespace keel {

/// A session's options, checked, and completed from the environment.
struct Settings {
    std::vector<DeviceChoice> choices{};
    std::string request{};  ///< Where `choices` came from, as in `KEEL_DEVICE="cuda"`.
    ExecutorOptions executor{};
    bool require_float64 = false;
    bool strict = false;
    detail::Share share{};
};

/// A failure of either names the option or the variable.
Result<Settings> resolve_settings(const SessionOptions& options, const detail::Share& share = {});
Result<ProbeOptions> resolve_probe_options(const SessionOptions& options);

}  // namespace keel
