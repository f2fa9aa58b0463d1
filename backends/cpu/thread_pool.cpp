#include "backends/cpu/thread_pool.hpp"

#include "backends/cpu/helper_threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <mutex>
#include <thread>
#include <tuple>
#include <vector>

namespace keel::cpu {
namespace {

// A forked child has oneTBB's state but none of its threads, so it must keep away from both.
std::atomic<bool> forked_after_use{false};

// Teams whose pool has gone, and whose helpers oneTBB has yet to run. It keeps an arena for each.
std::atomic<int> stranded_teams{0};
constexpr int most_stranded_teams = 16;

void watch_for_fork() {
    static std::once_flag once;
    std::call_once(once, [] { pthread_atfork(nullptr, nullptr, [] { forked_after_use = true; }); });
}

void relax() noexcept {
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

/// Whether `is_over` became true within a short time of asking it again and again.
template <typename Condition>
bool spin_until(const Condition& is_over) {
    // Longer than a program takes from one kernel to the next, and than waking a thread does.
    constexpr std::chrono::microseconds patience(200);
    if (is_over()) return true;
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (std::chrono::steady_clock::now() < deadline) {
        for (int i = 0; i < 64; ++i) {
            if (is_over()) return true;
            relax();
        }
        std::this_thread::yield();
    }
    return false;
}

/// What a caller shares with its helpers. A helper is a task of oneTBB that stays for a moment
/// after each job, because handing it the next one costs a tenth of what starting a task does.
class Team {
public:
    explicit Team(int threads) : shares_(static_cast<std::size_t>(threads)) {}
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team() {
        if (is_stranded_) --stranded_teams;
    }

    /// No more jobs will come.
    void strand() noexcept {
        ++stranded_teams;
        is_stranded_ = true;
    }

    void post(std::int64_t count, const ThreadPool::Body& body) noexcept {
        body_ = &body;
        share_count_ = std::min(count, std::ssize(shares_));
        for (std::int64_t i = 0; i < share_count_; ++i) {
            shares_[i].next.store(count * i / share_count_, std::memory_order_relaxed);
            shares_[i].end = count * (i + 1) / share_count_;
        }
        state_.fetch_add(next_job + is_open);
    }

    /// Counts one more helper, unless there are `wanted` already.
    bool enlist(std::int64_t wanted) noexcept {
        for (int present = helpers_.load(); present < wanted;) {
            if (helpers_.compare_exchange_weak(present, present + 1)) return true;
        }
        return false;
    }

    void discharge() noexcept { --helpers_; }

    void work(int worker) noexcept {
        for (std::int64_t i = 0; i < share_count_; ++i) {
            Share& share = shares_[(worker + i) % share_count_];
            for (auto task = share.take(); task < share.end; task = share.take()) {
                (*body_)(task, worker);
            }
        }
    }

    /// Lets no more helpers into the job, and waits for those that are in it.
    void close() noexcept {
        state_.fetch_sub(is_open);
        if (spin_until([&] { return (state_.load() & inside) == 0; })) return;
        for (auto state = state_.load(); (state & inside) != 0; state = state_.load()) {
            state_.wait(state);
        }
    }

    void help(int worker) noexcept {
        std::uint32_t done = 0;
        std::uint32_t state = 0;
        const auto has_news = [&] {
            state = state_.load();
            return (state & is_open) != 0 && (state & ~inside) != done;
        };
        while (true) {
            const bool has_woken = spin_until([&] { return is_stranded_ || has_news(); });
            if (is_stranded_) return;
            if (!has_woken) {
                // A job that was posted just now may have counted on this helper.
                discharge();
                if (!has_news() || !enlist(std::ssize(shares_) - 1)) return;
            }
            if (!state_.compare_exchange_strong(state, state + 1)) continue;
            done = state & ~inside;
            work(worker);
            state_.fetch_sub(1);
            state_.notify_one();
        }
    }

private:
    struct alignas(64) Share {
        std::atomic<std::int64_t> next{0};
        std::int64_t end = 0;

        std::int64_t take() noexcept { return next.fetch_add(1, std::memory_order_relaxed); }
    };

    // The fields of state_: how many helpers are in the job, whether more may enter, its number.
    static constexpr std::uint32_t inside = 0xFFFF;
    static constexpr std::uint32_t is_open = inside + 1;
    static constexpr std::uint32_t next_job = 2 * is_open;

    std::atomic<std::uint32_t> state_{0};
    std::atomic<int> helpers_{0};
    std::atomic<bool> is_stranded_{false};
    const ThreadPool::Body* body_ = nullptr;
    std::int64_t share_count_ = 0;
    std::vector<Share> shares_;
};

}  // namespace

class ThreadPool::Arena {
public:
    explicit Arena(int threads)
        : threads_(threads), helpers_(threads), team_(std::make_shared<Team>(threads)) {}
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;
    ~Arena() { team_->strand(); }

    void run(std::int64_t count, const Body& body) {
        team_->post(count, body);
        call_helpers(std::min<std::int64_t>(count, threads_) - 1);
        team_->work(0);
        team_->close();
    }

private:
    void call_helpers(std::int64_t wanted) noexcept {
        while (team_->enlist(wanted)) {
            try {
                helpers_.start([team = team_](int worker) { team->help(worker); });
            } catch (const std::exception&) {
                team_->discharge();
                return;  // There is no thread to be had now, so the caller does more of the work.
            }
        }
    }

    int threads_;
    HelperThreads helpers_;
    std::shared_ptr<Team> team_;  // A helper may outlive the pool.
};

ThreadPool::ThreadPool(int threads) : threads_(threads) {}

ThreadPool::~ThreadPool() {
    if (forked_after_use) std::ignore = arena_.release();
}

void ThreadPool::parallel_for(std::int64_t count, Body body) {
    if (count > 1 && threads_ > 1 && !forked_after_use && has_arena()) {
        arena_->run(count, body);
    } else {
        for (std::int64_t task = 0; task < count; ++task) body(task, 0);
    }
}

bool ThreadPool::has_arena() noexcept {
    if (arena_) return true;
    // oneTBB has no thread to spare, so another arena would only add to those that wait.
    if (stranded_teams >= most_stranded_teams) return false;
    try {
        watch_for_fork();
        arena_ = std::make_unique<Arena>(HelperThreads::permitted(threads_));
        return true;
    } catch (const std::exception&) {
        return false;  // oneTBB lacks memory, which it may have next time.
    }
}

}  // namespace keel::cpu
