#include "stress/process.hpp"

#include "stress/job.hpp"
#include "support/catch.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

/// The wait status of a child that exits with 0 if `work` gives true. One that hangs is killed.
int status_of_child(const std::function<bool()>& work) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        try {
            std::exit(work() ? 0 : 1);
        } catch (const std::exception& error) {
            std::cerr << error.what() << '\n';
            std::_Exit(2);
        }
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

Array large_pending_sum(const Session& session) {
    return sum(eval(ones(1 << 20, float32, session)) * 2);
}

TEST_CASE("a child reads what was pending at the fork, while another session was busy", "[fork]") {
    const Session session({.device = "cpu"});
    const Session busy({.device = "cpu"});
    REQUIRE(small_job_is_right(busy));
    const std::jthread other([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) eval(large_pending_sum(busy));
    });
    for (int round = 0; round < 20; ++round) {
        const Array pending = large_pending_sum(session);
        const int status = status_of_child([&] {
            return pending.item<int>() == 2 << 20 && small_job_is_right(session) &&
                   small_job_is_right(Session({.device = "cpu"}));
        });
        CHECK(status == 0);
        CHECK(pending.item<int>() == 2 << 20);
    }
}

TEST_CASE("a child exits with work pending, and with a thread still computing", "[fork]") {
    for (int round = 0; round < 20; ++round) {
        const int status = status_of_child([] {
            static const Session session({.device = "cpu"});
            static const Array pending = large_pending_sum(session);
            static std::atomic<int> jobs{0};
            std::thread([own = session] {
                while (small_job_is_right(own)) ++jobs;
                std::_Exit(3);
            }).detach();
            while (jobs == 0) std::this_thread::yield();
            return true;
        });
        CHECK(status == 0);
    }
}

TEST_CASE("a request for a terabyte is an out-of-memory error with the figures") {
    const Session session;
    const Array kept = eval(arange(4, int32, session) + 1);
    if (session.device().memory_bytes >= std::uint64_t{1} << 40) KEEL_SKIP("it would fit");
    try {
        eval(ones(std::int64_t{1} << 40, int8, session));
        FAIL("it was allocated");
    } catch (const Error& error) {
        CHECK(error.code() == StatusCode::OutOfMemory);
        CHECK_THAT(error.what(), ContainsSubstring("cannot allocate 1.0 TiB with "));
    }
    CHECK(kept.to_vector<int>() == std::vector{1, 2, 3, 4});
    CHECK(small_job_is_right(session));
}

}  // namespace
}  // namespace keel::testing
