#include "stress/failing_heap.hpp"

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace keel::testing {
namespace {

std::atomic<std::int64_t> successes_left{INT64_MAX};
std::atomic<bool> fails_for_good{false};
std::atomic<bool> has_failed{false};
std::atomic<std::int64_t> live{0};

void* take_block(std::size_t size, std::size_t alignment = alignof(std::max_align_t)) noexcept {
    const std::int64_t left = successes_left--;
    if (left == 0 || (left < 0 && fails_for_good)) {
        has_failed = true;
        return nullptr;
    }
    void* block = nullptr;
    if (posix_memalign(&block, alignment < 16 ? 16 : alignment, size) != 0) return nullptr;
    ++live;
    return block;
}

void* or_throw(void* block) {
    if (block == nullptr) throw std::bad_alloc();
    return block;
}

void give_block(void* block) noexcept {
    if (block != nullptr) --live;
    std::free(block);
}

}  // namespace

void fail_allocation_after(std::int64_t count, bool goes_on) noexcept {
    has_failed = false;
    fails_for_good = goes_on;
    successes_left = count;
}

bool has_allocation_failed() noexcept {
    return has_failed;
}

void stop_failing() noexcept {
    successes_left = INT64_MAX;
}

std::int64_t live_allocations() noexcept {
    return live;
}

}  // namespace keel::testing

// A sanitizer has a version of each of these, so none may be left to its default.
// clang-format off
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
using keel::testing::give_block, keel::testing::or_throw, keel::testing::take_block;
using std::align_val_t, std::nothrow_t, std::size_t;
void* operator new(size_t n) { return or_throw(take_block(n)); }
void* operator new(size_t n, align_val_t a) { return or_throw(take_block(n, static_cast<size_t>(a))); }
void* operator new(size_t n, const nothrow_t&) noexcept { return take_block(n); }
void* operator new(size_t n, align_val_t a, const nothrow_t&) noexcept { return take_block(n, static_cast<size_t>(a)); }
void operator delete(void* block) noexcept { give_block(block); }
void operator delete(void* block, size_t) noexcept { give_block(block); }
void operator delete(void* block, align_val_t) noexcept { give_block(block); }
void operator delete(void* block, size_t, align_val_t) noexcept { give_block(block); }
void* operator new[](size_t n) { return or_throw(take_block(n)); }
void* operator new[](size_t n, align_val_t a) { return or_throw(take_block(n, static_cast<size_t>(a))); }
void* operator new[](size_t n, const nothrow_t&) noexcept { return take_block(n); }
void* operator new[](size_t n, align_val_t a, const nothrow_t&) noexcept { return take_block(n, static_cast<size_t>(a)); }
void operator delete[](void* block) noexcept { give_block(block); }
void operator delete[](void* block, size_t) noexcept { give_block(block); }
void operator delete[](void* block, align_val_t) noexcept { give_block(block); }
void operator delete[](void* block, size_t, align_val_t) noexcept { give_block(block); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
// clang-format on
