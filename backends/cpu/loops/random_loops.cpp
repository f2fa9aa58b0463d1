#include "backends/cpu/loops/element_loop.hpp"
#include "backends/cpu/loops/simd.hpp"

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Philox 4x32-10, of Salmon, Moraes, Dror and Shaw, turns a key and a counter into a block of four
// 32-bit words. Each lane of a vector works on a block of its own.

namespace keel::cpu {
namespace {

static_assert(std::endian::native == std::endian::little, "blocks are cut up as bytes");

/// A 32-bit word in the low half of each lane, which has room for a product. The high halves hold
/// leftovers, since clearing them would cost instructions.
using Words = Vector<std::uint64_t>;

constexpr int width = lanes<std::uint64_t>;
constexpr int block_bytes = 16;

Words multiply(Words words, std::uint32_t factor) noexcept {
#ifdef __AVX512F__
    // The unmasked form draws a false warning from GCC 12.2.
    return Words(_mm512_maskz_mul_epu32(0xFF, __m512i(words), _mm512_set1_epi64(factor)));
#elif defined(__AVX2__)
    return Words(_mm256_mul_epu32(__m256i(words), _mm256_set1_epi64x(factor)));
#elif defined(__aarch64__)
    return Words(vmull_n_u32(vmovn_u64(uint64x2_t(words)), factor));
#else
    return Words(_mm_mul_epu32(__m128i(words), _mm_set1_epi64x(factor)));
#endif
}

/// A block in each lane.
class Blocks {
public:
    Blocks() noexcept = default;
    explicit Blocks(Words counter) noexcept : words_{counter, counter >> 32, Words{}, Words{}} {}

    void mix(Words low_key, Words high_key) noexcept {
        const Words first = multiply(words_[0], 0xD2511F53);
        const Words second = multiply(words_[2], 0xCD9E8D57);
        words_[0] = (second >> 32) ^ (words_[1] ^ low_key);
        words_[1] = second;
        words_[2] = (first >> 32) ^ (words_[3] ^ high_key);
        words_[3] = first;
    }

    Words low_half() const noexcept { return (words_[0] & 0xFFFFFFFF) | (words_[1] << 32); }
    Words high_half() const noexcept { return (words_[2] & 0xFFFFFFFF) | (words_[3] << 32); }

private:
    Words words_[4]{};
};

/// A round has to wait for the one before it, so this many vectors go through each together.
constexpr int batch_vectors = 4;
constexpr int batch_blocks = batch_vectors * width;

using Batch = std::array<Blocks, batch_vectors>;

/// Runs the ten rounds, with the keys `key(i)` for the vector `batch[i]`.
template <typename Key>
[[gnu::always_inline]] inline void encrypt(Batch& batch, Key key) noexcept {
#pragma GCC unroll 10
    for (std::uint64_t round = 0; round < 10; ++round) {
        for (int i = 0; i < batch_vectors; ++i) {
            batch[i].mix(key(i) + round * 0x9E3779B9, (key(i) >> 32) + round * 0xBB67AE85);
        }
    }
}

/// Writes `count` bytes of one key's sequence, from `skip` bytes into the block of `counter`.
void write_sequence(std::byte* out, std::int64_t count, std::uint64_t key, std::uint64_t counter,
                    std::int64_t skip) noexcept {
    constexpr std::int64_t batch_bytes = batch_blocks * block_bytes;
    Words counters{};
    for (int lane = 0; lane < width; ++lane) counters[lane] = lane;
    counters += counter;

    while (count > 0) {
        Batch batch;
        for (Blocks& blocks : batch) {
            blocks = Blocks(counters);
            counters += width;
        }
        encrypt(batch, [key](int /*vector*/) { return splat(key); });

        std::array<std::uint64_t, batch_blocks> low;
        std::array<std::uint64_t, batch_blocks> high;
        for (int i = 0; i < batch_vectors; ++i) {
            store(&low[i * width], batch[i].low_half());
            store(&high[i * width], batch[i].high_half());
        }
        const auto interleave = [&](std::byte* destination) {
#pragma omp simd
            for (int i = 0; i < batch_blocks; ++i) {
                std::memcpy(destination + i * block_bytes, &low[i], 8);
                std::memcpy(destination + i * block_bytes + 8, &high[i], 8);
            }
        };

        const std::int64_t taken = std::min(count, batch_bytes - skip);
        if (taken == batch_bytes) {
            interleave(out);
        } else {
            std::array<std::byte, batch_bytes> bytes;
            interleave(bytes.data());
            std::memcpy(out, bytes.data() + skip, taken);
        }
        out += taken;
        count -= taken;
        skip = 0;
    }
}

/// Computes a whole block for each of at most batch_blocks elements, and keeps one part of it.
template <typename T>
[[gnu::always_inline]] inline void write_scattered(T* out, const std::uint64_t* keys,
                                                   const std::uint64_t* positions,
                                                   int count) noexcept {
    constexpr std::uint64_t per_block = block_bytes / sizeof(T);
    Words key[batch_vectors];
    Words position[batch_vectors];
    Batch batch;
    for (int i = 0; i < batch_vectors; ++i) {
        const int start = std::min(i * width, count);
        key[i] = load_first(keys + start, std::min(count - start, width));
        position[i] = load_first(positions + start, std::min(count - start, width));
        batch[i] = Blocks(position[i] / per_block);
    }
    encrypt(batch, [&key](int i) { return key[i]; });

    std::array<std::uint64_t, batch_blocks> parts;
    for (int i = 0; i < batch_vectors; ++i) {
        const Words first_bit = position[i] % per_block * (8 * sizeof(T));
        const Words half = (first_bit & 64) == 0 ? batch[i].low_half() : batch[i].high_half();
        store(&parts[i * width], half >> (first_bit & 32));
    }
    for (int i = 0; i < count; ++i) out[i] = static_cast<T>(parts[i]);
}

/// Whether there is one key, and positions that rise by one without wrapping round.
bool is_sequence(const std::uint64_t* keys, const std::uint64_t* positions,
                 std::int64_t count) noexcept {
    const std::uint64_t last = positions[count - 1];
    if (last < positions[0] || last - positions[0] != static_cast<std::uint64_t>(count - 1))
        return false;
    std::uint64_t differences = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        differences |= (keys[i] ^ keys[0]) | (positions[i] ^ (positions[0] + i));
    }
    return differences == 0;
}

template <typename T>
void random_loop(void* out, const void* a, const void* b, const void* /*c*/, std::int64_t count) {
    constexpr std::uint64_t per_block = block_bytes / sizeof(T);
    const auto* keys = static_cast<const std::uint64_t*>(a);
    const auto* positions = static_cast<const std::uint64_t*>(b);
    if (count == 0) return;
    if (is_sequence(keys, positions, count)) {
        write_sequence(static_cast<std::byte*>(out), count * sizeof(T), keys[0],
                       positions[0] / per_block, positions[0] % per_block * sizeof(T));
        return;
    }
    auto* result = static_cast<T*>(out);
    std::int64_t i = 0;
    for (; i + batch_blocks <= count; i += batch_blocks) {
        write_scattered(result + i, keys + i, positions + i, batch_blocks);
    }
    if (i < count)
        write_scattered(result + i, keys + i, positions + i, static_cast<int>(count - i));
}

}  // namespace

ElementLoop find_random_loop(DType dtype) noexcept {
    if (dtype == uint32) return random_loop<std::uint32_t>;
    if (dtype == uint64) return random_loop<std::uint64_t>;
    return nullptr;
}

}  // namespace keel::cpu
