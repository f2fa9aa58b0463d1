#pragma once

#include "base/spin_lock.hpp"

#include <keel/backend.hpp>
#include <keel/stats.hpp>
#include <keel/status.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel {

class Allocator;

/// Owns a block of device memory, and gives it back to its allocator, which must outlive it.
class Buffer {
public:
    Buffer() noexcept = default;
    Buffer(Buffer&& other) noexcept
        : allocator_(std::exchange(other.allocator_, nullptr)),
          span_(std::exchange(other.span_, {})) {}
    Buffer& operator=(Buffer other) noexcept {
        std::swap(allocator_, other.allocator_);
        std::swap(span_, other.span_);
        return *this;
    }
    Buffer(const Buffer&) = delete;
    ~Buffer();

    /// Stands for memory that is someone else's, and gives nothing back.
    static Buffer unowned(DeviceSpan span) noexcept {
        Buffer buffer;
        buffer.span_ = span;
        return buffer;
    }

    /// Whether it owns a block.
    explicit operator bool() const noexcept { return allocator_ != nullptr; }
    MemoryHandle memory() const noexcept { return span_.memory; }
    /// The bytes that were asked for.
    DeviceSpan span() const noexcept { return span_; }

private:
    friend class Allocator;
    Buffer(Allocator& allocator, DeviceSpan span) noexcept : allocator_(&allocator), span_(span) {}

    Allocator* allocator_ = nullptr;
    DeviceSpan span_;
};

struct AllocatorOptions {
    /// The most to hold from the device at once, cached blocks included.
    std::optional<std::uint64_t> limit{};
    /// Waits for the queued work that may still use freed blocks. It must not throw.
    std::function<void()> drain = [] {};
};

/// Hands out device memory and keeps freed blocks for reuse.
///
/// A freed block is reused at once, even if queued work still reads it: that is safe because all
/// use of it is ordered on one compute stream. Thread-safe.
class Allocator {
public:
    Allocator(Device& device, AllocatorOptions options);
    Allocator(const Allocator&) = delete;
    Allocator& operator=(const Allocator&) = delete;
    ~Allocator();

    /// Releases the cached blocks and tries once more before it reports OutOfMemory.
    Result<Buffer> allocate(std::size_t bytes);

    /// Gives all cached blocks back to the device.
    void release_cached() noexcept;

    /// Says that handles are host addresses, and that no work on a freed block is ever still
    /// queued. AddressSanitizer then reports any use of a cached block, or of the slack at a
    /// block's end.
    void guard_host_memory() noexcept { guards_ = true; }

    std::optional<std::uint64_t> limit() const noexcept { return options_.limit; }
    /// Takes no lock.
    std::int64_t bytes_in_use() const noexcept { return in_use_.load(std::memory_order_relaxed); }
    /// Fills in the fields about memory.
    Stats stats() const;
    void reset_peak();

private:
    friend class Buffer;

    struct CachedBlock {
        MemoryHandle memory;
        std::uint64_t freed_at;
    };

    Result<MemoryHandle> allocate_new(std::size_t bytes);
    std::size_t block_bytes(std::size_t size_class) const noexcept;
    Status out_of_memory(std::size_t bytes, std::string_view cause, std::string hint) const;
    void allow(MemoryHandle memory, std::size_t size_class, std::size_t bytes) const noexcept;
    void recycle(DeviceSpan span) noexcept;
    void shrink_cache(std::uint64_t keep) noexcept;
    std::uint64_t cache_bound() const noexcept;

    Device& device_;
    AllocatorOptions options_;
    std::uint64_t largest_block_;
    std::uint64_t most_cached_;
    bool guards_ = false;
    mutable SpinLock lock_;
    std::vector<std::vector<CachedBlock>> cache_;  // By size class, oldest first.
    std::vector<std::size_t> block_counts_;        // By size class: in use or cached.
    std::uint64_t clock_ = 0;
    std::uint64_t high_water_ = 0;  // Unlike the peak in the statistics, this is never reset.
    Stats stats_;
    std::atomic<std::int64_t> in_use_{0};  // A copy of the one in the statistics.
};

inline Buffer::~Buffer() {
    if (allocator_ != nullptr) allocator_->recycle(span_);
}

}  // namespace keel
