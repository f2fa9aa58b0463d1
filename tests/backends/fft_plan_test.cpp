#include "backends/cpu/fft/plan.hpp"
#include "backends/cpu/fft/plan_cache.hpp"
#include "backends/cpu/fft/roots.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <numbers>

namespace keel::cpu::fft {
namespace {

TEST_CASE("roots of unity are nearly as close as double can be, and exact at quarter turns") {
    for (const std::int64_t order : {1LL, 2LL, 7LL, 12LL, 1000LL, 1'048'573LL, 8'589'934'590LL}) {
        const Roots roots(order);
        long double worst = 0;
        for (std::int64_t power = 0; power <= order; power += 1 + order / 997) {
            const long double angle = -2 * std::numbers::pi_v<long double> * power / order;
            const Complex<double> root = roots.at<double>(power);
            worst = std::max({worst, std::abs(root.real - std::cos(angle)),
                              std::abs(root.imag - std::sin(angle))});
        }
        // Rounding a number below 1 alone costs up to a quarter of this epsilon.
        CHECK(worst <= 0.4 * std::numeric_limits<double>::epsilon());
    }
    const Complex<double> quarter = Roots(1000).at<double>(250);
    CHECK(quarter.real == 0);
    CHECK(quarter.imag == -1);
}

class Ballast final : public Plan<float> {
public:
    explicit Ballast(std::int64_t bytes) : bytes_(bytes) {}

    Needs needs() const noexcept override { return {}; }
    std::int64_t table_bytes() const noexcept override { return bytes_; }
    void run(const Batch& /*batch*/, Complex<float>* /*scratch*/,
             const Crew& /*crew*/) const override {}

private:
    std::int64_t bytes_;
};

using Cache = PlanCache<float>;

/// Asks for a plan, and says whether the cache had it.
bool had(Cache& cache, std::int64_t length, std::int64_t bytes) {
    bool was_there = true;
    const auto plan = cache.find(length, [&] {
        was_there = false;
        return std::make_unique<Ballast>(bytes);
    });
    REQUIRE(plan->table_bytes() == bytes);
    return was_there;
}

TEST_CASE("the plan that was used longest ago makes room, by bytes and by number") {
    Cache cache;
    const std::int64_t half = Cache::max_bytes / 2;
    CHECK_FALSE(had(cache, 1, half));
    CHECK_FALSE(had(cache, 2, half));
    CHECK(had(cache, 1, half));
    CHECK_FALSE(had(cache, 3, half));
    CHECK(had(cache, 1, half));
    CHECK_FALSE(had(cache, 2, half));

    const auto most = static_cast<std::int64_t>(Cache::max_plans);
    for (std::int64_t i = 0; i <= most; ++i) CHECK_FALSE(had(cache, 100 + i, i));
    CHECK(had(cache, 101, 1));
    CHECK_FALSE(had(cache, 100, 0));
}

TEST_CASE("a plan that is larger than the cache is not kept, and displaces nothing") {
    Cache cache;
    CHECK_FALSE(had(cache, 1, 64));
    CHECK_FALSE(had(cache, 2, Cache::max_bytes + 1));
    CHECK_FALSE(had(cache, 2, Cache::max_bytes + 1));
    CHECK(had(cache, 1, 64));
}

}  // namespace
}  // namespace keel::cpu::fft
