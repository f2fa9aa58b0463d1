#pragma once

#include "backends/cpu/fft/plan.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace keel::cpu::fft {

/// Keeps the plans that were used last. One thread at a time.
template <typename T>
class PlanCache {
public:
    static constexpr std::size_t max_plans = 32;
    static constexpr std::int64_t max_bytes = std::int64_t{64} << 20;

    /// The plan for this length, from `make()` if there is none. One that is larger than the whole
    /// cache is not kept, and displaces nothing.
    template <typename Make>
    std::shared_ptr<const Plan<T>> find(std::int64_t length, const Make& make) {
        const auto found = std::ranges::find(entries_, length, &Entry::length);
        if (found != entries_.end()) {
            std::rotate(entries_.begin(), found, found + 1);
            return entries_.front().plan;
        }
        std::shared_ptr<const Plan<T>> plan = make();
        if (plan->table_bytes() > max_bytes) return plan;
        entries_.insert(entries_.begin(), {length, plan});
        bytes_ += plan->table_bytes();
        while (entries_.size() > max_plans || bytes_ > max_bytes) {
            bytes_ -= entries_.back().plan->table_bytes();
            entries_.pop_back();
        }
        return plan;
    }

private:
    struct Entry {
        std::int64_t length;
        std::shared_ptr<const Plan<T>> plan;
    };

    std::vector<Entry> entries_;  // The latest first.
    std::int64_t bytes_ = 0;
};

}  // namespace keel::cpu::fft
