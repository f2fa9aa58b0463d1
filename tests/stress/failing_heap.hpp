#pragma once

#include <cstdint>

// This program's operator new, which counts, and fails on request in any thread.

namespace keel::testing {

/// Lets `count` allocations succeed, and then fails the next, or all until stop_failing().
void fail_allocation_after(std::int64_t count, bool goes_on) noexcept;
/// Whether an allocation has failed since that call. If none has, one still may.
bool has_allocation_failed() noexcept;
void stop_failing() noexcept;

/// The blocks that have not been freed.
std::int64_t live_allocations() noexcept;

}  // namespace keel::testing
