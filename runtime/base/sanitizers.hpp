#pragma once

#include <cstddef>

// GCC and Clang each have their own way to say that a sanitizer is on.
#ifdef __has_feature
#define KEEL_HAS_FEATURE(name) __has_feature(name)
#else
#define KEEL_HAS_FEATURE(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || KEEL_HAS_FEATURE(address_sanitizer)
#define KEEL_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif
#if defined(__SANITIZE_THREAD__) || KEEL_HAS_FEATURE(thread_sanitizer)
#define KEEL_THREAD_SANITIZER
#endif

namespace keel {

#ifdef KEEL_ADDRESS_SANITIZER
inline constexpr bool has_address_sanitizer = true;
#else
inline constexpr bool has_address_sanitizer = false;
#endif

#ifdef KEEL_THREAD_SANITIZER
inline constexpr bool has_thread_sanitizer = true;
#else
inline constexpr bool has_thread_sanitizer = false;
#endif

/// Makes AddressSanitizer report any use of a block beyond its first `usable` bytes.
inline void limit_access([[maybe_unused]] const void* block, [[maybe_unused]] std::size_t size,
                         [[maybe_unused]] std::size_t usable) noexcept {
#ifdef KEEL_ADDRESS_SANITIZER
    ASAN_POISON_MEMORY_REGION(block, size);
    ASAN_UNPOISON_MEMORY_REGION(block, usable);
#endif
}

}  // namespace keel
