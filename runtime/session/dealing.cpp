#include "session/dealing.hpp"

#include <algorithm>

namespace keel {
namespace {

// Whether `later` is, or may well be, `earlier` through another driver.
bool is_twin(const Contender& earlier, const Contender& later) {
    const DeviceInfo& a = *earlier.candidate.info;
    const DeviceInfo& b = *later.candidate.info;
    if (earlier.backend == later.backend && a.driver == b.driver) return false;
    if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
    return a.vendor_id != 0 && a.vendor_id == b.vendor_id;
}

}  // namespace

void deal_out(std::vector<Contender*>& devices, const detail::Share& share) {
    if (share.processes == 1 || devices.empty()) return;
    std::vector<Contender*> cards;
    std::vector<Contender*> others;
    for (Contender* device : devices) {
        const auto repeats = [&](const Contender* card) { return is_twin(*card, *device); };
        const bool is_card =
            device->kind() == devices.front()->kind() && std::ranges::none_of(cards, repeats);
        (is_card ? cards : others).push_back(device);
    }

    const auto count = static_cast<int>(cards.size());
    devices.clear();
    for (const bool own : {true, false}) {
        for (int step = 0; step < count; ++step) {
            const int card = (share.place + step) % count;
            if ((card % share.processes == share.place) == own) devices.push_back(cards[card]);
        }
    }
    devices.insert(devices.end(), others.begin(), others.end());
}

}  // namespace keel
