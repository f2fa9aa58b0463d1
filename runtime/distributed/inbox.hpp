#pragma once

#include "distributed/staging.hpp"

#include <keel/array.hpp>
#include <keel/shape.hpp>
#include <keel/status.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <utility>

namespace keel::distributed {

/// The message that goes ahead of an array's elements, or of the text of a failure.
struct Envelope {
    std::int64_t failure_bytes = 0;
    std::int64_t dtype = 0;
    std::int64_t ndim = 0;
    std::array<std::int64_t, max_ndim> sizes{};
};

/// What has reached a rank, and has yet to be returned by receive().
struct Inbox {
    /// An array that there was no memory for, as far as it had come.
    struct Arrival {
        Envelope envelope;
        std::optional<Landing> elements;
    };

    std::map<std::pair<int, int>, Arrival> arrivals;     ///< By source and tag.
    std::map<int, std::deque<Result<Array>>> from_self;  ///< By tag.
};

}  // namespace keel::distributed
