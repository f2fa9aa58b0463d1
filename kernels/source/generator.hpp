#pragma once

#include "base/function_ref.hpp"
#include "kernels/source/target.hpp"
#include "kernels/source/variant.hpp"

#include <keel/kernel.hpp>
#include <keel/status.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// The source generator, as a GPU backend sees it: plan() turns a launch into passes, and generate()
// gives the code for a pass's variant, which the backend compiles once and keeps.

namespace keel::kernels::source {

/// The one entry point of every generated program.
inline constexpr const char* entry_name = "keel_kernel";

/// A place in device memory, aligned to 256 bytes.
struct Temporary {
    MemoryHandle memory{};
    std::size_t offset = 0;
};

/// An argument of the entry point.
struct Word {
    std::uint64_t bits = 0;  ///< A MemoryHandle, or a number in its first `bytes` bytes.
    std::uint8_t bytes = 0;
    bool is_memory = false;
};

/// One launch on a one-dimensional grid.
struct Pass {
    Variant variant{};
    std::size_t groups = 1;
    std::size_t group_size = 1;  ///< The same for every launch of this variant.
    std::vector<Word> arguments{};
    /// If not empty, it must be copied to `table_place` first, in order with the stream's kernels.
    std::vector<std::int64_t> table{};
    Temporary table_place{};
};

/// Gives working memory that lasts until the passes have run.
using Lender = FunctionRef<Result<Temporary>(std::size_t bytes)>;

/// The other functions here take only such kernels.
bool can_generate(const Kernel& kernel) noexcept;
/// As in Device.
bool prefers_rows(const Target& target, std::int64_t rows, std::int64_t length) noexcept;
/// The width of the atomic operations that a device needs for the kernel: 0, 4 or 8.
int atomic_bytes(const Kernel& kernel) noexcept;

/// The passes that make up a launch, to be run in order.
Result<std::vector<Pass>> plan(const Kernel& kernel, const Arguments& arguments,
                               const Target& target, Lender borrow);

/// A whole program, which includes no header. The same inputs always give the same text.
std::string generate(const Kernel& kernel, const Variant& variant, const Target& target);

}  // namespace keel::kernels::source
