// Scans and sorts, on rows that are long enough for every sort of pass.

#include "cli/check/groups.hpp"
#include "cli/check/sample.hpp"

#include <keel/cumulative.hpp>
#include <keel/sorting.hpp>

#include <algorithm>
#include <numeric>

namespace keel::cli {

void check_scans() {
    const auto x = scattered_sample<std::int32_t>({4999}, -1000, 1000, 41);
    std::vector<std::int32_t> sums(x.values.size());
    std::partial_sum(x.values.begin(), x.values.end(), sums.begin());
    verify({elementwise("cumulative_sum(x)", cumulative_sum(x.array, 0, {.dtype = int32}),
                        std::identity(), Sample(sums))});
}

// With many ties, and a half as the key, which also checks how those are unpacked.
void check_sorts() {
    const std::vector<float> numbers = scattered<float>(2503, -1, 1, 42);
    const Sample x(std::vector<Float16>(numbers.begin(), numbers.end()));
    std::vector<std::int64_t> order(x.values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::int64_t place) { return std::pair(float{x[place]}, place); });
    verify({elementwise("argsort(x)", argsort(x.array), std::identity(), Sample(order))});
}

}  // namespace keel::cli
