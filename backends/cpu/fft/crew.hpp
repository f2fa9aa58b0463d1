#pragma once

#include "backends/cpu/thread_pool.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace keel::cpu::fft {

/// Who works on a transform: the calling thread or a whole pool, each worker with room for panels.
/// The work is cut in the same way for both, so they give the same bits.
class Crew {
public:
    explicit Crew(std::byte* panels) noexcept : panels_(panels) {}
    Crew(ThreadPool& pool, std::byte* panels, std::int64_t bytes_each) noexcept
        : pool_(&pool), panels_(panels), bytes_each_(bytes_each) {}

    /// The calling thread's room, outside share().
    std::byte* own_panels() const noexcept { return panels_; }

    /// Covers `[0, count)` with calls `body(first, last, panels)`, for at most `size` at once.
    template <typename Body>
    void share(std::int64_t count, std::int64_t size, const Body& body) const {
        const auto run = [&](std::int64_t first, int worker) {
            body(first, std::min(first + size, count), panels_ + worker * bytes_each_);
        };
        if (pool_ == nullptr) {
            for (std::int64_t first = 0; first < count; first += size) run(first, 0);
            return;
        }
        pool_->parallel_for(divide_rounding_up(count, size),
                            [&](std::int64_t task, int worker) { run(task * size, worker); });
    }

    /// Likewise with `body(first, last)`, for a few operations on each of `count` numbers.
    template <typename Body>
    void sweep(std::int64_t count, const Body& body) const {
        share(count, 8192, [&](std::int64_t first, std::int64_t last, std::byte* /*panels*/) {
            body(first, last);
        });
    }

private:
    ThreadPool* pool_ = nullptr;
    std::byte* panels_;
    std::int64_t bytes_each_ = 0;
};

}  // namespace keel::cpu::fft
