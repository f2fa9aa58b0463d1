#pragma once

#include "backends/cpu/loops/shuffle.hpp"
#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

namespace keel::cpu {

#ifdef __AVX2__

/// For each set of lanes, as bits: the other lanes in order and then those, a byte for each. A lane
/// is named by its `Parts` parts.
template <int Lanes, int Parts>
inline constexpr auto segregating_orders = [] {
    std::array<std::array<std::uint8_t, Lanes * Parts>, 1U << Lanes> orders{};
    for (unsigned set = 0; set < orders.size(); ++set) {
        int next = 0;
        for (const unsigned is_in : {0U, 1U}) {
            for (int part = 0; part < Lanes * Parts; ++part) {
                if (((set >> (part / Parts)) & 1) == is_in) orders[set][next++] = part;
            }
        }
    }
    return orders;
}();

/// A register of unsigned keys, and the steps that a sort takes on it.
template <typename Key>
struct KeyRegister {
    using Keys = Vector<Key>;
    static constexpr int size = lanes<Key>;

    static Keys all(Key key) noexcept { return splat(key); }
    static Keys read(const Key* keys) noexcept { return load(keys); }
    static void write(Key* keys, Keys value) noexcept { store(keys, value); }

    /// Reads `count` keys, at most `size`, and fills up with the greatest that there can be.
    static Keys read_first(const Key* keys, int count) noexcept {
        Keys numbers{};
        for (int lane = 0; lane < size; ++lane) numbers[lane] = lane;
        return numbers < static_cast<Key>(count) ? load_first(keys, count) : ~Keys{};
    }
    static void write_first(Key* keys, Keys value, int count) noexcept {
        store_first(keys, value, count);
    }

    /// Leaves the lesser of each lane in `low`, and the greater in `high`.
    static void order(Keys& low, Keys& high) noexcept {
        const Keys a = low;
        const Keys b = high;
        low = a < b ? a : b;
        // Some processors have only one port for the extremes of the widest vectors.
        if constexpr (vector_bytes == 64) {
            high = a ^ b ^ low;
        } else {
            high = a < b ? b : a;
        }
    }

    /// Lane `i` of the result is lane `i ^ Bits`.
    template <int Bits>
    static Keys flip(Keys keys) noexcept {
        return shuffle<Key, [](int i) { return i ^ Bits; }>(keys, keys);
    }

    /// The greater of the two in the lanes whose numbers have this bit, and elsewhere the lesser.
    template <int Bit>
    static Keys extremes(Keys a, Keys b) noexcept {
#ifdef __AVX512F__
        constexpr unsigned chosen = 0xFFFFU / ((1U << Bit) + 1) << Bit;
        constexpr int xor_of_three = 0x96;
        const auto lesser = __m512i(a < b ? a : b);
        return Keys(sizeof(Key) == 4
                        ? _mm512_mask_ternarylogic_epi32(lesser, chosen, __m512i(a), __m512i(b),
                                                         xor_of_three)
                        : _mm512_mask_ternarylogic_epi64(lesser, chosen & 0xFF, __m512i(a),
                                                         __m512i(b), xor_of_three));
#else
        order(a, b);
        return shuffle<Key, [](int i) { return (i & Bit) == 0 ? i : i + size; }>(a, b);
#endif
    }

    /// A bit for each lane in which `a > b`.
    static unsigned above(Keys a, Keys b) noexcept {
#ifdef __AVX512F__
        return sizeof(Key) == 4 ? _mm512_cmpgt_epu32_mask(__m512i(a), __m512i(b))
                                : _mm512_cmpgt_epu64_mask(__m512i(a), __m512i(b));
#else
        return sizeof(Key) == 4 ? _mm256_movemask_ps(__m256(a > b))
                                : _mm256_movemask_pd(__m256d(a > b));
#endif
    }

    /// Moves the lanes whose bits are set to the end. The others keep their order.
    static Keys segregate(Keys keys, unsigned last) noexcept {
        const auto bytes = [](const auto& order) {
            return _mm_loadl_epi64(reinterpret_cast<const __m128i*>(order.data()));
        };
#ifdef __AVX512F__
        if constexpr (sizeof(Key) == 4) {
            const auto mask = static_cast<__mmask16>(last);
            const Keys end = flip<size - 1>(Keys(_mm512_maskz_compress_epi32(mask, __m512i(keys))));
            return Keys(
                _mm512_mask_compress_epi32(__m512i(end), _knot_mask16(mask), __m512i(keys)));
        } else {
            // The unmasked form draws a false warning from GCC 12.2.
            const __m512i order =
                _mm512_maskz_cvtepu8_epi64(0xFF, bytes(segregating_orders<size, 1>[last]));
            return Keys(_mm512_maskz_permutexvar_epi64(0xFF, order, __m512i(keys)));
        }
#else
        const __m256i order = _mm256_cvtepu8_epi32(bytes(segregating_orders<size, 8 / size>[last]));
        return Keys(_mm256_permutevar8x32_epi32(__m256i(keys), order));
#endif
    }
};

#else

/// Narrower vectors do not repay their shuffles, so here a register holds one key.
template <typename Key>
struct KeyRegister {
    using Keys = Key;
    static constexpr int size = 1;

    static Key all(Key key) noexcept { return key; }
    static Key read(const Key* keys) noexcept { return *keys; }
    static void write(Key* keys, Key value) noexcept { *keys = value; }

    static Key read_first(const Key* keys, int count) noexcept {
        return count > 0 ? *keys : std::numeric_limits<Key>::max();
    }
    static void write_first(Key* keys, Key value, int count) noexcept {
        if (count > 0) *keys = value;
    }

    static void order(Key& low, Key& high) noexcept {
        // A minimum beside a maximum may be compiled to a branch.
        const Key both = low ^ high;
        low = std::min(low, high);
        high = both ^ low;
    }

    static unsigned above(Key a, Key b) noexcept { return a > b ? 1 : 0; }
    static Key segregate(Key key, unsigned /*last*/) noexcept { return key; }
};

#endif

}  // namespace keel::cpu
