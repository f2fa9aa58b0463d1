#include "base/try.hpp"
#include "session/profile/event.hpp"
#include "session/profile/table.hpp"
#include "session/profile/trace.hpp"
#include "session/session_state.hpp"

#include <keel/profiler.hpp>

#include <mutex>
#include <ostream>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace keel {

class detail::Recording final : public Observer {
public:
    explicit Recording(std::shared_ptr<graph::Engine> engine) : engine_(std::move(engine)) {
        const std::lock_guard lock(engine_->mutex());
        origin_ = profile::Clock::now();
        engine_->executor().add_observer(*this);
    }

    // In a forked child that has lost the device, nothing is launched or copied any more.
    ~Recording() override {
        std::ignore = catching([&] {
            const std::lock_guard lock(engine_->mutex());
            engine_->executor().remove_observer(*this);
            return Status();
        });
    }

    void observe(const Activity& activity) override {
        ProfileEvent event = profile::event_of(activity, origin_);
        const std::lock_guard lock(mutex_);
        if (activity.kernel != nullptr) {
            std::int64_t& number = numbers_[activity.serial];
            if (number == 0) {
                profile_.listings.push_back(profile::listing_of(activity));
                number = std::ssize(profile_.listings);
            }
            event.kernel = number;
        }
        profile_.events.push_back(std::move(event));
    }

    Profile so_far() const {
        const std::lock_guard lock(mutex_);
        Profile copy = profile_;
        copy.seconds = profile::in_seconds(profile::Clock::now() - origin_);
        return copy;
    }

private:
    std::shared_ptr<graph::Engine> engine_;
    profile::Clock::time_point origin_;
    mutable std::mutex mutex_;  // Its own, so that reading does not wait for a kernel.
    Profile profile_;
    std::unordered_map<std::int64_t, std::int64_t> numbers_;  // By serial.
};

Profiler::Profiler(OptionalSession session)
    : recording_(
          std::make_unique<detail::Recording>(detail::SessionAccess::engine(session.get()))) {}

Profiler::~Profiler() = default;

Profile Profiler::profile() const {
    return recording_->so_far();
}

std::ostream& operator<<(std::ostream& out, const Profile& profile) {
    profile::Table table;
    for (const ProfileEvent& event : profile.events) table.add(event);
    return out << table.text(profile.seconds);
}

std::string chrome_trace(const Profile& profile) {
    constexpr std::int64_t track = 1;
    std::string trace = profile::trace_opening();
    profile::append_track(trace, track, "session");
    std::vector<std::string_view> unshown(profile.listings.begin(), profile.listings.end());
    for (const ProfileEvent& event : profile.events) {
        const bool is_listed = event.kernel > 0 && event.kernel <= std::ssize(unshown);
        profile::append_event(trace, track, event,
                              is_listed ? std::exchange(unshown[event.kernel - 1], {}) : "");
    }
    return trace.append(profile::trace_closing);
}

}  // namespace keel
