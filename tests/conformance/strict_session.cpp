#include "conformance/strict_session.hpp"

#if KEEL_CATCH_VERSION >= 3
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
using Listener = Catch::EventListenerBase;
#else
#define CATCH_CONFIG_EXTERNAL_INTERFACES
#include <catch2/catch.hpp>
using Listener = Catch::TestEventListenerBase;
#endif

namespace keel::reference {

Session strict_session(std::optional<int> threads) {
    return Session({.threads = threads, .strict = true});
}

namespace {

class StrictScope final : public Listener {
public:
    using Listener::Listener;

    void testRunStarting(const Catch::TestRunInfo& run) override {
        Listener::testRunStarting(run);
        scope_.emplace(strict_session());
    }

private:
    std::optional<Session::Scope> scope_;
};

}  // namespace

CATCH_REGISTER_LISTENER(StrictScope)

}  // namespace keel::reference
