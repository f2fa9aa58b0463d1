#pragma once

#include <cstddef>
#include <cstdint>

namespace keel::cpu {

/// Memory aligned to a cache line, on huge pages if it is large. Null if there is none.
void* allocate_host_memory(std::size_t bytes) noexcept;
void free_host_memory(void* memory, std::size_t bytes) noexcept;

/// An array of this many bytes will have left the caches before it is read again.
std::int64_t too_large_for_cache() noexcept;

}  // namespace keel::cpu
