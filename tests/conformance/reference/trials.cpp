#include "conformance/reference/trials.hpp"

#include <cstdint>
#include <ostream>

namespace keel::reference {
namespace {

Random salted(std::string_view salt) {
    std::uint64_t seed = 0;
    for (const char letter : salt) seed = seed * 131 + static_cast<unsigned char>(letter);
    return Random(seed);
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Trial& trial) {
    return out << name(trial.layout) << ' ' << trial.dtype;
}

std::vector<Trial> trials(std::span<const DType> dtypes, std::string_view salt) {
    Random random = salted(salt);
    if (is_sampling()) return {{sampled(dtypes, salt).front(), random.pick(all_layouts)}};
    std::vector<Trial> chosen;
    chosen.reserve(dtypes.size() + 2 * all_layouts.size());
    for (const DType dtype : dtypes) chosen.push_back({dtype, Layout::Dense});
    std::size_t turn = random.below(dtypes.size());
    for (const Layout layout : std::span(all_layouts).subspan(1)) {
        chosen.push_back({dtypes[turn++ % dtypes.size()], layout});
        chosen.push_back({dtypes[turn++ % dtypes.size()], layout});
    }
    return chosen;
}

std::vector<std::size_t> thinned_places(std::size_t count, std::string_view salt,
                                        std::size_t kept) {
    const bool thins = is_sampling() && kept < count;
    const std::size_t first = thins ? salted(salt).below(count) : 0;
    std::vector<std::size_t> places(thins ? kept : count);
    for (std::size_t i = 0; i < places.size(); ++i) {
        places[i] = (first + i * count / places.size()) % count;
    }
    return places;
}

}  // namespace keel::reference
