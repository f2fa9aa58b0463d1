#pragma once

#include <cstdint>
#include <cstring>

#ifdef __AVX2__
#include <immintrin.h>
#endif

// The vectors of the instruction set that this file is being compiled for.

namespace keel::cpu {

#ifdef __AVX512F__
inline constexpr int vector_bytes = 64;
inline constexpr int vector_registers = 32;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
inline constexpr int vector_registers = 16;
#elif defined(__aarch64__)
inline constexpr int vector_bytes = 16;
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_bytes = 16;
inline constexpr int vector_registers = 16;
#endif

inline constexpr int cache_line_bytes = 64;

template <typename T>
inline constexpr int lanes = vector_bytes / static_cast<int>(sizeof(T));

template <typename T>
struct VectorOf {
    using Type [[gnu::vector_size(vector_bytes)]] = T;
};

/// A register of T, with the arithmetic, comparison and `?:` operators of GCC and Clang.
template <typename T>
using Vector = typename VectorOf<T>::Type;

template <typename T>
inline Vector<T> load(const T* source) noexcept {
    Vector<T> vector;
    std::memcpy(&vector, source, sizeof(vector));
    return vector;
}

template <typename T>
inline void store(T* destination, Vector<T> vector) noexcept {
    std::memcpy(destination, &vector, sizeof(vector));
}

template <typename T>
inline Vector<T> splat(T value) noexcept {
    return value - Vector<T>{};  // Adding zero instead would turn -0.0 into 0.0.
}

/// Asks for the cache line that lies `distance` bytes further on. That need not be valid memory.
inline void prefetch_ahead(const void* place, std::uintptr_t distance) noexcept {
    const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(place) + distance;
    __builtin_prefetch(
        reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

#if defined(__AVX2__) && !defined(__AVX512F__)
inline __m256i first_words(int count) noexcept {
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
#endif

/// Reads `count` elements, at most a vector's, and no byte beyond them. The other lanes are zero.
template <typename T>
    requires(sizeof(T) >= 4)
inline Vector<T> load_first(const T* source, int count) noexcept {
    [[maybe_unused]] const int words = count * static_cast<int>(sizeof(T) / 4);
#ifdef __AVX512F__
    return Vector<T>(_mm512_maskz_loadu_epi32(static_cast<__mmask16>((1U << words) - 1), source));
#elif defined(__AVX2__)
    return Vector<T>(
        _mm256_maskload_epi32(reinterpret_cast<const int*>(source), first_words(words)));
#else
    Vector<T> vector{};
    for (int i = 0; i < lanes<T>; ++i) vector[i] = i < count ? source[i] : T{};
    return vector;
#endif
}

/// Writes the first `count` lanes, and no byte beyond them.
template <typename T>
    requires(sizeof(T) >= 4)
inline void store_first(T* destination, Vector<T> vector, int count) noexcept {
    [[maybe_unused]] const int words = count * static_cast<int>(sizeof(T) / 4);
#ifdef __AVX512F__
    _mm512_mask_storeu_epi32(destination, static_cast<__mmask16>((1U << words) - 1),
                             __m512i(vector));
#elif defined(__AVX2__)
    _mm256_maskstore_epi32(reinterpret_cast<int*>(destination), first_words(words),
                           __m256i(vector));
#else
    for (int i = 0; i < lanes<T>; ++i) {
        if (i < count) destination[i] = vector[i];
    }
#endif
}

}  // namespace keel::cpu
