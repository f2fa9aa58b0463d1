#include "conformance/reference/samples.hpp"
#include "stress/failing_heap.hpp"
#include "stress/job.hpp"
#include "stress/process.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

#include <chrono>
#include <new>
#include <optional>
#include <thread>

// Each allocation of a job fails in turn: once, and then also with all that follow it.

namespace keel::testing {
namespace {

using Job = std::function<const char*(const Session&, const Attempt&)>;

/// A helper thread lets go of its team a moment after the session has closed.
std::int64_t settled_allocations(std::int64_t expected) {
    for (int turn = 0; turn < 2000 && live_allocations() > expected; ++turn) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return live_allocations();
}

struct Outcome {
    const char* wrong = nullptr;
    StatusCode code = StatusCode::OutOfMemory;
    std::int64_t leaked = 0;
};

Outcome run_with_failure(const Job& job, int threads, std::int64_t place, bool goes_on) {
    Outcome outcome;
    const Attempt attempt = [&](const std::function<void()>& statement) {
        try {
            statement();
            return;
        } catch (const Error& error) {
            outcome.code = error.code();
        } catch (const std::bad_alloc&) {
            outcome.code = StatusCode::OutOfMemory;
        }
        stop_failing();
        statement();
    };
    const std::int64_t before = live_allocations();
    fail_allocation_after(place, goes_on);
    try {
        std::optional<Session> session;
        attempt([&] { session.emplace(SessionOptions{.device = "cpu", .threads = threads}); });
        outcome.wrong = job(*session, attempt);
    } catch (const std::bad_alloc&) {
        // The job's own, between its statements.
        outcome.wrong = nullptr;
    }
    stop_failing();
    outcome.leaked = settled_allocations(before) - before;
    return outcome;
}

void fail_each_allocation(const Job& job, int threads, std::int64_t least_count,
                          int sampling_step) {
    // What a process keeps for good is made here.
    REQUIRE(run_with_failure(job, threads, INT64_MAX, false).wrong == nullptr);
    const std::int64_t descriptors = open_descriptors();
    const int step = reference::is_sampling() ? sampling_step : 1;
    std::int64_t place = 0;
    for (bool has_failed = true; has_failed; place += step) {
        for (const bool goes_on : {false, true}) {
            const Outcome outcome = run_with_failure(job, threads, place, goes_on);
            has_failed = has_allocation_failed();
            CAPTURE(place, goes_on);
            REQUIRE(std::string(outcome.wrong != nullptr ? outcome.wrong : "") == "");
            REQUIRE(outcome.code == StatusCode::OutOfMemory);
            REQUIRE(outcome.leaked <= 0);
            REQUIRE(place < 100 * least_count);  // Or else the job grows with each failure.
        }
    }
    CHECK(open_descriptors() == descriptors);
    CHECK(place > least_count);
    WARN(place / step << " allocations were failed");
}

TEST_CASE("whichever allocation of a small job fails, the statement can be run again") {
    fail_each_allocation(run_small_job, 1, 500, 3);
}

TEST_CASE("so it can when the kernels are shared between threads") {
    const auto job = [](const Session& session, const Attempt& attempt) {
        constexpr double n = 1 << 17;
        const Session::Scope scope(session);
        Verdict verdict(attempt);
        Array x;
        attempt([&] { x = eval(arange(n, float64)); });
        attempt([&] { x.at(slice(1, {})) += 1; });
        verdict.expect("sum", [&] { return sum(x); }, {(n * (n + 1) / 2) - 1});
        verdict.expect("sort", [&] { return argsort(-x)(5); }, {n - 6});
        verdict.expect("scan", [&] { return cumulative_sum(x * 0 + 1)(-1); }, {n});
        verdict.expect("scatter", [&] { return bincount(astype(x, int32) % 2); },
                       {(n / 2) + 1, (n / 2) - 1});
        verdict.expect("transform", [&] { return round(real(fft::fft(x * 0 + 1))(0)); }, {n});
        verdict.expect("solve", [&] { return sum(linalg::solve(eye(130) * 2, ones({130, 130}))); },
                       {65 * 130});
        verdict.expect("product", [&] { return matmul(ones({200, 200}), ones({200, 200}))(7, 9); },
                       {200});
        return verdict.wrong();
    };
    fail_each_allocation(job, 2, 300, 17);
}

TEST_CASE("so it can in a gradient") {
    const auto job = [](const Session& session, const Attempt& attempt) {
        const auto loss = [](const Array& x) { return sum(matmul(x, x) * x(0)); };
        Verdict verdict(attempt);
        Array x;
        attempt([&] { x = asarray({1.0, 2.0}, session); });
        verdict.expect("gradient", [&] { return grad(loss)(x); }, {7, 4});
        return verdict.wrong();
    };
    fail_each_allocation(job, 1, 100, 2);
}

TEST_CASE("so it can with files, and a save that fails neither spoils a file nor leaves one") {
    const TemporaryFolder folder;
    const std::string name =
        GENERATE("a.npy", "a.npz", "a.safetensors", "a.safetensors.index.json", "a.csv");
    CAPTURE(name);
    const std::string path = folder.path() / name;
    save(path, ones({2, 2}));
    const auto job = [&](const Session& session, const Attempt& attempt) {
        Verdict verdict(attempt);
        attempt([&] {
            // In a second attempt, this reads what the failed save has left.
            load(path, session);
            save(path, asarray({{1.5, 2.0}, {-3.0, 4.0}}, session));
        });
        verdict.expect("loaded", [&] { return load(path, session); }, {1.5, 2, -3, 4});
        return verdict.wrong();
    };
    fail_each_allocation(job, 1, 100, 5);
    CHECK(entries_of(folder.path().c_str()) == (name.ends_with(".json") ? 2 : 1));
}

}  // namespace
}  // namespace keel::testing
