#include "device/simulated_gpu.hpp"
#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <array>
#include <cstdint>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// Long loops that never call eval. Their integers wrap, so plain loops give the same bits.

namespace keel::testing {
namespace {

using Words = std::vector<std::uint32_t>;

Words counting(std::int64_t size, std::uint32_t first = 0) {
    Words words(static_cast<std::size_t>(size));
    std::iota(words.begin(), words.end(), first);
    return words;
}

Session either_device() {
    return GENERATE(false, true) ? session_on(SimulatedGpu::make()) : Session({.device = "cpu"});
}

TEST_CASE("a stencil takes one pass for each step, between two buffers") {
    const Meter meter(either_device());
    constexpr int side = 32;
    constexpr int steps = 200;
    Words expected = counting(side * side);
    Array u = asarray(expected, {side, side});
    const Slice inner = slice(1, -1);
    const Stats work = meter([&] {
        for (int step = 0; step < steps; ++step) {
            const Array sides = u(slice(-2), inner) + u(inner, slice(2, {}));
            u.at(inner, inner) += 3 * sides;
        }
        eval(u);
    });
    for (int step = 0; step < steps; ++step) {
        const Words old = expected;
        for (int i = side; i < side * (side - 1); ++i) {
            if (i % side > 0 && i % side < side - 1)
                expected[i] += 3 * (old[i - side] + old[i + 1]);
        }
    }
    CHECK(u.to_vector<std::uint32_t>() == expected);
    CHECK(work.launches < steps * 5 / 4);
    CHECK(work.peak_bytes == side * side * 4);
}

TEST_CASE("writes of any box keep all that lies around it, in the array and in its old values") {
    const Meter meter(either_device());
    constexpr std::array<std::int64_t, 3> sizes{9, 8, 11};
    Words expected = counting(sizes[0] * sizes[1] * sizes[2]);
    Array a = asarray(expected, sizes);
    std::vector<std::pair<Array, Words>> kept;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same on every run.
    const auto below = [&](std::int64_t end) { return static_cast<std::int64_t>(random() % end); };

    std::array<std::int64_t, 3> to{};
    std::array<std::int64_t, 3> from{};
    std::array<std::int64_t, 3> length = sizes;
    const auto part = [&](const auto& corner) {
        std::vector<Index> subscript;
        for (const int k : {0, 1, 2})
            subscript.emplace_back(slice(corner[k], corner[k] + length[k]));
        return subscript;
    };
    for (std::uint32_t step = 0; step < 600; ++step) {
        // The box often stays, as in a stencil, and is sometimes small or the source itself.
        const std::int64_t kind = below(12);
        for (const int k : {0, 1, 2}) {
            if (kind < 4) length[k] = kind == 0 ? 1 + below(3) : sizes[k] - below(3);
            if (kind < 5) to[k] = below(sizes[k] - length[k] + 1);
            from[k] = kind == 5 ? to[k] : below(sizes[k] - length[k] + 1);
        }
        if (below(100) == 0) kept.emplace_back(a, expected);
        a.at(part(to)) = a(part(from)) * 3 + step;

        const Words old = expected;
        for (std::int64_t n = 0; n < length[0] * length[1] * length[2]; ++n) {
            const auto place = [&](const auto& corner) {
                return (((corner[0] + n / length[2] / length[1]) * sizes[1] + corner[1] +
                         n / length[2] % length[1]) *
                        sizes[2]) +
                       corner[2] + (n % length[2]);
            };
            expected[place(to)] = old[place(from)] * 3 + step;
        }
        if (below(40) == 0) REQUIRE(a.to_vector<std::uint32_t>() == expected);
    }
    kept.emplace_back(a, expected);
    for (const auto& [array, words] : kept) CHECK(array.to_vector<std::uint32_t>() == words);
}

TEST_CASE("padding fills only the margins") {
    const Meter meter;
    const Array padded = pad(ramp({20, 30}), 1, {.constant_values = 7});
    const Profiler profiler;
    eval(padded);
    std::int64_t written = 0;
    for (const ProfileEvent& event : profiler.profile().events) written += event.bytes_written;
    CHECK(written == 22 * 32 * 4);
    CHECK(sum(padded).item<float>() == (599 * 300) + (7 * 104));
}

TEST_CASE("a long chain of in-place operators stays in its buffer") {
    const Meter meter;
    Array x = ramp({1000});
    const Stats work = meter([&] {
        for (int i = 0; i < 3000; ++i) x += 1;
        eval(x);
    });
    CHECK(work.allocations == 0);
    CHECK(x(5).item<float>() == 3005);
}

TEST_CASE("arrays that depend on each other advance many steps in each kernel") {
    const Meter meter(either_device());
    constexpr int steps = 500;
    std::array expected{counting(5), counting(5, 7), counting(5, 40)};
    Array x = asarray(expected[0]);
    Array y = asarray(expected[1]);
    Array z = asarray(expected[2]);
    Array halfway;
    const Stats work = meter([&] {
        for (int step = 0; step < steps; ++step) {
            const Array product = x * y;
            x += 3 * (y - x);
            y += x * z;
            z -= product + 1;
            if (step == steps / 2) halfway = product;
        }
        eval(x, y, z);
    });
    auto& [xs, ys, zs] = expected;
    Words products(5);
    for (int step = 0; step < steps; ++step) {
        for (std::size_t i = 0; i < 5; ++i) {
            const std::uint32_t product = xs[i] * ys[i];
            xs[i] += 3 * (ys[i] - xs[i]);
            ys[i] += xs[i] * zs[i];
            zs[i] -= product + 1;
            if (step == steps / 2) products[i] = product;
        }
    }
    CHECK(x.to_vector<std::uint32_t>() == xs);
    CHECK(y.to_vector<std::uint32_t>() == ys);
    CHECK(z.to_vector<std::uint32_t>() == zs);
    CHECK(halfway.to_vector<std::uint32_t>() == products);
    CHECK(work.launches < steps);
}

TEST_CASE("after any one call fails in a run of writes, each is still applied exactly once") {
    int failures = 0;
    for (bool failed = true; failed; ++failures) {
        const auto gpu = SimulatedGpu::make();
        Array a = asarray({1, 2, 3, 4, 5}, session_on(gpu));
        for (int i = 0; i < 3; ++i) a.at(slice(1, {})) += a(slice(-1));
        a.at(0) += 10;
        int calls = 0;
        gpu->on_call = [&](const std::string&) {
            return calls++ == failures ? Status(StatusCode::DeviceError, "planted") : Status();
        };
        try {
            eval(a);
            failed = false;
        } catch (const Error& error) {
            CHECK(error.code() == StatusCode::DeviceError);
        }
        gpu->on_call = [](const std::string&) { return Status(); };
        CHECK(a.to_vector<int>() == std::vector{11, 5, 12, 20, 28});
    }
    CHECK(failures > 5);
}

TEST_CASE("threads build, evaluate and drop graphs on shared arrays") {
    const Meter meter;
    const Array shared = ramp({8}) + 1;
    const Session session = Session::current();
    const std::int64_t before = session.stats().bytes_in_use;
    std::array<float, 4> results{};
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (float& result : results) {
        threads.emplace_back([&] {
            Array total = shared;
            for (int i = 0; i < 3000; ++i) {
                const Array dropped = exp(total(slice(2, {})));
                total += shared;
                if (i % 500 > 400) total.at(0) += 1;
            }
            result = total(0).item<float>();
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (const float result : results) CHECK(result == 3001 + (6 * 99));
    CHECK(session.stats().bytes_in_use <= before);
}

}  // namespace
}  // namespace keel::testing
