#include "session/profile/trace_file.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"
#include "session/profile/trace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>
#include <utility>

namespace keel::profile {
namespace {

Status cannot_write(const std::string& path) {
    const Status cause = io_failure(errno);
    return in_context("cannot write " + path, cause);
}

bool write_at(int descriptor, std::int64_t offset, std::string_view text) noexcept {
    while (!text.empty()) {
        const ssize_t count = pwrite(descriptor, text.data(), text.size(), offset);
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return false;
        text.remove_prefix(static_cast<std::size_t>(count));
        offset += count;
    }
    return true;
}

}  // namespace

Result<std::unique_ptr<TraceFile>> TraceFile::create(const std::string& path) {
    // Without O_NONBLOCK, a named pipe would be waited for rather than refused.
    const int descriptor =
        open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0) return cannot_write(path);
    std::unique_ptr<TraceFile> file(new TraceFile(path, descriptor));
    file->waiting_ = trace_opening();
    KEEL_TRY(file->flush());
    return file;
}

TraceFile::TraceFile(std::string path, int descriptor) noexcept
    : path_(std::move(path)), descriptor_(descriptor) {}

TraceFile::~TraceFile() {
    close(descriptor_);
}

std::int64_t TraceFile::add_track(std::string_view device) {
    ++tracks_;
    append_track(waiting_, tracks_, fmt::format("session {} on {}", tracks_, device));
    return tracks_;
}

void TraceFile::add(std::int64_t track, const ProfileEvent& event, std::string_view listing) {
    constexpr std::size_t most_waiting = std::size_t{64} << 10;
    if (++events_ > most_events || !failure_.ok()) return;
    append_event(waiting_, track, event, listing);
    if (waiting_.size() > most_waiting) std::ignore = flush();
}

Status TraceFile::flush() {
    if (failure_.ok() && !waiting_.empty()) {
        const std::int64_t size = std::ssize(waiting_);
        if (write_at(descriptor_, written_, waiting_.append(trace_closing))) {
            written_ += size;
        } else {
            failure_ = cannot_write(path_);
            // The closing had its room before, so a full disk still has that.
            if (written_ > 0 && ftruncate(descriptor_, written_ + std::ssize(trace_closing)) == 0) {
                write_at(descriptor_, written_, trace_closing);
            }
        }
    }
    waiting_.clear();
    if (!failure_.ok() || events_ <= most_events) return failure_;
    return failure(StatusCode::Unsupported, "{} holds only the first {} of {} events", path_,
                   most_events, events_);
}

}  // namespace keel::profile
