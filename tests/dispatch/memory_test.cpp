#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <pthread.h>

#include <functional>
#include <vector>

namespace keel::testing {
namespace {

constexpr std::int64_t side = 512;
constexpr std::int64_t row_bytes = side * 4;
constexpr std::int64_t matrix_bytes = side * row_bytes;

// A walk that recursed once for each node would overflow this stack within a few thousand.
void on_small_stack(std::function<void()> work) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{256} << 10);
    pthread_t thread{};
    const auto run = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    REQUIRE(pthread_create(&thread, &attributes, run, &work) == 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
}

TEST_CASE("an in-place operator reuses the buffer, unless something else can see it") {
    const Meter meter;
    Array a = ramp({side, side});
    CHECK(meter([&] { eval(a += 1); }).allocations == 0);
    const Array copy = a;
    CHECK(meter([&] { eval(a += 1); }).allocations == 1);
    CHECK(copy(0, 0).item<float>() == 1);
    CHECK(meter([&] { eval(a += transpose(a)); }).allocations == 1);
}

TEST_CASE("a slice write is one kernel into the array's own buffer") {
    const Meter meter;
    Array a = ramp({side, side});
    const auto cost = [&](const auto& write) {
        const Stats work = meter([&] {
            write();
            eval(a);
        });
        return std::pair(work.launches, work.allocations);
    };
    const std::pair<std::int64_t, std::int64_t> one_kernel{1, 0};
    CHECK(cost([&] { a.at(3) = 7; }) == one_kernel);
    CHECK(cost([&] { a.at(4) = exp(-a(5)) + a(4); }) == one_kernel);
    CHECK(cost([&] { a.at(slice(), 0) *= a(slice(), 1); }) == one_kernel);
}

TEST_CASE("a slice write costs the slice while rows and elements of the array are held") {
    const Meter meter;
    Array a = ramp({side, side});
    const Array overwritten = a(1);
    const Array untouched = a(2);
    const Array pending = a(1, 5) * 2;
    const Stats work = meter([&] {
        a.at(1) = flip(a(1));
        a.at(2) = 0;
        eval(a);
    });
    CHECK(work.bytes_allocated <= 4 * row_bytes);
    CHECK(overwritten(0).item<float>() == side);
    CHECK(untouched(0).item<float>() == 2 * side);
    CHECK(pending.item<float>() == 2 * (side + 5));
    CHECK(a(1, 0).item<float>() == 2 * side - 1);
}

TEST_CASE("a long loop of small slice writes never copies the array") {
    const Meter meter;
    Array a = ramp({side, side});
    const Stats work = meter([&] {
        for (std::int64_t i = 0; i < 5000; ++i) {
            const Array pivot = a(i % side, 0);
            a.at((i + 1) % side, slice(0, 4)) = pivot + 1;
        }
        CHECK(a(5000 % side, 3).item<float>() == 5000);
    });
    CHECK(work.peak_bytes < matrix_bytes / 8);
}

TEST_CASE("a sum of fresh arrays that is never evaluated by hand stays in bounded memory") {
    const Meter meter;
    const std::vector<float> values(side * side, 0.5F);
    Array total = zeros({side, side}, float32);
    const Stats work = meter([&] {
        for (int round = 0; round < 1000; ++round) total += asarray(values, {side, side});
        CHECK(min(total).item<float>() == 500);
    });
    CHECK(work.peak_bytes < 10 * matrix_bytes);
}

TEST_CASE("pending results that pin large arrays between them stay in bounded memory") {
    const Meter meter;
    const std::vector<float> ones(side * side, 1);
    const auto fresh = [&] { return asarray(ones, {side, side}); };
    std::vector<Array> history;
    Array state = fresh();
    Array other = fresh();
    const auto check = [&](float last, const auto& step) {
        const Stats work = meter([&] {
            for (int round = 0; round < 300; ++round) step();
            CHECK(stack(history)(-1).item<float>() == last);
        });
        CHECK(work.peak_bytes < 48 * matrix_bytes);
    };
    SECTION("a history of means") {
        check(1, [&] { history.push_back(mean(fresh())); });
    }
    SECTION("a history of elements") {
        check(301, [&] { history.push_back(eval(state += 1)(0, 0)); });
    }
    SECTION("two accumulators of one input") {
        check(602, [&] {
            const Array x = fresh();
            state += x;
            other += x * x;
            history = {mean(state + other)};
        });
    }
    SECTION("the losses of a training loop") {
        check(1, [&] {
            const Array residual = concat({state(slice(0, 1)), state(slice(1, {}))}) - other;
            history.push_back(mean(residual * residual) + 1);
            state -= residual;
        });
    }
    SECTION("reductions of a costly recurrence") {
        check(1, [&] { history.push_back(max(state = sqrt(state))); });
    }
}

TEST_CASE("a pending result that cannot be computed fails its own read, and no other call") {
    const Meter meter(Session({.device = "cpu", .threads = 1, .memory_limit = 16 * matrix_bytes}));
    const auto fresh = [] { return eval(ones({side, side}, float32)); };
    const Array too_large = sum(concat(
        {broadcast_to(fresh() + fresh() + fresh(), {32, side, side}), ones({1, side, side})}));
    std::vector<Array> held;
    held.reserve(4);
    for (int i = 0; i < 4; ++i) held.push_back(eval(fresh() * 2));
    CHECK(max(held.back()).item<float>() == 2);
    CHECK_THROWS_WITH(too_large.item<float>(), Catch::Matchers::ContainsSubstring("out of memory"));
}

TEST_CASE("a huge broadcast is not stored to free its smaller inputs") {
    const Meter meter(Session({.device = "cpu", .threads = 1, .memory_limit = 16 * matrix_bytes}));
    const Array weights = ones({64, 1, 1}, float32);
    Array total = zeros({64, side, side}, float32);
    for (int i = 0; i < 6; ++i) total += eval(ones({side, side}, float32)) * weights;
    CHECK(max(total).item<float>() == 6);
}

TEST_CASE("rows that are held through many writes get buffers of their own, once") {
    const Meter meter;
    Array a = ramp({side, side});
    std::vector<Array> rows;
    const Stats work = meter([&] {
        for (std::int64_t i = 0; i < side; ++i) {
            a.at(i) = i;
            rows.push_back(a(i));
        }
        eval(a);
    });
    CHECK(work.allocations > side / 2);
    CHECK(work.bytes_allocated <= matrix_bytes);
    CHECK(all(stack(rows) == a).item<bool>());
}

TEST_CASE("lending an element to another session does not make writes copy the array") {
    const Meter meter;
    Array a = ramp({side, side});
    Array total = zeros({}, float32, Session({.device = "cpu"}));
    const Stats work = meter([&] {
        for (int i = 0; i < 20; ++i) {
            a.at(i, 0) = 1;
            total += a(i, 0);
        }
    });
    CHECK(work.bytes_allocated < matrix_bytes);
    CHECK(total.item<float>() == 20);
}

TEST_CASE("pending work makes do with a tight memory limit") {
    const Meter meter(Session({.device = "cpu", .threads = 1, .memory_limit = 8 * matrix_bytes}));
    const std::vector<float> values(side * side, 1);
    Array total = zeros({}, float32);
    for (int round = 0; round < 50; ++round)
        total += mean(asarray(values, {side, side})(slice(1, {})));
    CHECK(total.item<float>() == 50);
}

TEST_CASE("arrays that the caller holds do not count against the budget") {
    const Meter meter;
    std::vector<Array> held;
    held.reserve(6);
    for (int i = 0; i < 6; ++i)
        held.push_back(reshape(eval(ones({4'000'000}, float32)), {2000, 2000}));
    const Stats work = meter([&] {
        Array total = held[0];
        for (const Array& term : held) total += term;
        CHECK(max(total).item<float>() == 7);
    });
    CHECK(work.launches == 1);
}

TEST_CASE("a stencil loop runs one step at a time, in flat memory") {
    const Meter meter;
    Array u = ramp({side * side});
    const Stats work = meter([&] {
        for (int step = 0; step < 300; ++step) {
            u.at(slice(1, -1)) = 0.5 * (u(slice(2, {})) + u(slice({}, -2)));
        }
        CHECK(u(1000).item<float>() == 1000);
    });
    CHECK(work.launches <= 2 * 300);
    CHECK(work.peak_bytes <= 2 * matrix_bytes);
}

TEST_CASE("long chains are read and dropped without deep recursion") {
    float read = 0;
    on_small_stack([&] {
        Array chain = zeros({2}, float32);
        Array dropped = chain;
        for (int i = 0; i < 300'000; ++i) {
            chain = chain + 1;
            dropped = flip(1 - dropped);
        }
        read = chain(1).item<float>();
    });
    CHECK(read == 300'000);
}

}  // namespace
}  // namespace keel::testing
