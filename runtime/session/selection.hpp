#pragma once

#include "device/executor.hpp"
#include "session/backends.hpp"
#include "session/settings.hpp"

#include <keel/report.hpp>

#include <memory>

namespace keel {

struct SelectedDevice {
    Report report;
    std::unique_ptr<Executor> executor;  ///< Null if `report.status` says why.
};

/// Tries devices in order of preference until one works, and warns of each that is broken.
/// It does not even list the devices of a backend that it has no need of.
SelectedDevice select_device(const Settings& settings, const Backends& backends);

/// Makes the same choice, but then tries all the other devices too, and keeps none open.
/// Plugins' devices are tried in the helper alone, so no driver is loaded into this process.
Report survey_devices(const Settings& settings, const Backends& backends);

}  // namespace keel
