#pragma once

#include <keel/device_info.hpp>
#include <keel/export.hpp>
#include <keel/kernel.hpp>
#include <keel/native_stream.hpp>
#include <keel/status.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// All that a backend implements. Failures are returned, never thrown, and a step that fails keeps
// nothing that it acquired. The runtime destroys what a Device made before it destroys the Device.
//
// A plugin's source keeps compiling: whatever is added here later, be it a call, a kind of kernel,
// an opcode or a dtype, is offered only to a device that asks for it, as through kernel_level().

namespace keel {

using kernels::MemoryHandle;

/// A range of device memory, in bytes.
struct DeviceSpan {
    MemoryHandle memory{};
    std::size_t offset = 0;
    std::size_t size = 0;
};

/// The base of objects that are owned through a pointer, and neither copied nor moved.
class Interface {
public:
    Interface() = default;
    Interface(const Interface&) = delete;
    Interface& operator=(const Interface&) = delete;
    virtual ~Interface() = default;
};

/// A compiled kernel. It is destroyed only after its launches have finished.
class Executable : public Interface {};

/// A point in a stream's work. It may be destroyed while a stream still waits for it.
class Event : public Interface {};

/// Lends working memory to one launch, from the session's scratch or else from its allocator.
class Workspace : public Interface {
public:
    /// The memory is aligned to 256 bytes within its allocation, holds anything, and belongs to
    /// the launch until that has finished.
    virtual Result<DeviceSpan> acquire(std::size_t bytes) = 0;
    /// Gives the device back what the session keeps for reuse, for a library that allocates for
    /// itself and has found too little. It may wait for queued work.
    virtual void release_cached_memory() noexcept {}
};

/// A queue of work that runs in order, and may run after the call that queued it has returned.
/// Work is queued by one thread at a time; record(), wait() and synchronize() are thread-safe.
class Stream : public Interface {
public:
    /// `source` may be reused as soon as this returns.
    virtual Status upload(DeviceSpan destination, const void* source) = 0;
    /// `destination` is filled by the time that synchronize() returns.
    virtual Status download(void* destination, DeviceSpan source) = 0;
    virtual Status zero(DeviceSpan destination) = 0;
    /// `arguments` may be reused as soon as this returns. A Map or a Scatter that fails has written
    /// nothing.
    /// After OutOfMemory, the runtime may release its cache and try once more.
    virtual Status launch(const Executable& executable, const kernels::Arguments& arguments,
                          Workspace& workspace) = 0;

    /// An event that follows the work queued so far, or null if that work has finished. It must
    /// come to pass without further calls on this stream, so flush the queue if the driver needs
    /// that.
    virtual Result<std::unique_ptr<Event>> record() = 0;
    /// Holds later work back until `event`, from any stream of this device. The host does not wait.
    virtual Status wait(const Event& event) = 0;
    /// Waits for all queued work, and reports a failure in it.
    virtual Status synchronize() = 0;

    /// What the application queues its own kernels on.
    virtual NativeStream native() const noexcept { return {}; }
    /// Called after it may have done so, for record() to cover that work too. Thread-safe.
    virtual Status adopt_native_work() { return {}; }
};

enum class StreamRole : std::uint8_t { Compute, Upload, Download };

struct StreamOptions {
    StreamRole role = StreamRole::Compute;
    int threads = 1;          ///< The most host threads that the stream's work may use.
    bool allow_tf32 = false;  ///< As in SessionOptions.
};

/// An open device. A process has one for each physical device, shared by its sessions. Thread-safe.
class Device : public Interface {
public:
    virtual const DeviceInfo& info() const noexcept = 0;

    /// Raw memory, aligned for any vector access. Only the Allocator calls these two, and it frees
    /// only what no queued work uses.
    virtual Result<MemoryHandle> allocate(std::size_t bytes) = 0;
    virtual void free(MemoryHandle memory, std::size_t bytes) noexcept = 0;

    virtual Result<std::unique_ptr<Stream>> create_stream(const StreamOptions& options) = 0;
    /// The working memory that such a stream should always have at hand.
    virtual std::size_t scratch_bytes(const StreamOptions& options) const noexcept = 0;

    /// The level of <keel/kernel.hpp> that the device was written for. Kernels of a higher one are
    /// declined for it, so return a number that stays the same when Keel is upgraded.
    virtual int kernel_level() const noexcept { return 1; }
    /// What a device declines runs on the CPU. It must take a Map of int32 arithmetic.
    virtual bool supports(const kernels::Kernel& kernel) const noexcept = 0;
    virtual Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel) = 0;
    /// The most inputs, outputs and scalars, together, that a kernel should have. At least 16.
    virtual std::size_t max_arguments() const noexcept { return 32; }
    /// How many programs the driver has built from source since the device was opened.
    virtual std::int64_t source_builds() const noexcept { return 0; }
    /// Level 3: whether one Rows kernel over this many rows of this length is faster than a Reduce
    /// for each of its combinations and a Map. The device must support what it thus asks for.
    virtual bool prefers_rows(std::int64_t /*rows*/, std::int64_t /*length*/) const noexcept {
        return false;
    }
};

/// One family of devices. Thread-safe.
class Backend : public Interface {
public:
    /// In lower case, as users write it. A device's id is this name, a colon and a number.
    virtual std::string name() const = 0;
    /// The drivers that may have devices, in an order that is the same on every run. Each is tried
    /// in a process of its own, but this runs in the application's, so it must load none of them.
    ///
    /// Here and in enumerate(), StatusCode::Unavailable or an empty list means absent, and any
    /// other failure means broken.
    virtual Result<std::vector<std::string>> drivers() { return std::vector<std::string>{name()}; }
    /// Lists one driver's devices without opening any. The runtime fills in their `id`, `driver`
    /// and `ordinal`.
    virtual Result<std::vector<DeviceInfo>> enumerate(const std::string& driver) = 0;
    /// `info` may come from enumerate() in another process. Device::info() keeps its id.
    virtual Result<std::unique_ptr<Device>> open(const DeviceInfo& info) = 0;
};

/// Changes whenever a plugin must be compiled again.
inline constexpr std::uint32_t plugin_abi_version = 4;

/// What a plugin's entry point returns. The version stays the first member in every release.
struct PluginEntry {
    std::uint32_t abi_version;
    Backend* (*create)();  ///< Called once. The backend is never destroyed.
};

}  // namespace keel

/// Defines the entry point of the plugin keel-NAME.so. Use it once, outside any namespace.
#define KEEL_PLUGIN(BackendClass)                                                                 \
    extern "C" KEEL_API const ::keel::PluginEntry* keel_plugin() {                                \
        static constexpr ::keel::PluginEntry entry{                                               \
            ::keel::plugin_abi_version, []() -> ::keel::Backend* { return new (BackendClass); }}; \
        return &entry;                                                                            \
    }
