#pragma once

#include "kernels/source/schedule.hpp"
#include "kernels/source/target.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace keel::kernels::source {

/// All passes of a launch, and the temporary memory through which they hand on partial results.
struct Itinerary {
    /// A place in `temporaries`.
    using Store = std::optional<std::size_t>;

    struct Leg {
        Schedule schedule;
        Store written{};  ///< What the code calls `partials`.
        Store read{};     ///< And `earlier`.
    };

    std::vector<Leg> legs;
    std::vector<std::int64_t> temporaries;  ///< Their sizes, in partial results.
};

Itinerary itinerary_of(const Kernel& kernel, const Arguments& arguments, const Target& target);

}  // namespace keel::kernels::source
