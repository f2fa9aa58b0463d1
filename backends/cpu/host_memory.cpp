#include "backends/cpu/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>

namespace keel::cpu {
namespace {

constexpr std::align_val_t cache_line{64};
constexpr std::size_t huge_page = std::size_t{2} << 20;

std::size_t whole_pages(std::size_t bytes) noexcept {
    const auto page = static_cast<std::size_t>(getpagesize());
    return (bytes + page - 1) / page * page;
}

// Arrays that all began with a huge page would have their like elements compete for the same places
// in the caches. Each step is a page, and a multiple of the 256 bytes to which DLPack aligns.
std::size_t next_stagger() noexcept {
    constexpr std::size_t step = 4096 + 256;
    static std::atomic<std::size_t> count{0};
    return count.fetch_add(1, std::memory_order_relaxed) % 8 * step;
}

}  // namespace

void* allocate_host_memory(std::size_t bytes) noexcept {
    if (bytes < huge_page) return operator new(bytes, cache_line, std::nothrow);

    // Huge pages must be aligned, so map more and trim both ends.
    const std::size_t stagger = next_stagger();
    const std::size_t size = whole_pages(stagger + bytes);
    void* mapping =
        mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    const std::size_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
    std::byte* start = static_cast<std::byte*>(mapping) + lead;
    if (lead > 0) munmap(mapping, lead);
    munmap(start + size, huge_page - lead);
    madvise(start, size, MADV_HUGEPAGE);  // Only advice: small pages work too.
    return start + stagger;
}

void free_host_memory(void* memory, std::size_t bytes) noexcept {
    if (bytes < huge_page) {
        operator delete(memory, cache_line);
    } else {
        const std::size_t stagger = reinterpret_cast<std::uintptr_t>(memory) % huge_page;
        munmap(static_cast<std::byte*>(memory) - stagger, whole_pages(stagger + bytes));
    }
}

std::int64_t too_large_for_cache() noexcept {
    // An output shares the last level with its inputs and with other cores. A virtual machine often
    // reports all of a cache of which it gets a part, or nothing.
    constexpr std::int64_t mebibyte = 1 << 20;
#ifdef _SC_LEVEL3_CACHE_SIZE
    static const std::int64_t bytes =
        std::clamp<std::int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE) / 3, 8 * mebibyte, 16 * mebibyte);
    return bytes;
#else
    return 16 * mebibyte;
#endif
}

}  // namespace keel::cpu
