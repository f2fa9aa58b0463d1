#pragma once

#include <keel/keel.hpp>

#include <cstdint>
#include <iostream>
#include <numeric>
#include <vector>

// The steps of Lloyd's algorithm. Each sums over points, so shards of them can be added up.

namespace kmeans {

inline constexpr int clusters = 10;
inline constexpr int updates = 20;

// From each point to each centre. The points × centres × features differences are never stored.
inline keel::Array squared_distances(const keel::Array& points, const keel::Array& centres) {
    return keel::sum(keel::square(points(keel::slice(), keel::newaxis) - centres), -1);
}

// Row i says which points are nearest to centre i.
inline keel::Array membership(const keel::Array& distances) {
    return keel::reshape(keel::arange(clusters), {clusters, 1}) == keel::argmin(distances, 1);
}

struct Totals {
    keel::Array sums;  // Of each cluster's points.
    keel::Array sizes;
};

inline Totals assign(const keel::Array& points, const keel::Array& centres) {
    const keel::Array members =
        keel::astype(membership(squared_distances(points, centres)), points.dtype());
    return {keel::matmul(members, points), keel::sum(members, 1, {.keepdims = true})};
}

// A cluster that has lost all its points keeps its centre.
inline keel::Array move_centres(const keel::Array& centres, const Totals& totals) {
    return keel::where(totals.sizes > 0, totals.sums / totals.sizes, centres);
}

struct Outcome {
    keel::Array inertia;
    keel::Array sizes;
};

inline Outcome judge(const keel::Array& points, const keel::Array& centres) {
    const keel::Array distances = squared_distances(points, centres);
    return {keel::sum(keel::min(distances, 1), {}, {.dtype = keel::float64}),
            keel::sum(membership(distances), 1)};
}

inline void print(const Outcome& outcome, std::int64_t features) {
    const std::vector sizes = outcome.sizes.to_vector<std::int64_t>();
    std::cout << std::reduce(sizes.begin(), sizes.end()) << " points of " << features
              << " features, " << clusters << " clusters, " << updates << " updates\n"
              << "inertia: " << std::scientific << outcome.inertia.item<double>() << "\nsizes:";
    for (const std::int64_t size : sizes) std::cout << ' ' << size;
    std::cout << '\n';
}

}  // namespace kmeans
