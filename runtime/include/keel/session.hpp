#pragma once

#include <keel/device_info.hpp>
#include <keel/export.hpp>
#include <keel/report.hpp>
#include <keel/stats.hpp>
#include <keel/status.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace keel {

namespace detail {
class SessionState;
struct SessionAccess;
}  // namespace detail

struct SessionOptions {
    /// "auto", or a comma list in order of preference, of "cuda", "cuda:N", "opencl", "opencl:N",
    /// "gpu", "cpu" or another backend's name. KEEL_DEVICE, when set, says what "auto" means.
    std::string device = "auto";
    /// The most CPU threads to use. By default KEEL_THREADS, else all that the process may use.
    std::optional<int> threads{};
    /// The most device memory to hold, in bytes, cached buffers and scratch included.
    std::optional<std::uint64_t> memory_limit{};
    /// Passes over devices that have no float64.
    bool require_float64 = false;
    /// Makes it an error when the device leaves a kernel to the CPU.
    bool strict = false;
    /// Lets float32 matmul round its operands to 10 bits of fraction, which is much faster on
    /// NVIDIA's tensor cores. Other devices ignore it.
    bool allow_tf32 = false;
    /// The seconds that a driver gets to answer a probe. By default KEEL_PROBE_TIMEOUT, else 30.
    std::optional<double> probe_timeout{};
    /// Tries drivers in this process, for hosts that may not spawn one. A driver that crashes or
    /// hangs then takes the application with it.
    bool probe_in_process = false;
};

/// A device that works, with the memory, threads and kernels that arrays on it use.
///
/// Copies are handles to the same session, which lives as long as any handle or array does.
/// Thread-safe: threads that share a session take turns, and separate sessions run side by side.
class KEEL_API Session {
public:
    class Scope;

    /// Opens the best device that works, or the CPU. Throws Error only when the environment asks
    /// for something that it cannot have.
    Session();
    /// As create(), but throws Error.
    explicit Session(const SessionOptions& options);

    // No moves, so that a handle is never empty.
    Session(const Session&) noexcept = default;
    Session& operator=(const Session&) noexcept = default;
    ~Session() = default;

    /// Opens the first device that `options` allow and that works. When there is none, the status
    /// holds every candidate's reason.
    static Result<Session> create(const SessionOptions& options = {});

    /// The session of this thread's innermost Scope, else a default one opened on first use.
    static Session current();

    const DeviceInfo& device() const noexcept;
    const Report& report() const noexcept;
    Stats stats() const;

    /// Waits for the kernels that have been launched. Reading an array does this itself.
    void synchronize() const;
    /// Gives the cached buffers back to the device.
    void release_cached_memory() const;
    /// Starts Stats::peak_bytes again from what is in use now.
    void reset_peak_bytes() const;

    friend bool operator==(const Session& a, const Session& b) noexcept = default;

private:
    friend struct detail::SessionAccess;
    explicit Session(std::shared_ptr<detail::SessionState> state) noexcept
        : state_(std::move(state)) {}

    std::shared_ptr<detail::SessionState> state_;
};

/// Makes a session the current one of this thread, until the scope ends.
class KEEL_API Session::Scope {
public:
    [[nodiscard]] explicit Scope(const Session& session) noexcept;
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

private:
    friend class Session;

    Session session_;
    Scope* outer_;
};

/// The session argument of a creation function: a Session, or `{}` for Session::current().
/// It refers to the session, so use it only as a parameter.
class OptionalSession {
public:
    OptionalSession() noexcept = default;
    OptionalSession(const Session& session) noexcept : session_(&session) {}

    bool has_value() const noexcept { return session_ != nullptr; }
    Session get() const { return session_ != nullptr ? *session_ : Session::current(); }

private:
    const Session* session_ = nullptr;
};

/// Tries every device, and reports which one a session with these options would choose.
KEEL_API Report list_devices(const SessionOptions& options = {});

}  // namespace keel
