#pragma once

#include "dispatch/engine.hpp"
#include "session/backends.hpp"
#include "session/share.hpp"

#include <keel/report.hpp>
#include <keel/session.hpp>

#include <memory>
#include <utility>

namespace keel::detail {

/// Every engine is one of these, which is how an array finds its session.
class SessionState final : public graph::Engine {
public:
    SessionState(std::unique_ptr<Executor> executor, graph::FallbackPolicy fallback, Report report,
                 std::unique_ptr<Observer> observer);

    const Report& report() const noexcept { return report_; }
    const DeviceInfo& device() const noexcept { return device_; }

private:
    Report report_;
    DeviceInfo device_;
    std::unique_ptr<Observer> observer_;  // For KEEL_PROFILE.
};

struct SessionAccess {
    static std::shared_ptr<graph::Engine> engine(const Session& session) noexcept {
        return session.state_;
    }
    static Session session(std::shared_ptr<graph::Engine> engine) noexcept {
        return Session(std::static_pointer_cast<SessionState>(std::move(engine)));
    }
};

/// Session::create(), choosing among these backends.
Result<Session> create_session(const SessionOptions& options, const Backends& backends,
                               const Share& share = {});

}  // namespace keel::detail
