#pragma once

#include "base/function_ref.hpp"
#include "device/allocator.hpp"
#include "device/observer.hpp"

#include <keel/backend.hpp>
#include <keel/stats.hpp>
#include <keel/status.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace keel {

struct ExecutorOptions {
    int threads = 1;
    std::optional<std::uint64_t> memory_limit{};
    bool allow_tf32 = false;
};

/// One session's share of a device: its streams, allocator and scratch. It keeps the three streams
/// in order, so that callers see a single queue, and lets no exception out of a backend.
/// One thread at a time, except where stated.
class Executor {
public:
    /// Sets up and tests the device. A failure at any step releases what came before.
    static Result<std::unique_ptr<Executor>> create(std::shared_ptr<Device> device,
                                                    const ExecutorOptions& options);
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    ~Executor();

    Device& device() const noexcept { return *device_; }
    /// Thread-safe.
    Allocator& allocator() noexcept { return allocator_; }
    Stats stats() const;
    /// These three are thread-safe.
    NativeStream native_stream() const noexcept { return compute_->native(); }
    bool uses_host_memory() const noexcept { return native_stream().api == NativeApi::Host; }
    Status adopt_native_work();

    Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel);
    Status launch(const Executable& executable, const kernels::Arguments& arguments);
    Status upload(DeviceSpan destination, const void* source);
    /// Returns when `destination` is filled.
    Status download(void* destination, DeviceSpan source);

    /// Holds later work back until what `other`, on the same device, has queued. Thread-safe.
    Status wait_for(Executor& other);
    /// Thread-safe.
    Status synchronize();

    /// The observer is told of each copy, and of what report() is given, until it is removed.
    void add_observer(Observer& observer) { observers_.push_back(&observer); }
    void remove_observer(Observer& observer) noexcept { std::erase(observers_, &observer); }
    bool is_observed() const noexcept { return !observers_.empty(); }
    void report(const Activity& activity) noexcept;
    /// Waits before and after `work`, which queues something here, and notes where and when it ran.
    Status measure(Activity& activity, FunctionRef<Status()> work);

private:
    Executor(std::shared_ptr<Device> device, const ExecutorOptions& options);

    Status initialize(const ExecutorOptions& options);
    Status create_streams(const ExecutorOptions& options);
    Status allocate_scratch(const ExecutorOptions& options);
    Status copy(std::size_t bytes, bool is_upload, FunctionRef<Status()> work);

    std::shared_ptr<Device> device_;
    std::unique_ptr<Stream> compute_;
    std::unique_ptr<Stream> upload_;
    std::unique_ptr<Stream> download_;
    Allocator allocator_;
    Buffer scratch_;
    std::vector<Observer*> observers_;
    std::int64_t builds_before_;
    std::int64_t transfers_ = 0;
    std::int64_t bytes_transferred_ = 0;
};

/// Copies between spans of one size on two devices, through the host, a piece at a time.
Status copy_between(Executor& from, DeviceSpan source, Executor& to, DeviceSpan destination);

}  // namespace keel
