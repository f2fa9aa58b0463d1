#pragma once

#include <keel/profiler.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

namespace keel::profile {

/// Sums events by kernel, and writes the sums in at most 100 columns.
class Table {
public:
    /// Once there are `most_rows`, further kernels share one row.
    explicit Table(std::size_t most_rows = SIZE_MAX) noexcept : most_rows_(most_rows) {}

    void add(const ProfileEvent& event);
    bool empty() const noexcept { return rows_.empty(); }
    void clear() noexcept { rows_.clear(); }

    /// `seconds` is the time in which the events took place.
    std::string text(double seconds) const;

private:
    struct Row {
        std::string device;
        std::int64_t count = 0;
        double seconds = 0;
        double compile_seconds = 0;
        double bytes = 0;
    };
    using Key = std::pair<std::int64_t, std::string>;  // A kernel's number, and its name.

    std::size_t most_rows_;
    std::map<Key, Row> rows_;
};

}  // namespace keel::profile
