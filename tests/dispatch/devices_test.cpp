#include "device/simulated_gpu.hpp"
#include "dispatch/meter.hpp"
#include "session/surroundings.hpp"
#include "support/catch.hpp"

#include <thread>
#include <vector>

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

// Has every kind of kernel, recycles buffers between uploads, and needs more than 16 arguments.
Array job(const Session& session) {
    const Session::Scope scope(session);
    Array a = reshape(arange(35, float32), {5, 7});
    for (int i = 0; i < 20; ++i) a = a + asarray(std::vector<float>(7, static_cast<float>(i)));
    const Array row = a(1);
    a.at(slice(1, 4), slice({}, {}, 2)) = flip(a(slice(0, 3), slice(0, 4))) - 100;
    return concat({mean(matmul(a, transpose(a)), 0), row, astype(argmax(a, 1), float32)});
}

std::vector<float> expected() {
    return job(Session({.device = "cpu"})).to_vector<float>();
}

bool is_map(const kernels::Kernel& kernel) {
    return kernel.kind == kernels::KernelKind::Map;
}

TEST_CASE("an asynchronous device with opaque memory gives the CPU's values") {
    const auto gpu = SimulatedGpu::make();
    CHECK(job(session_on(gpu, {.strict = true})).to_vector<float>() == expected());
    CHECK(gpu->live_objects == 0);
    CHECK(gpu->violations == 0);
}

TEST_CASE("the host waits for the device only to read") {
    const auto gpu = SimulatedGpu::make();
    int waits = 0;
    const Session session = session_on(gpu);
    gpu->on_call = [&](const std::string& call) {
        waits += call == "synchronize" ? 1 : 0;
        return Status();
    };
    const Array result = eval(job(session));
    CHECK(waits == 0);
    result.to_vector<float>();
    CHECK(waits == 1);
}

TEST_CASE("an upload into a recycled buffer waits for the kernel that still reads it") {
    const auto gpu = SimulatedGpu::make();
    const Session session = session_on(gpu);
    const Array total = eval(sum(asarray({1, 2, 3}, session)));
    const Array next = asarray({10, 20, 30}, session);
    CHECK(next(0).item<int>() == 10);
    CHECK(total.item<int>() == 6);
}

TEST_CASE("after any one call fails, the same arrays can be read again") {
    const std::vector<float> right = expected();
    int failures = 0;
    for (bool failed = true; failed; ++failures) {
        const auto gpu = SimulatedGpu::make();
        {
            const Array result = job(session_on(gpu));
            int calls = 0;
            gpu->on_call = [&](const std::string&) {
                return calls++ == failures ? Status(StatusCode::DeviceError, "glitch") : Status();
            };
            try {
                result.to_vector<float>();
                failed = false;
            } catch (const Error& error) {
                CHECK_THAT(error.what(), ContainsSubstring("glitch"));
            }
            gpu->on_call = [](const std::string&) { return Status(); };
            CHECK(result.to_vector<float>() == right);
        }
        CHECK(gpu->live_objects + gpu->violations == 0);
    }
    CHECK(failures > 20);
}

TEST_CASE("kernels that a device declines run on the CPU, counted and logged") {
    const std::vector<float> right = expected();
    const ScopedVariable level("KEEL_LOG", "info");
    CapturedLog log;
    const auto gpu = SimulatedGpu::make({.supports = is_map});
    const Session session = session_on(gpu);
    log.lines.clear();
    CHECK(job(session).to_vector<float>() == right);
    CHECK(session.stats().fallbacks == 3);
    REQUIRE(log.lines.size() == 3);
    CHECK(log.lines[0] == "sim:0 left a gemm over (5, 5, 7) to cpu:0");
}

TEST_CASE("float64 on a device without it runs on the CPU, slice writes included") {
    const auto gpu = SimulatedGpu::make({.has_float64 = false});
    const Session session = session_on(gpu);
    Array a = asarray({1.0, 2.0, 3.0, 4.0}, session);
    a.at(slice({}, {}, -2)) += 1e-12;
    CHECK(a.to_vector<double>() == std::vector{1.0, 2.0 + 1e-12, 3.0, 4.0 + 1e-12});
    CHECK(sum(ones({3}, float32, session)).item<float>() == 3);
    CHECK(session.stats().fallbacks == 1);
}

TEST_CASE("a strict session refuses to fall back") {
    const auto gpu = SimulatedGpu::make({.supports = is_map});
    CHECK_THROWS_WITH(
        sum(arange(5, int32, session_on(gpu, {.strict = true}))).item<int>(),
        ContainsSubstring("sim:0 cannot run this reduce (sum), and the session is strict"));
}

TEST_CASE("arrays on two devices do not mix, and to() copies between them") {
    const auto gpu = SimulatedGpu::make();
    const Session far = session_on(gpu);
    const Session near({.device = "cpu"});
    const Array here = transpose(asarray({{1, 2}, {3, 4}}, near));
    const Array there = here.to(far);
    CHECK(far.stats().bytes_transferred == 16);
    CHECK_THROWS_WITH(here + there,
                      "add: the operands are on two devices, cpu:0 and sim:0. Move one with to(), "
                      "or in Python to_device()");
    CHECK((here + (there * 10).to(near)).to_vector<int>() == std::vector{11, 33, 22, 44});
}

TEST_CASE("sessions on one device share memory, and keep their streams in order") {
    const auto gpu = SimulatedGpu::make();
    const Session first = session_on(gpu);
    const Session second = session_on(gpu);
    Array lent = asarray({1, 2, 3}, second) * 2;
    const Array mixed = eval(ones({3}, int32, first) + lent);
    CHECK(mixed.session() == first);
    CHECK(first.stats().transfers == 0);

    // Its owner overwrites the memory while the other session's kernel is still queued.
    lent += 100;
    CHECK(lent.to_vector<int>() == std::vector{102, 104, 106});
    CHECK(mixed.to_vector<int>() == std::vector{3, 5, 7});
}

TEST_CASE("threads share sessions, pending arrays and views") {
    const std::vector<Session> sessions{Session({.device = "cpu"}), Session({.device = "cpu"})};
    const Array shared = reshape(arange(40'000, float64, sessions[0]) * 2 + 1, {200, 200});
    std::vector<int> wrong(8);
    {
        std::vector<std::jthread> threads;
        threads.reserve(wrong.size());
        for (std::size_t id = 0; id < wrong.size(); ++id) {
            threads.emplace_back([&, id] {
                for (int round = 0; round < 100; ++round) {
                    Array mine = shared.to(sessions[id % 2]) - shared(round);
                    const Array row = mine(round);
                    mine.at(round) += 1;
                    const bool right = sum(mine(round) - row).item<double>() == 200 &&
                                       mine(0, 5).item<double>() == (round == 0 ? 1 : -400 * round);
                    wrong[id] += right ? 0 : 1;
                }
            });
        }
    }
    CHECK(wrong == std::vector<int>(8));
}

}  // namespace
}  // namespace keel::testing
