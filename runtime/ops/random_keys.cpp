#include "base/failure.hpp"

#include <keel/random.hpp>

#include <array>

namespace keel::random {

// The first 64 bits that Philox 4x32-10 gives for the counter (number, 1). Random numbers come from
// counters whose upper half is 0, so no key is ever among them.
Key fold_in(Key key, std::uint64_t number) noexcept {
    const auto low = [](std::uint64_t both) { return static_cast<std::uint32_t>(both); };
    const auto high = [](std::uint64_t both) { return static_cast<std::uint32_t>(both >> 32); };
    std::array<std::uint32_t, 4> words{low(number), high(number), 1, 0};
    for (std::uint32_t round = 0; round < 10; ++round) {
        const std::uint64_t first = std::uint64_t{0xD2511F53} * words[0];
        const std::uint64_t second = std::uint64_t{0xCD9E8D57} * words[2];
        words = {high(second) ^ words[1] ^ (low(key.seed()) + round * 0x9E3779B9), low(second),
                 high(first) ^ words[3] ^ (high(key.seed()) + round * 0xBB67AE85), low(first)};
    }
    return std::uint64_t{words[1]} << 32 | words[0];
}

std::vector<Key> split(Key key, Count count) {
    const std::int64_t parts = count.value();
    if (parts < 0 || parts > INT32_MAX) {
        fail(StatusCode::InvalidArgument, "split: {} keys are not from 0 to {}. See fold_in()",
             parts, INT32_MAX);
    }
    std::vector<Key> keys;
    keys.reserve(parts);
    for (std::int64_t number = 0; number < parts; ++number) keys.push_back(fold_in(key, number));
    return keys;
}

}  // namespace keel::random
