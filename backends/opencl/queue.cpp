#include "backends/opencl/queue.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace keel::opencl {
namespace {

// These bound the host memory of a loop that never reads a result.
constexpr std::size_t max_commands = 4096;
constexpr std::size_t max_staged_bytes = std::size_t{16} << 20;
// Above this, the extra copy costs more than the wait that it saves.
constexpr std::size_t max_staged_write = std::size_t{1} << 20;

}  // namespace

Queue::Queue(const Context& context, Owned<cl_command_queue> queue)
    : context_(context), queue_(std::move(queue)) {}

// Writes may still be reading what is staged.
Queue::~Queue() {
    Api(get())->clFinish(get());
}

Status Queue::submit(cl_event event, std::size_t bytes, std::vector<std::byte> staged) {
    Command command{Owned<cl_event>(event), bytes, std::move(staged)};
    const std::lock_guard lock(mutex_);
    const Status status = catching([&] {
        staged_bytes_ += commands_.emplace_back(std::move(command)).staged.size();
        // The host may now turn to other work, and a driver need not start before it is told to.
        return context_.check("clFlush", Api(get())->clFlush(get()));
    });
    if (!status.ok()) {
        // The command may still run, so it can be neither repeated nor forgotten.
        Api(get())->clFinish(get());
        note_failure(status, bytes);
        return failure_;
    }
    if (commands_.size() > max_commands) {
        cl_event halfway = commands_[max_commands / 2].event.get();
        Api(get())->clWaitForEvents(1, &halfway);  // retire() finds what went wrong.
    }
    retire(1);
    return failure_;
}

Status Queue::write(DeviceSpan destination, const void* source) {
    if (destination.size == 0) return {};
    const bool has_room = [&] {
        const std::lock_guard lock(mutex_);
        return destination.size <= max_staged_write &&
               staged_bytes_ + destination.size <= max_staged_bytes;
    }();
    std::vector<std::byte> staged;
    if (has_room) {
        const auto* first = static_cast<const std::byte*>(source);
        staged.assign(first, first + destination.size);
    }
    cl_event event = nullptr;
    const cl_int code = Api(get())->clEnqueueWriteBuffer(
        get(), buffer_of(destination.memory), has_room ? CL_FALSE : CL_TRUE, destination.offset,
        destination.size, has_room ? staged.data() : source, 0, nullptr, &event);
    KEEL_TRY(context_.with_sizes(context_.check("clEnqueueWriteBuffer", code), destination.size));
    return submit(event, destination.size, std::move(staged));
}

Status Queue::read(void* destination, DeviceSpan source) {
    if (source.size == 0) return {};
    cl_event event = nullptr;
    const cl_int code =
        Api(get())->clEnqueueReadBuffer(get(), buffer_of(source.memory), CL_TRUE, source.offset,
                                        source.size, destination, 0, nullptr, &event);
    KEEL_TRY(context_.with_sizes(context_.check("clEnqueueReadBuffer", code), source.size));
    return submit(event, source.size);
}

Status Queue::zero(DeviceSpan destination) {
    if (destination.size == 0) return {};
    if (!context_.properties().has_opencl_1_2) {
        const std::vector<std::byte> zeros(std::min(destination.size, max_staged_write));
        for (std::size_t done = 0; done < destination.size; done += zeros.size()) {
            const std::size_t size = std::min(zeros.size(), destination.size - done);
            KEEL_TRY(write({destination.memory, destination.offset + done, size}, zeros.data()));
        }
        return {};
    }
    // The pattern's size must be a power of two that divides the offset and the size.
    static constexpr std::array<std::byte, 16> pattern{};
    const int shift = std::countr_zero(destination.offset | destination.size | pattern.size());
    cl_event event = nullptr;
    const cl_int code = Api(get())->clEnqueueFillBuffer(
        get(), buffer_of(destination.memory), pattern.data(), std::size_t{1} << shift,
        destination.offset, destination.size, 0, nullptr, &event);
    KEEL_TRY(context_.with_sizes(context_.check("clEnqueueFillBuffer", code), destination.size));
    return submit(event, destination.size);
}

// Later drivers need not have the older calls: PoCL aborts in clEnqueueWaitForEvents.
Status Queue::wait(cl_event event) {
    if (!context_.properties().has_opencl_1_2) {
        KEEL_TRY(context_.check("clEnqueueWaitForEvents",
                                Api(get())->clEnqueueWaitForEvents(get(), 1, &event)));
        return mark();
    }
    cl_event passed = nullptr;
    KEEL_TRY(context_.check("clEnqueueBarrierWithWaitList",
                            Api(get())->clEnqueueBarrierWithWaitList(get(), 1, &event, &passed)));
    return submit(passed, 0);
}

Status Queue::mark() {
    cl_event passed = nullptr;
    if (context_.properties().has_opencl_1_2) {
        KEEL_TRY(
            context_.check("clEnqueueBarrierWithWaitList",
                           Api(get())->clEnqueueBarrierWithWaitList(get(), 0, nullptr, &passed)));
    } else {
        KEEL_TRY(context_.check("clEnqueueMarker", Api(get())->clEnqueueMarker(get(), &passed)));
    }
    return submit(passed, 0);
}

Result<Owned<cl_event>> Queue::last_event() {
    const std::lock_guard lock(mutex_);
    KEEL_TRY(failure_);
    if (commands_.empty()) return Owned<cl_event>();
    cl_event event = commands_.back().event.get();
    KEEL_TRY(context_.check("clRetainEvent", Api(event)->clRetainEvent(event)));
    return Owned<cl_event>(event);
}

Status Queue::poll() {
    const std::lock_guard lock(mutex_);
    retire(1);
    if (!commands_.empty()) has_ended(commands_.front());
    return failure_;
}

Status Queue::finish() {
    const cl_int code = Api(get())->clFinish(get());
    const std::lock_guard lock(mutex_);
    retire(0);
    KEEL_TRY(failure_);
    return context_.check("clFinish", code);
}

bool Queue::has_ended(const Command& command) {
    const cl_int state = state_of(command.event.get());
    if (state < CL_COMPLETE) note_failure(context_.check("a queued command", state), command.bytes);
    return state <= CL_COMPLETE;
}

void Queue::note_failure(const Status& status, std::size_t bytes) {
    if (!failure_.ok()) return;
    const Status cause = context_.with_sizes(status, bytes);
    failure_ = {StatusCode::DeviceLost, cause.message(),
                "This session's arrays are lost. Open a new session."};
}

// Asking an event for its state is no synchronisation point, so the last one is kept for other
// queues to wait on until finish() has made one.
void Queue::retire(std::size_t keep) {
    while (commands_.size() > keep && has_ended(commands_.front())) {
        staged_bytes_ -= commands_.front().staged.size();
        commands_.pop_front();
    }
}

}  // namespace keel::opencl
