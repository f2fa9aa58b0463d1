#include "device/plugin/driver_gate.hpp"

#include "base/try.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <set>
#include <thread>
#include <tuple>

namespace keel::gate {
namespace {

using Clock = std::chrono::steady_clock;

// exit() may have been called by the very thread that the work is waiting for.
constexpr std::chrono::seconds drain_time{30};
// Not for ever, since a destructor may be waiting to join the thread that is held.
constexpr std::chrono::seconds holding_time{5};
// By then a driver's compiler has met most of its own code, and made the static objects in it.
constexpr std::uint64_t early_compilations = 512;

enum class Phase : std::uint8_t { Open, Draining, Exiting, Forked };

// None of these has a destructor.
std::atomic<Phase> phase{Phase::Open};
std::atomic<bool> armed{false};
std::atomic<bool> drained{false};
std::atomic<int> threads_inside{0};
std::atomic<std::uint64_t> compilations{0};
std::atomic<std::uint64_t> steps_since_compilation{0};
// By their hashes, so a new kernel may pass for an old one.
std::array<std::atomic<bool>, 65'521> kernels_seen{};
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the compiler initialises it.
constinit std::atomic<Clock::time_point> held_until{};
// Held across fork(). A child forked during atexit() would find the C library's own lock taken.
std::mutex renewal;
thread_local int passes_held = 0;
thread_local bool is_exiting = false;

struct Streams {
    std::mutex mutex;
    std::set<Stream*> all;
};

Streams& streams() {
    static auto* const instance = new Streams;
    return *instance;
}

// Polls, because a condition variable would make every Pass dearer.
template <typename Condition>
void wait_until(Clock::time_point deadline, const Condition& is_met) {
    while (!is_met() && Clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
}

void wait_out_draining() {
    if (!is_exiting) wait_until(Clock::time_point::max(), [] { return phase != Phase::Draining; });
}

void drain_everything() {
    wait_until(Clock::time_point::max(), [] { return threads_inside == 0; });
    bool all_finished = true;
    for (Stream* stream : streams().all) {
        if (!catching([&] { return stream->synchronize(); }).ok()) all_finished = false;
    }
    drained = all_finished;
}

// On another thread, so that this one can give up.
Status drain_within_time() {
    static std::atomic<bool> done{false};
    std::thread drainer([] {
        drain_everything();
        done = true;
    });
    wait_until(Clock::now() + drain_time, [] { return done.load(); });
    done ? drainer.join() : drainer.detach();
    return {};
}

void shut_for_exit() {
    Phase expected = Phase::Open;
    if (!phase.compare_exchange_strong(expected, Phase::Draining)) return;
    is_exiting = true;
    // A driver that called exit() itself, or that a signal interrupted, cannot be entered again.
    if (armed && passes_held == 0 && !catching(drain_within_time).ok()) drain_everything();
    held_until = Clock::now() + holding_time;
    phase = Phase::Exiting;
}

// Exit handlers run newest first, so this puts ours ahead of all that a driver has registered.
void renew_exit_handler() noexcept {
    const std::lock_guard lock(renewal);
    std::ignore = std::atexit(shut_for_exit);
}

/// exit() destroys its thread's thread-local objects before anything else. That is the only moment
/// sure to precede a driver's static destructors, which it may register at any time, even while its
/// own threads compile our last kernel.
class ThreadEnd {
public:
    static void watch() noexcept { [[maybe_unused]] thread_local const ThreadEnd instance; }

    ThreadEnd(const ThreadEnd&) = delete;
    ThreadEnd& operator=(const ThreadEnd&) = delete;
    ~ThreadEnd() {
        // Only the main thread is known to be in exit(); any other may just be returning.
        if (syscall(SYS_gettid) == getpid()) {
            shut_for_exit();
        } else if (armed && phase == Phase::Open) {
            renew_exit_handler();
        }
    }

private:
    ThreadEnd() = default;
};

// The main thread may leave all use of Keel to others, so this is the one chance to watch it.
[[gnu::constructor]] void watch_loading_thread() {
    ThreadEnd::watch();
}

}  // namespace

void arm() {
    static std::once_flag once;
    std::call_once(once, [] {
        const auto in_child = [] {
            phase = Phase::Forked;
            renewal.unlock();
        };
        pthread_atfork([] { renewal.lock(); }, [] { renewal.unlock(); }, in_child);
        renew_exit_handler();
        armed = true;
    });
}

bool forked() noexcept {
    return phase.load(std::memory_order_relaxed) == Phase::Forked;
}

// The count goes up before the phase is read, so exit() sees this thread or this thread sees it.
Pass::Pass() noexcept : granted_(passes_held > 0) {
    if (!granted_ && phase == Phase::Open) {
        ThreadEnd::watch();
        ++threads_inside;
        granted_ = phase == Phase::Open;
        if (!granted_) --threads_inside;
    }
    if (granted_) ++passes_held;
}

Pass::~Pass() {
    if (granted_ && --passes_held == 0) --threads_inside;
}

Status refusal() {
    if (forked()) {
        return {StatusCode::DeviceError,
                "this process was forked after a device driver was loaded, and no driver survives "
                "that",
                "Use the CPU here, fork before the first session, or start a new program."};
    }
    wait_out_draining();
    if (!is_exiting) std::this_thread::sleep_until(held_until.load());
    return {StatusCode::Unavailable, "the process is exiting, so no driver is called any more",
            "Read results before main() returns."};
}

void abandon(const void* object) noexcept {
    struct Link {
        const void* object;
        const Link* next;
    };
    static std::atomic<const Link*> first{nullptr};
    if (auto* const link = new (std::nothrow) Link{object, nullptr}) {
        link->next = first.exchange(link);
    }
}

void enrol(Stream& stream) {
    const std::lock_guard lock(streams().mutex);
    streams().all.insert(&stream);
}

void dismiss(Stream& stream) noexcept {
    const std::lock_guard lock(streams().mutex);
    streams().all.erase(&stream);
}

// Every session compiles its kernels anew, so to heed them all would take memory without end.
void note_compilation(std::size_t hash) noexcept {
    const bool is_new = !kernels_seen[hash % kernels_seen.size()].exchange(true);
    if (++compilations <= early_compilations || is_new) steps_since_compilation = 0;
}

// For exit() on a thread that has never called a driver. Ever more seldom, since each takes memory.
void note_progress() noexcept {
    if (std::has_single_bit(++steps_since_compilation)) renew_exit_handler();
}

bool all_work_finished() noexcept {
    if (forked()) return false;
    wait_out_draining();
    return drained;
}

}  // namespace keel::gate
