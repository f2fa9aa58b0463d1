#pragma once

#include <keel/backend.hpp>
#include <keel/status.hpp>

#include <cstddef>

// Every call from this process into a driver passes one gate. The gate shuts for good in a forked
// child, where the driver has lost its threads, and when the process begins to exit, since the
// driver's destructors may then run at any time. Queued work is finished first in the second case.

namespace keel::gate {

/// Watches for fork() and exit() from now on. Call it before a driver is first loaded.
void arm();

/// Whether this is a child of a process that had called arm().
bool forked() noexcept;

/// The right to call a driver, for as long as it lives. A thread that has one gets any further one.
class Pass {
public:
    Pass() noexcept;
    Pass(const Pass&) = delete;
    Pass& operator=(const Pass&) = delete;
    ~Pass();

    explicit operator bool() const noexcept { return granted_; }

private:
    bool granted_;
};

/// Why a Pass was refused. During exit(), other threads are held here for a few seconds, so that
/// the process ends before an error that they do not expect can abort it.
Status refusal();

/// Keeps what can no longer be released within reach, so that leak checkers stay quiet.
void abandon(const void* object) noexcept;

/// From enrol() to dismiss(), exit() waits for a driver's stream. Both need a Pass.
void enrol(Stream& stream);
void dismiss(Stream& stream) noexcept;

/// A driver may register exit handlers whenever it builds or first runs a kernel. Call the first
/// before compiling, with a hash of the kernel and its device, and the second after a launch or a
/// wait.
void note_compilation(std::size_t hash) noexcept;
void note_progress() noexcept;

/// For a thread that was refused: waits for exit() to finish the work, and says whether it did.
bool all_work_finished() noexcept;

}  // namespace keel::gate
