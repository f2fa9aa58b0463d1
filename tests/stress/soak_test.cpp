#include "stress/job.hpp"
#include "stress/process.hpp"
#include "support/catch.hpp"

#include <malloc.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <latch>
#include <ostream>

// After a warm-up, the rest of a long run may not raise what the process holds.

namespace keel::testing {
namespace {

std::int64_t trimmed_heap_bytes() {
    malloc_trim(0);
    return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd);
}

struct Holdings {
    std::int64_t heap = trimmed_heap_bytes();
    std::int64_t resident = status_bytes("VmRSS:");
    std::int64_t mapped = status_bytes("VmSize:");
    std::int64_t descriptors = open_descriptors();
    std::int64_t threads = running_threads();
};

std::ostream& operator<<(std::ostream& out, const Holdings& held) {
    return out << "heap " << held.heap << ", resident " << held.resident << ", mapped "
               << held.mapped << ", " << held.descriptors << " descriptors, " << held.threads
               << " threads";
}

void check_flat(const Holdings& before, const Holdings& after, std::int64_t heap_slack) {
    WARN("from " << before << "\nto " << after);
    CHECK(after.heap - before.heap < heap_slack);
    CHECK(after.resident - before.resident < 8 << 20);
    // The CUDA test driver never gives an address back, so that it can catch a stale one.
    if (Session().device().id.starts_with("cpu")) {
        // The C library may give a thread a heap of its own, for which it reserves 64 MiB.
        CHECK(after.mapped - before.mapped < 80 << 20);
    }
    CHECK(after.descriptors == before.descriptors);
    CHECK(after.threads <= before.threads);
}

/// Shapes change with every step, and so does the structure, among more kernels than are cached.
void soak_step(Array& total, std::int64_t step) {
    const std::int64_t rows = 1 + (step % 37);
    const std::int64_t columns = step % 5000 == 0 ? 9000 : 1 + (step * 7 % 101);
    Array x = eval(full({rows, columns}, step % 5, int32));
    x.at(slice(rows / 2)) += 1;
    if (step % 16 == 0) {
        for (std::int64_t bits = step / 16 % 4096, i = 0; i < 12; ++i, bits /= 2) {
            x = bits % 2 == 0 ? x | 1 : x ^ 2;
        }
    }
    if (step % 7 == 0) x = sort(cumulative_sum(x, 1), 0);
    if (step % 11 == 0) x = matmul(x, matrix_transpose(x(slice(1))));
    if (step % 13 == 0) x = astype(real(fft::rfft(x)), int32);
    if (step % 17 == 0) x = x(asarray({0, -1}));
    if (step % 256 == 0) {
        // A length that has not occurred before, so that a cache of shapes or plans keeps growing.
        const std::int64_t length = 200 + (step / 256 * 1009 % 4327);
        x = x + astype(real(fft::rfft(ones(length))), int32)(0);
    }
    total += sum(x - 1 != x) / x.size();
}

void soak_steps(std::int64_t warm_up, std::int64_t steps) {
    const Session session;
    const Session::Scope scope(session);
    Array total = zeros({});
    std::int64_t step = 0;
    const auto run_to = [&](std::int64_t end) {
        for (; step < end; ++step) soak_step(total, step);
        CHECK(total.item<std::int64_t>() == end);
        CHECK(session.stats().bytes_cached <= 64 << 20);
        session.release_cached_memory();
        return session.stats();
    };
    const Stats early = run_to(warm_up);
    const Holdings before;
    const Stats late = run_to(steps);
    check_flat(before, Holdings(), 4 << 20);
    WARN(early << '\n' << late);
    CHECK(late.bytes_in_use == early.bytes_in_use);
}

void soak_sessions(int sessions) {
    const auto open_and_close = [](int count) {
        int wrong = 0;
        for (int i = 0; i < count; ++i) {
            const Session session;
            if (!small_job_is_right(session)) ++wrong;
            if (sum(eval(ones(1 << 18, int32, session))).item<int>() != 1 << 18) ++wrong;
        }
        CHECK(wrong == 0);
    };
    open_and_close(50);
    const Holdings before;
    open_and_close(sessions);
    check_flat(before, Holdings(), 32 << 10);
}

TEST_CASE("steps with changing shapes run in flat memory", "[soak]") {
    soak_steps(70'000, 140'000);
}

TEST_CASE("sessions leave nothing behind", "[soak]") {
    soak_sessions(500);
}

TEST_CASE("nor do they while the application keeps oneTBB's threads from their helpers", "[soak]") {
    const tbb::global_control two(tbb::global_control::max_allowed_parallelism, 2);
    tbb::task_arena arena(2);
    tbb::task_group group;
    std::latch taken(1);
    std::latch done(1);
    arena.enqueue(group.defer([&] {
        taken.count_down();
        done.wait();
    }));
    taken.wait();
    soak_sessions(500);
    done.count_down();
    arena.execute([&] { group.wait(); });
}

TEST_CASE("a million steps with changing shapes run in flat memory", "[soak][.full]") {
    soak_steps(100'000, 1'100'000);
}

TEST_CASE("10,000 sessions leave nothing behind", "[soak][.full]") {
    soak_sessions(10'000);
}

}  // namespace
}  // namespace keel::testing
