#pragma once

#include <keel/export.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace keel {

namespace detail {
class Recording;
}  // namespace detail

/// One run of a kernel, or one copy between the host and the device.
struct ProfileEvent {
    std::string name{};  ///< Such as "reduce (sum)" or "upload". For people: its form may change.
    /// Launches of one compiled kernel share a number, which counts from 1. A copy has 0.
    std::int64_t kernel = 0;
    std::string device{};            ///< The id of the device that did the work.
    Dims extents{};                  ///< The kernel's index space.
    double start = 0;                ///< In seconds since the profiler began.
    double seconds = 0;              ///< Without compilation.
    double compile_seconds = 0;      ///< Spent just before `start`, if the kernel was new.
    std::int64_t bytes_read = 0;     ///< Each element once, however often it is used.
    std::int64_t bytes_written = 0;  ///< Likewise.
};

/// What a session did while a Profiler watched it.
struct Profile {
    std::vector<ProfileEvent> events{};  ///< In the order in which they ran.
    /// What each kernel computes, as explain() writes it. Kernel 1 is the first.
    std::vector<std::string> listings{};
    double seconds = 0;  ///< For how long it watched.
};

/// A table with a row for each kernel, slowest first: launches, time, bytes and bandwidth.
KEEL_API std::ostream& operator<<(std::ostream& out, const Profile& profile);

/// The profile as JSON in the Trace Event format, which Perfetto and chrome://tracing show.
KEEL_API std::string chrome_trace(const Profile& profile);

/// Records a session's kernels and copies, from all threads, for as long as it lives. Work is
/// recorded when it is launched, so read or eval() results before you take the profile.
///
/// The host waits for each kernel in order to time it, which slows a program on a GPU. Any number
/// of profilers may watch one session. Thread-safe.
class KEEL_API Profiler {
public:
    [[nodiscard]] explicit Profiler(OptionalSession session = {});
    Profiler(const Profiler&) = delete;
    Profiler& operator=(const Profiler&) = delete;
    ~Profiler();

    /// What has been recorded so far.
    Profile profile() const;

private:
    std::unique_ptr<detail::Recording> recording_;
};

}  // namespace keel
