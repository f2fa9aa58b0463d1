#include "kernels/source/itinerary.hpp"

#include "base/shape_rules.hpp"
#include "kernels/source/tiling.hpp"

#include <bit>
#include <utility>

namespace keel::kernels::source {
namespace {

using Store = Itinerary::Store;

Store reserve(Itinerary& itinerary, std::int64_t partials) {
    itinerary.temporaries.push_back(partials);
    return itinerary.temporaries.size() - 1;
}

// One pass for each level that has several blocks to a row, and then one that has not. Each reads
// what the one before it has written.
Itinerary climb(const Kernel& kernel, Schedule schedule, const Target& target) {
    Itinerary itinerary;
    Store earlier;
    while (schedule.sizes.blocks > 1) {
        const Store partials = reserve(itinerary, schedule.sizes.rows * schedule.sizes.blocks);
        itinerary.legs.push_back({schedule, partials, std::exchange(earlier, partials)});
        schedule = next_pass(kernel, std::move(schedule), target);
    }
    itinerary.legs.push_back({std::move(schedule), {}, earlier});
    return itinerary;
}

// Totals go up the levels, and prefixes come down again, in the totals' place.
Itinerary scan(const Kernel& kernel, const Schedule& first, const Target& target) {
    Itinerary itinerary = climb(kernel, first, target);
    std::vector<Itinerary::Leg>& legs = itinerary.legs;
    std::vector<Itinerary::Leg> levels = legs;
    legs.pop_back();
    for (Itinerary::Leg& leg : legs) leg.schedule.variant.strategy = Strategy::ScanTotals;
    for (; !levels.empty(); levels.pop_back()) {
        const Itinerary::Leg& level = levels.back();
        legs.push_back({level.schedule, level.read, level.written});
    }
    return itinerary;
}

// Sorted tiles are merged in pairs, back and forth between two temporaries.
Itinerary sort(Schedule schedule) {
    Itinerary itinerary;
    Sizes& sizes = schedule.sizes;
    const std::int64_t tiles = sizes.blocks;
    Store sorted = tiles > 1 ? reserve(itinerary, sizes.rows * sizes.length) : Store();
    Store spare = tiles > 2 ? reserve(itinerary, sizes.rows * sizes.length) : Store();
    itinerary.legs.push_back({schedule, sorted});

    schedule.variant.strategy = Strategy::MergeRuns;
    schedule.variant.reads_partials = true;
    schedule.counts_tiles = false;
    sizes.blocks = divide_rounding_up(sizes.length, merged_per_thread);
    sizes.count = sizes.rows * sizes.blocks;
    for (; (std::int64_t{1} << sizes.span_log) < sizes.length; ++sizes.span_log) {
        itinerary.legs.push_back({schedule, spare, sorted});
        std::swap(sorted, spare);
    }
    return itinerary;
}

// The table of claims is at most half full, so that searches in it are short.
Itinerary scatter_last(Schedule schedule) {
    Itinerary itinerary;
    const auto points = static_cast<std::uint64_t>(schedule.sizes.count);
    const std::uint64_t slots = std::bit_ceil(2 * points);
    schedule.sizes.span_log = std::countr_zero(slots);
    const Store table = reserve(itinerary, static_cast<std::int64_t>(points + slots));
    for (const Strategy strategy :
         {Strategy::ScatterList, Strategy::ScatterClaim, Strategy::ScatterWinners}) {
        Variant& variant =
            itinerary.legs.emplace_back(Itinerary::Leg{schedule, table}).schedule.variant;
        variant.strategy = strategy;
        if (strategy != Strategy::ScatterClaim) continue;
        variant.reads_partials = true;
        variant.rank = 1;
    }
    return itinerary;
}

}  // namespace

Itinerary itinerary_of(const Kernel& kernel, const Arguments& arguments, const Target& target) {
    Schedule first = first_pass(kernel, arguments, target);
    if (kernel.kind == KernelKind::Scan) return scan(kernel, first, target);
    if (kernel.kind == KernelKind::Sort) return sort(std::move(first));
    if (kernel.combiner == Combiner::Last) return scatter_last(std::move(first));
    return climb(kernel, std::move(first), target);
}

}  // namespace keel::kernels::source
