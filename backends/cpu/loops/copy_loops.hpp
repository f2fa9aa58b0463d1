#pragma once

#include <cstddef>
#include <cstdint>

namespace keel::cpu {

/// Where the elements of a tile lie in an operand. Strides are in elements.
struct Patch {
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t row_stride = 0;
    std::int64_t column_stride = 0;
};

/// Moves elements of one width between an operand and a tile, whose rows have no gaps.
struct CopyLoops {
    void (*gather)(void* tile, const void* operand, const Patch& patch) = nullptr;
    void (*scatter)(void* operand, const void* tile, const Patch& patch) = nullptr;
    /// Fills a tile of int64 with the offsets that gather() would read, plus `origin`.
    void (*positions)(void* tile, std::int64_t origin, const Patch& patch) = nullptr;
    /// As scatter(), for a column stride of 1, and past the cache where the processor can do that.
    void (*stream)(void* operand, const void* tile, const Patch& patch) = nullptr;
    /// Lets other threads see what this one has written past the cache.
    void (*fence)() = nullptr;
};

CopyLoops find_copy_loops(std::size_t element_bytes) noexcept;

}  // namespace keel::cpu
