#pragma once

#include "device/observer.hpp"

#include <keel/status.hpp>

#include <memory>
#include <string>

namespace keel::profile {

/// What KEEL_PROFILE asks for, or null if it is not set: an observer for a new session on this
/// device. It adds a track to the process's trace, and writes a table to standard error when it is
/// destroyed or the process exits. Its memory is bounded. Thread-safe.
Result<std::unique_ptr<Observer>> observe_whole_run(const std::string& device);

}  // namespace keel::profile
