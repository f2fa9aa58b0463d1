#pragma once

#include "../kmeans_steps.hpp"

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

namespace kmeans {

/// Clusters the points of all ranks, each of which has one shard and the same first centres.
inline Outcome cluster(const keel::Array& shard, keel::Array centres,
                       const keel::distributed::Group& group) {
    using keel::distributed::all_reduce;
    for (int update = 0; update < updates; ++update) {
        const Totals own = assign(shard, centres);
        const auto all = all_reduce({own.sums, own.sizes}, group);
        centres = move_centres(centres, {all[0], all[1]});
    }
    const Outcome own = judge(shard, centres);
    const auto all = all_reduce({own.inertia, own.sizes}, group);
    return {all[0], all[1]};
}

}  // namespace kmeans
