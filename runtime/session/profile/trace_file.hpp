#pragma once

#include "session/profile/event.hpp"

#include <keel/status.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace keel::profile {

/// A trace that is written as it grows. After each write the file is whole, so that a program that
/// is killed leaves all but its last events. One thread at a time.
class TraceFile {
public:
    /// Viewers cannot load many more.
    static constexpr std::int64_t most_events = 1'000'000;

    /// Replaces what the file held.
    static Result<std::unique_ptr<TraceFile>> create(const std::string& path);
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile();

    const std::string& path() const noexcept { return path_; }
    Clock::time_point origin() const noexcept { return origin_; }

    /// Returns its number, which counts from 1.
    std::int64_t add_track(std::string_view device);
    void add(std::int64_t track, const ProfileEvent& event, std::string_view listing);
    /// Writes what is waiting, and says what the file lacks, if anything.
    Status flush();

private:
    TraceFile(std::string path, int descriptor) noexcept;

    std::string path_;
    int descriptor_;
    Clock::time_point origin_ = Clock::now();
    std::string waiting_;
    std::int64_t written_ = 0;  // Bytes, without the closing.
    std::int64_t tracks_ = 0;
    std::int64_t events_ = 0;
    Status failure_;
};

}  // namespace keel::profile
