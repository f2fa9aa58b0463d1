#pragma once

#include <keel/profiler.hpp>

#include <cstdint>
#include <string>
#include <string_view>

// A trace is an opening, any number of pieces, and a closing. It is JSON in the Trace Event format,
// in which each session is a track.

namespace keel::profile {

std::string trace_opening();
inline constexpr std::string_view trace_closing = "\n]}\n";

void append_track(std::string& trace, std::int64_t track, std::string_view name);
/// The listing is shown with the event, unless it is empty.
void append_event(std::string& trace, std::int64_t track, const ProfileEvent& event,
                  std::string_view listing);

}  // namespace keel::profile
