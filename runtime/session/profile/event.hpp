#pragma once

#include "device/observer.hpp"

#include <keel/profiler.hpp>

#include <string>

namespace keel::profile {

using Clock = Activity::Clock;

double in_seconds(Clock::duration duration) noexcept;

/// The activity as users see it, with times from `origin`. A kernel's number is its serial.
ProfileEvent event_of(const Activity& activity, Clock::time_point origin);

/// What the activity's kernel computes.
std::string listing_of(const Activity& activity);

/// In GB/s; 0 if no time has passed.
double bandwidth(double bytes, double seconds) noexcept;

}  // namespace keel::profile
