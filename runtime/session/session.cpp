#include "base/failure.hpp"
#include "base/host.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"
#include "session/profile/whole_run.hpp"
#include "session/selection.hpp"
#include "session/session_state.hpp"
#include "session/settings.hpp"

#include <keel/session.hpp>

#include <mutex>

namespace keel {
namespace {

thread_local Session::Scope* innermost_scope = nullptr;

graph::FallbackPolicy fallback_policy(const Settings& settings, const Backends& backends) {
    // The memory limit is the device's, so it does not bind the CPU.
    const Settings on_cpu{.choices = {{std::string(fallback_backend)}},
                          .request = "the fallback device",
                          .executor = {.threads = settings.executor.threads}};
    return {settings.strict, [on_cpu, backends]() -> Result<std::unique_ptr<Executor>> {
                SelectedDevice selection = select_device(on_cpu, backends);
                KEEL_TRY(selection.report.status);
                return std::move(selection.executor);
            }};
}

Result<Backends> backends_for(const SessionOptions& options) {
    const Result<ProbeOptions> probe = resolve_probe_options(options);
    KEEL_TRY(probe);
    return installed_backends(*probe);
}

}  // namespace

namespace detail {

SessionState::SessionState(std::unique_ptr<Executor> executor, graph::FallbackPolicy fallback,
                           Report report, std::unique_ptr<Observer> observer)
    : Engine(std::move(executor), std::move(fallback)),
      report_(std::move(report)),
      observer_(std::move(observer)) {
    if (observer_) this->executor().add_observer(*observer_);
    for (const Candidate& candidate : report_.devices) {
        if (candidate.state == DeviceState::Selected && candidate.info) device_ = *candidate.info;
    }
}

Result<Session> create_session(const SessionOptions& options, const Backends& backends,
                               const Share& share) {
    const Result<Settings> settings = resolve_settings(options, share);
    KEEL_TRY(settings);
    SelectedDevice selection = select_device(*settings, backends);
    KEEL_TRY(selection.report.status);
    Result<std::unique_ptr<Observer>> observer =
        profile::observe_whole_run(selection.report.selected);
    KEEL_TRY(observer);
    write_log(LogLevel::Info, "opened a session on {}", selection.report.selected);
    return SessionAccess::session(std::make_shared<SessionState>(
        std::move(selection.executor), fallback_policy(*settings, backends),
        std::move(selection.report), *std::move(observer)));
}

}  // namespace detail

Session::Session() : Session(SessionOptions()) {}

Session::Session(const SessionOptions& options) : Session(*create(options)) {}

Result<Session> Session::create(const SessionOptions& options) {
    return catching([&]() -> Result<Session> {
        const Result<Backends> backends = backends_for(options);
        KEEL_TRY(backends);
        return detail::create_session(options, *backends, detail::process_share());
    });
}

Session Session::current() {
    if (innermost_scope != nullptr) return innermost_scope->session_;
    // Never destroyed, so that arrays can be made and used while the process exits.
    static const auto* const fallback = new Session;
    return *fallback;
}

const DeviceInfo& Session::device() const noexcept {
    return state_->device();
}

const Report& Session::report() const noexcept {
    return state_->report();
}

Stats Session::stats() const {
    const std::lock_guard lock(state_->mutex());
    return state_->launcher().stats();
}

void Session::synchronize() const {
    throw_if_failed(state_->executor().synchronize());
}

void Session::release_cached_memory() const {
    state_->executor().allocator().release_cached();
}

void Session::reset_peak_bytes() const {
    state_->executor().allocator().reset_peak();
}

Session::Scope::Scope(const Session& session) noexcept
    : session_(session), outer_(std::exchange(innermost_scope, this)) {}

Session::Scope::~Scope() {
    // Scopes held in optionals or on the heap need not end innermost first.
    Scope** link = &innermost_scope;
    while (*link != nullptr && *link != this) link = &(*link)->outer_;
    if (*link == this) *link = outer_;
}

Report list_devices(const SessionOptions& options) {
    const Result<Backends> backends = backends_for(options);
    if (!backends) return {.status = backends.status()};
    const Result<Settings> settings = resolve_settings(options, detail::process_share());
    if (settings) return survey_devices(*settings, *backends);

    Report report = survey_devices({.executor = {.threads = host::available_threads()}}, *backends);
    report.status = settings.status();
    return report;
}

}  // namespace keel
