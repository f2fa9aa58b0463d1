#include "device/probe/supervisor.hpp"

#include "base/environment.hpp"
#include "base/folder.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <system_error>
#include <vector>

namespace keel::probe {
namespace {

sigset_t signal_set(std::initializer_list<int> signals) noexcept {
    sigset_t set;
    sigemptyset(&set);
    for (const int signal : signals) sigaddset(&set, signal);
    return set;
}

void write_all(int descriptor, std::string_view bytes) noexcept {
    while (!bytes.empty()) {
        const ssize_t size = write(descriptor, bytes.data(), bytes.size());
        if (size < 0 && errno != EINTR) return;
        if (size > 0) bytes.remove_prefix(static_cast<std::size_t>(size));
    }
}

void close_inherited_descriptors() {
    for (const std::string& name : names_in_folder("/proc/self/fd")) {
        const int descriptor = parse_count(name).value_or(0);
        if (descriptor > last_helper_descriptor) close(descriptor);
    }
}

// Linux ignores a limit of 0 when cores are piped to a program, but not a limit of 1.
void forbid_core_dumps() noexcept {
    for (const rlim_t bytes : {1, 0}) {
        const rlimit limit{bytes, bytes};
        if (setrlimit(RLIMIT_CORE, &limit) == 0) return;
    }
}

void end_with_parent(pid_t parent, int signal) noexcept {
    prctl(PR_SET_PDEATHSIG, signal);
    if (getppid() != parent) _exit(EXIT_FAILURE);
}

[[noreturn]] void run_worker(pid_t supervisor, FunctionRef<void()> work) {
    end_with_parent(supervisor, SIGKILL);
    setpgid(0, 0);
    close(verdict_descriptor);
    fcntl(reply_descriptor, F_SETFD, FD_CLOEXEC);
    const sigset_t none = signal_set({});
    sigprocmask(SIG_SETMASK, &none, nullptr);
    // A sanitizer or a preloaded library would turn a crash into an exit status.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) std::signal(fault, SIG_DFL);
    // A driver's last words would otherwise die in the buffer.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    work();
    _exit(EXIT_SUCCESS);
}

// Leaves the worker unreaped, so that its process group cannot be someone else's yet.
void wait_for_end_or_sigterm(pid_t worker) noexcept {
    const sigset_t awaited = signal_set({SIGCHLD, SIGTERM});
    siginfo_t ended{};
    while (ended.si_pid != worker && sigwaitinfo(&awaited, nullptr) != SIGTERM) {
        waitid(P_PID, static_cast<id_t>(worker), &ended, WEXITED | WNOHANG | WNOWAIT);
    }
}

std::optional<int> reap_group(pid_t worker) noexcept {
    const sigset_t awaited = signal_set({SIGCHLD});
    const timespec patience{.tv_sec = reaping_time.count(), .tv_nsec = 0};
    std::optional<int> worker_status;
    while (true) {
        int status = 0;
        const pid_t reaped = waitpid(-worker, &status, WNOHANG);
        if (reaped == worker) worker_status = status;
        if (reaped < 0 || (reaped == 0 && sigtimedwait(&awaited, nullptr, &patience) < 0)) {
            return worker_status;
        }
    }
}

}  // namespace

void supervise(int application, FunctionRef<void()> work) {
    const sigset_t awaited = signal_set({SIGCHLD, SIGTERM});
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    end_with_parent(application, SIGTERM);
    // What the driver forks must not end up as a zombie of an application that is process 1.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    close_inherited_descriptors();
    forbid_core_dumps();

    const pid_t supervisor = getpid();
    const pid_t worker = fork();
    if (worker == 0) run_worker(supervisor, work);
    if (worker < 0) {
        std::perror("fork");
        _exit(EXIT_FAILURE);
    }
    setpgid(worker, worker);
    wait_for_end_or_sigterm(worker);
    kill(-worker, SIGKILL);
    if (const std::optional<int> status = reap_group(worker)) {
        write_all(verdict_descriptor, {reinterpret_cast<const char*>(&*status), sizeof(int)});
    }
    _exit(EXIT_SUCCESS);
}

void send_reply(std::string_view text) noexcept {
    write_all(reply_descriptor, text);
}

}  // namespace keel::probe
