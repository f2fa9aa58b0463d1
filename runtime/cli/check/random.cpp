// Random numbers, which come from Philox 4x32-10 on every device.

#include "cli/check/groups.hpp"
#include "cli/check/verify.hpp"

#include <keel/random.hpp>

#include <array>
#include <cstdint>

namespace keel::cli {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr uint64_t key = 0x0123'4567'89AB'CDEF;

uint32_t high(uint64_t bits) {
    return static_cast<uint32_t>(bits >> 32);
}

uint32_t low(uint64_t bits) {
    return static_cast<uint32_t>(bits);
}

uint64_t philox_word(uint64_t position) {
    std::array<uint32_t, 4> x{low(position / 4), high(position / 4), 0, 0};
    for (uint32_t round = 0; round < 10; ++round) {
        const uint64_t p = uint64_t{0xD2511F53} * x[0];
        const uint64_t q = uint64_t{0xCD9E8D57} * x[2];
        x = {high(q) ^ x[1] ^ (low(key) + round * 0x9E3779B9), low(q),
             high(p) ^ x[3] ^ (high(key) + round * 0xBB67AE85), low(p)};
    }
    return x[position % 4];
}

Number uniform_at(uint64_t position, DType dtype) {
    if (dtype == float32) return (philox_word(position) >> 8) * 0x1p-24L;
    return ((philox_word(2 * position + 1) << 32 | philox_word(2 * position)) >> 11) * 0x1p-53L;
}

void check_uniform(DType dtype, std::int64_t start) {
    constexpr std::int64_t count = 1003;
    const Array numbers = random::uniform(key, {start + count}, dtype)(slice(start, {}));
    verify({{"uniform(key)[position]", numbers,
             [=](std::int64_t i) { return Expected{uniform_at(start + i, dtype)}; },
             [=](std::int64_t i) { return Numbers{key, static_cast<Number>(start + i)}; }}});
}

}  // namespace

void check_random() {
    check_uniform(float32, 0);
    // The counter passes 2^32 here. What comes before is never computed.
    check_uniform(float32, (std::int64_t{1} << 34) - 501);
    check_uniform(float64, 0);
}

}  // namespace keel::cli
