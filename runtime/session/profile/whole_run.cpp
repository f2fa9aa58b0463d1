#include "session/profile/whole_run.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "base/try.hpp"
#include "session/profile/table.hpp"
#include "session/profile/trace_file.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace keel::profile {
namespace {

constexpr std::size_t most_table_rows = 1000;

class Watcher;

/// What the sessions of one process share. It is never destroyed, since a session may be a global.
struct Run {
    pid_t process = getpid();
    std::mutex mutex{};
    std::map<std::string, std::unique_ptr<TraceFile>> files{};
    std::vector<Watcher*> watchers{};
    const Run* parent = nullptr;  ///< That of the process from which this one was forked.
};

std::atomic<Run*> latest_run = nullptr;

class Watcher final : public Observer {
public:
    /// Needs the run's lock.
    Watcher(Run& run, TraceFile& file, std::string device)
        : run_(run), file_(file), device_(std::move(device)), track_(file.add_track(device_)) {
        run.watchers.push_back(this);
    }

    ~Watcher() override {
        if (is_inherited()) return;
        const std::lock_guard lock(run_.mutex);
        std::erase(run_.watchers, this);
        report();
    }

    void observe(const Activity& activity) override {
        if (is_inherited()) return;
        const ProfileEvent event = event_of(activity, file_.origin());
        const std::string listing = event.compile_seconds > 0 ? listing_of(activity) : "";
        const std::lock_guard lock(run_.mutex);
        table_.add(event);
        file_.add(track_, event, listing);
    }

    /// Of what has happened since the last report. Needs the run's lock.
    void report() noexcept {
        // If standard error fails, there is nowhere to say so.
        std::ignore = catching([&] {
            const Status traced = file_.flush();
            if (table_.empty()) return Status();
            const Clock::time_point now = Clock::now();
            fmt::print(stderr, "keel: profile of session {} on {}\n{}{}\n", track_, device_,
                       table_.text(in_seconds(now - std::exchange(since_, now))),
                       traced.ok() ? "the trace is in " + file_.path() : traced.message());
            table_.clear();
            return Status();
        });
    }

private:
    // A forked child must leave the parent's file alone, and the lock may be held for good.
    bool is_inherited() const noexcept { return run_.process != getpid(); }

    Run& run_;
    TraceFile& file_;
    std::string device_;
    std::int64_t track_;
    Clock::time_point since_ = Clock::now();
    Table table_{most_table_rows};
};

// The default session, for one, is never destroyed.
void report_at_exit() {
    Run& run = *latest_run;
    if (run.process != getpid()) return;
    const std::lock_guard lock(run.mutex);
    for (Watcher* watcher : run.watchers) watcher->report();
}

Run& this_run() {
    Run* run = latest_run;
    if (run != nullptr && run->process == getpid()) return *run;
    auto fresh = std::make_unique<Run>();
    fresh->parent = run;
    if (!latest_run.compare_exchange_strong(run, fresh.get())) return *run;
    if (run == nullptr) std::atexit(report_at_exit);
    return *fresh.release();
}

std::string with_process_id(std::string path) {
    for (auto at = path.find("%p"); at != std::string::npos; at = path.find("%p", at)) {
        path.replace(at, 2, std::to_string(getpid()));
    }
    return path;
}

}  // namespace

Result<std::unique_ptr<Observer>> observe_whole_run(const std::string& device) {
    const std::optional<std::string> name = read_variable("KEEL_PROFILE");
    if (!name) return nullptr;
    Run& run = this_run();
    const std::string path = with_process_id(*name);
    // Without a name of its own, a child would write over its parent's trace.
    if (run.parent != nullptr && path == *name) return nullptr;

    const std::lock_guard lock(run.mutex);
    std::unique_ptr<TraceFile>& file = run.files[path];
    if (!file) {
        Result<std::unique_ptr<TraceFile>> created = TraceFile::create(path);
        if (!created) {
            return Status(StatusCode::IoError, "KEEL_PROFILE: " + created.status().message(),
                          "Name a file in a folder that you can write to, or unset the variable.",
                          created.status().error_number());
        }
        file = *std::move(created);
    }
    return std::make_unique<Watcher>(run, *file, device);
}

}  // namespace keel::profile
