#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace keel {

/// A floating-point number of 16 bits, for moving elements into and out of arrays. It converts to
/// float, exactly, for any arithmetic. Conversions to it round to the nearest, and ties to even.
/// Programs use it as Float16 and BFloat16, from <keel/dtype.hpp>.
template <int FractionBits>
    requires(FractionBits == 10 || FractionBits == 7)
class Half {
public:
    constexpr Half() noexcept = default;
    constexpr explicit Half(float value) noexcept : bits_(pack(value)) {}
    constexpr explicit Half(double value) noexcept : bits_(pack(rounded_to_odd(value))) {}
    template <std::integral T>
    constexpr explicit Half(T value) noexcept : bits_(pack(static_cast<float>(value))) {}

    static constexpr Half from_bits(std::uint16_t bits) noexcept {
        Half half;
        half.bits_ = bits;
        return half;
    }
    constexpr std::uint16_t bits() const noexcept { return bits_; }

    constexpr operator float() const noexcept {
        const std::uint32_t wide = bits_;
        if constexpr (FractionBits == 7) return std::bit_cast<float>(wide << 16);
        const std::uint32_t size = wide & 0x7FFF;
        const auto subnormal = std::bit_cast<std::uint32_t>(static_cast<float>(size) * 0x1p-24F);
        const std::uint32_t normal = (size << 13) + (size < 0x7C00 ? 0x38000000 : 0x70000000);
        return std::bit_cast<float>((wide & 0x8000) << 16 | (size < 0x400 ? subnormal : normal));
    }

private:
    static constexpr std::uint16_t pack(float value) noexcept {
        constexpr int dropped = 23 - FractionBits;
        const auto wide = std::bit_cast<std::uint32_t>(value);
        const std::uint32_t size = wide & 0x7FFFFFFF;
        std::uint32_t packed =
            (size + (1U << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped;
        if constexpr (FractionBits == 10) {
            // The last digit of 0.5 is the least subnormal, so adding it does the rounding.
            const auto subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F);
            packed = size < 0x47800000 ? packed - 0x1C000 : 0x7C00;
            packed = size < 0x38800000 ? subnormal - 0x3F000000 : packed;
        }
        constexpr std::uint32_t nan = FractionBits == 10 ? 0x7E00 : 0x7FC0;
        return static_cast<std::uint16_t>((wide >> 16 & 0x8000) |
                                          (size > 0x7F800000 ? nan : packed));
    }

    // Truncates, and keeps in the last bit that something was lost. Rounding that again is right.
    static constexpr float rounded_to_odd(double value) noexcept {
        const auto nearest = static_cast<float>(value);
        if (!(nearest < value || nearest > value)) return nearest;
        const bool is_too_far = value < 0 ? nearest < value : nearest > value;
        return std::bit_cast<float>((std::bit_cast<std::uint32_t>(nearest) - (is_too_far ? 1 : 0)) |
                                    1);
    }

    std::uint16_t bits_ = 0;
};

}  // namespace keel
