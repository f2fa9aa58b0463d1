#include "conformance/programs/random_program.hpp"
#include "stress/job.hpp"
#include "support/catch.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>

#include <array>
#include <atomic>
#include <barrier>
#include <exception>
#include <mutex>
#include <thread>

namespace keel::testing {
namespace {

constexpr int thread_count = 8;

void just_run(const std::function<void()>& statement) {
    statement();
}

/// No thread may return a complaint, or throw. Catch2's assertions are not for threads.
void check_threads(const std::function<std::string(int thread)>& work) {
    std::array<std::string, thread_count> problems;
    {
        std::vector<std::jthread> threads;
        threads.reserve(thread_count);
        for (int thread = 0; thread < thread_count; ++thread) {
            threads.emplace_back([&, thread] {
                try {
                    problems.at(thread) = work(thread);
                } catch (const std::exception& error) {
                    problems.at(thread) = error.what();
                }
            });
        }
    }
    for (const std::string& problem : problems) CHECK(problem == "");
}

/// Large enough for the session's own threads.
bool sums_right(const Session& session, int offset) {
    constexpr std::int64_t n = 300'000;
    return sum(eval(arange(n, int64, session)) + offset).item<std::int64_t>() ==
           (n * (n - 1) / 2) + (n * offset);
}

TEST_CASE("eight threads run random programs in two sessions") {
    const std::array sessions{Session(), Session()};
    check_threads([&](int thread) {
        const Session::Scope scope(sessions.at(thread % 2));
        std::string problems;
        for (int i = 0; i < 25; ++i) {
            using enum reference::ProgramKind;
            problems += run_random_program(i % 8 == 0 ? Tiled : Tiny, 600'000 + (100 * thread) + i);
        }
        return problems;
    });
}

TEST_CASE("eight threads read, write to and drop their handles to one pending graph") {
    constexpr std::int64_t side = 96;
    const std::array sessions{Session(), Session()};
    std::array<std::array<Array, 3>, thread_count> handles;
    int round = 0;
    // The threads get the only handles, so the last to let go may have its buffers reused.
    std::barrier deal(thread_count, [&]() noexcept {
        const Array base = eval(full({side, side}, ++round, int64, sessions[0]));
        Array written = base * 2;
        written.at(asarray({1, 1}, sessions[0])).add(1);
        handles.fill({written, written(1), cumulative_sum(base + 1, 0)});
    });
    check_threads([&](int thread) {
        std::string problems;
        for (std::int64_t k = 1; k <= 150; ++k) {
            deal.arrive_and_wait();
            auto [written, row, sums] = std::move(handles.at(thread));
            const std::int64_t turn = (k + thread) % 4;
            if (turn == 0) sums = sums.to(sessions[1]);
            if (turn == 1) eval(written, sums);
            if (turn == 2) row = {};
            if (turn == 3) explain(written + sums);
            written.at(1) += thread;
            sums -= written;
            const std::int64_t total =
                (side * (side + 1) / 2 * (k + 1)) - (2 * k * side) - 2 - thread;
            if (sum(sums).item<std::int64_t>() != total * side) problems += "sums ";
            if (row.valid() && row(5).item<std::int64_t>() != (2 * k) + 2) problems += "row ";
        }
        return problems;
    });
}

TEST_CASE("eight threads open and close sessions, whose arrays die in other threads") {
    std::mutex mutex;
    Array left_behind;
    check_threads([&](int thread) {
        std::string problems;
        for (int round = 0; round < 20; ++round) {
            const Session session;
            if (!sums_right(session, thread)) problems += "sum ";
            if (const char* wrong = run_small_job(session, just_run)) problems += wrong;
            Array mine = ones(3, int32, session) + 1;
            {
                const std::lock_guard lock(mutex);
                std::swap(mine, left_behind);
            }
            if (mine.valid() && sum(mine).item<int>() != 6) problems += "left behind ";
        }
        return problems;
    });
}

TEST_CASE("one thread profiles, counts and empties the cache while others compute") {
    const Session session;
    check_threads([&](int thread) {
        std::string problems;
        for (int round = 0; round < 30; ++round) {
            if (thread == 0) {
                const Profiler profiler(session);
                session.release_cached_memory();
                session.reset_peak_bytes();
                session.synchronize();
                if (session.stats().bytes_in_use < 0) problems += "bytes ";
            } else if (const char* wrong = run_small_job(session, just_run)) {
                problems += wrong;
            }
        }
        return problems;
    });
}

// ThreadSanitizer cannot follow the system's oneTBB.
TEST_CASE("a session works inside the application's own nested oneTBB tasks", "[tbb]") {
    const std::size_t limit = GENERATE(1, 2, 8);
    const tbb::global_control control(tbb::global_control::max_allowed_parallelism, limit);
    const Session shared;
    std::atomic<int> right{0};
    tbb::parallel_for(0, 8, [&](int outer) {
        const Session own;
        tbb::parallel_for(0, 6, [&](int inner) {
            right += sums_right(inner % 2 == 0 ? shared : own, outer) ? 1 : 0;
        });
    });
    CHECK(right == 48);
}

}  // namespace
}  // namespace keel::testing
