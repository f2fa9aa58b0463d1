#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <optional>

namespace keel {

struct CumulativeOptions {
    std::optional<DType> dtype{};  ///< As for sum().
    bool include_initial = false;  ///< Puts a 0, or for products a 1, in front.
};

// The axis may be left out only if the array has at most one.
KEEL_API Array cumulative_sum(const Array& x, OptionalAxis axis = {},
                              const CumulativeOptions& options = {});
KEEL_API Array cumulative_prod(const Array& x, OptionalAxis axis = {},
                               const CumulativeOptions& options = {});

struct DiffOptions {
    std::int64_t n = 1;  ///< How many times to take differences.
    /// Joined to the array first. A 0-d one stands for a slice of that value.
    std::optional<Array> prepend{};
    std::optional<Array> append{};
};

/// Each element minus the one before it; for bool, whether they differ.
KEEL_API Array diff(const Array& x, Axis axis = -1, const DiffOptions& options = {});

}  // namespace keel
