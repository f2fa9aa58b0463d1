#pragma once

#include "backends/opencl/api.hpp"
#include "backends/opencl/context.hpp"

#include <keel/backend.hpp>

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

namespace keel::opencl {

/// A command queue that follows each command to its end, because OpenCL reports a failure in a
/// command only through that command's event. After such a failure nothing that the queue computed
/// can be trusted, so every later call returns it. Thread-safe.
class Queue {
public:
    Queue(const Context& context, Owned<cl_command_queue> queue);
    Queue(const Queue&) = delete;
    Queue& operator=(const Queue&) = delete;
    ~Queue();

    cl_command_queue get() const noexcept { return queue_.get(); }
    const Context& context() const noexcept { return context_; }

    /// Takes over the event of a command that was just enqueued and that works on `bytes`, and
    /// sends the command to the device. Waits only if the host is far ahead.
    Status submit(cl_event event, std::size_t bytes, std::vector<std::byte> staged = {});

    /// `source` may be reused at once. Waits for the queue only if there is too much to stage.
    Status write(DeviceSpan destination, const void* source);
    /// Waits for the data.
    Status read(void* destination, DeviceSpan source);
    Status zero(DeviceSpan destination);
    /// Holds later commands back until an event of another queue.
    Status wait(cl_event event);
    /// Queues a command that does nothing, and so follows those that did not come through submit().
    Status mark();

    /// The event of the last command, or null if finish() has seen that end.
    Result<Owned<cl_event>> last_event();
    /// Reports a failure among the commands that have ended, without waiting for the others.
    Status poll();
    Status finish();

private:
    struct Command {
        Owned<cl_event> event;
        std::size_t bytes = 0;
        std::vector<std::byte> staged;  ///< What a write reads from.
    };

    // These need the lock.
    bool has_ended(const Command& command);
    void note_failure(const Status& status, std::size_t bytes);
    void retire(std::size_t keep);

    const Context& context_;
    Owned<cl_command_queue> queue_;
    std::mutex mutex_;
    std::deque<Command> commands_;
    std::size_t staged_bytes_ = 0;
    Status failure_;
};

}  // namespace keel::opencl
