// Gathers, and scatters in which many threads meet at each element.

#include "cli/check/groups.hpp"
#include "cli/check/sample.hpp"

namespace keel::cli {

void check_indexing() {
    constexpr std::int64_t size = 37;
    constexpr std::int64_t count = 1009;
    const auto x = scattered_sample<std::int16_t>({size}, -100, 100, 51);
    const auto places = scattered_sample<std::int32_t>({count}, 0, size, 52);
    const auto values = scattered_sample<std::int16_t>({count}, -100, 100, 53);

    std::vector<std::int16_t> last = x.values;
    std::vector<std::int16_t> sums = x.values;
    for (std::int64_t i = 0; i < count; ++i) {
        last[places[i]] = values[i];
        sums[places[i]] = static_cast<std::int16_t>(sums[places[i]] + values[i]);
    }
    Array written = x.array;
    written.at(places.array) = values.array;
    Array added = x.array;
    added.at(places.array).add(values.array);

    const auto picked = [&](std::int32_t place) { return x[place]; };
    verify({elementwise("x(places)", x.array(places.array), picked, places),
            elementwise("x.at(places) = values", written, std::identity(), Sample(last)),
            elementwise("x.at(places).add(values)", added, std::identity(), Sample(sums))});
}

}  // namespace keel::cli
