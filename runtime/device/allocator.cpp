#include "device/allocator.hpp"

#include "base/failure.hpp"
#include "base/sanitizers.hpp"
#include "base/try.hpp"
#include "device/plugin/guarded_device.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

namespace keel {
namespace {

// Sizes go up in steps of 64 bytes to 1 KiB, then in eight steps for each doubling, so that a
// large block wastes at most an eighth.
constexpr std::size_t granule = 64;

std::size_t size_class(std::size_t bytes) noexcept {
    const std::size_t last_granule = (std::max<std::size_t>(bytes, 1) - 1) / granule;
    const std::size_t shift = std::max<std::size_t>(std::bit_width(last_granule), 4) - 4;
    return (shift * 8) + (last_granule >> shift);
}

std::size_t class_bytes(std::size_t size_class) noexcept {
    const std::size_t shift = std::max<std::size_t>(size_class / 8, 1) - 1;
    return ((size_class - (shift * 8) + 1) << shift) * granule;
}

}  // namespace

Allocator::Allocator(Device& device, AllocatorOptions options)
    : device_(device),
      options_(std::move(options)),
      largest_block_(device.info().max_allocation_bytes),
      most_cached_(device.info().memory_bytes / 4) {}

Allocator::~Allocator() {
    release_cached();
}

Result<Buffer> Allocator::allocate(std::size_t bytes) {
    if (is_inherited(device_)) return inherited_failure(device_);
    const std::size_t index = size_class(bytes);
    const auto size = static_cast<std::int64_t>(block_bytes(index));
    const std::lock_guard lock(lock_);
    if (bytes > largest_block_) {
        return out_of_memory(bytes, "its largest buffer is " + format_bytes(largest_block_),
                             "Split the array.");
    }

    MemoryHandle memory{};
    if (index < cache_.size() && !cache_[index].empty()) {
        memory = cache_[index].back().memory;
        cache_[index].pop_back();
        stats_.bytes_cached -= size;
    } else {
        // Each block has its place in the cache from the start, so that freeing cannot fail.
        cache_.resize(std::max(cache_.size(), index + 1));
        block_counts_.resize(cache_.size());
        cache_[index].reserve(std::bit_ceil(block_counts_[index] + 1));
        const Result<MemoryHandle> fresh = allocate_new(block_bytes(index));
        KEEL_TRY(fresh);
        memory = *fresh;
        ++block_counts_[index];
        ++stats_.device_allocations;
    }

    allow(memory, index, bytes);
    ++stats_.allocations;
    stats_.bytes_allocated += size;
    stats_.bytes_in_use += size;
    in_use_.store(stats_.bytes_in_use, std::memory_order_relaxed);
    stats_.peak_bytes = std::max(stats_.peak_bytes, stats_.bytes_in_use);
    high_water_ = std::max(high_water_, static_cast<std::uint64_t>(stats_.bytes_in_use));
    return Buffer(*this, {.memory = memory, .size = bytes});
}

Result<MemoryHandle> Allocator::allocate_new(std::size_t bytes) {
    const auto in_use = static_cast<std::uint64_t>(stats_.bytes_in_use);
    const std::uint64_t limit = options_.limit.value_or(UINT64_MAX);
    if (bytes > limit - in_use) {
        return out_of_memory(bytes, "the session's memory limit is " + format_bytes(limit),
                             "Raise SessionOptions::memory_limit.");
    }
    shrink_cache(limit - in_use - bytes);

    const auto attempt = [&] { return catching([&] { return device_.allocate(bytes); }); };
    Result<MemoryHandle> memory = attempt();
    if (memory.status().code() == StatusCode::OutOfMemory && stats_.bytes_cached > 0) {
        shrink_cache(0);
        memory = attempt();
    }
    if (memory.status().code() != StatusCode::OutOfMemory) return memory;
    return out_of_memory(bytes, memory.status().message(), memory.status().hint());
}

// Rounding up must not make a buffer that the device allows into one that it does not.
std::size_t Allocator::block_bytes(std::size_t size_class) const noexcept {
    return std::min<std::uint64_t>(class_bytes(size_class), largest_block_);
}

Status Allocator::out_of_memory(std::size_t bytes, std::string_view cause, std::string hint) const {
    return {StatusCode::OutOfMemory,
            fmt::format("out of memory: {} cannot allocate {} with {} in use: {}",
                        device_.info().id, format_bytes(bytes),
                        format_bytes(static_cast<std::uint64_t>(stats_.bytes_in_use)), cause),
            std::move(hint)};
}

// Enough for a program to repeat its largest step, but never much of the device.
std::uint64_t Allocator::cache_bound() const noexcept {
    constexpr std::uint64_t always = std::uint64_t{64} << 20;
    return std::min(std::max(always, high_water_), most_cached_);
}

void Allocator::allow(MemoryHandle memory, std::size_t size_class,
                      std::size_t bytes) const noexcept {
    if (has_address_sanitizer && guards_) {
        limit_access(std::bit_cast<const void*>(memory), block_bytes(size_class), bytes);
    }
}

void Allocator::recycle(DeviceSpan span) noexcept {
    if (is_inherited(device_)) return;
    const std::size_t index = size_class(span.size);
    const auto size = static_cast<std::int64_t>(block_bytes(index));
    const std::lock_guard lock(lock_);
    allow(span.memory, index, 0);
    cache_[index].push_back({span.memory, ++clock_});
    stats_.bytes_in_use -= size;
    in_use_.store(stats_.bytes_in_use, std::memory_order_relaxed);
    stats_.bytes_cached += size;
    if (std::cmp_greater(stats_.bytes_cached, cache_bound())) shrink_cache(cache_bound());
}

void Allocator::shrink_cache(std::uint64_t keep) noexcept {
    if (static_cast<std::uint64_t>(stats_.bytes_cached) <= keep) return;
    options_.drain();
    const auto age = [](const std::vector<CachedBlock>& blocks) {
        return blocks.empty() ? UINT64_MAX : blocks.front().freed_at;
    };
    while (static_cast<std::uint64_t>(stats_.bytes_cached) > keep) {
        const auto oldest = std::ranges::min_element(cache_, {}, age);
        const auto index = static_cast<std::size_t>(oldest - cache_.begin());
        // Several at once, so that emptying a class of many small blocks is not quadratic.
        const std::size_t size = block_bytes(index);
        const std::size_t excess = static_cast<std::uint64_t>(stats_.bytes_cached) - keep;
        const std::size_t count = std::min((excess + size - 1) / size, (oldest->size() + 1) / 2);
        for (std::size_t i = 0; i < count; ++i) {
            allow((*oldest)[i].memory, index, size);
            device_.free((*oldest)[i].memory, size);
        }
        oldest->erase(oldest->begin(), oldest->begin() + static_cast<std::ptrdiff_t>(count));
        block_counts_[index] -= count;
        stats_.bytes_cached -= static_cast<std::int64_t>(count * size);
    }
}

void Allocator::release_cached() noexcept {
    if (is_inherited(device_)) return;
    const std::lock_guard lock(lock_);
    shrink_cache(0);
}

Stats Allocator::stats() const {
    const std::lock_guard lock(lock_);
    return stats_;
}

void Allocator::reset_peak() {
    if (is_inherited(device_)) return;
    const std::lock_guard lock(lock_);
    stats_.peak_bytes = stats_.bytes_in_use;
}

}  // namespace keel
