#pragma once

#include <keel/kernel.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace keel::cpu {

/// Scans values as they arrive, in the order that kernels::scan_radix states: one row, or several
/// side by side. For each level it keeps that rule's `before` and `within`.
template <typename T, kernels::Combiner How>
class Scanner {
public:
    static constexpr T neutral = static_cast<T>(How == kernels::Combiner::Sum ? -0.0 : 1.0);

    /// How many elements of working memory each row of this length needs.
    static std::int64_t memory_per_row(std::int64_t length) noexcept {
        const int bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length)));
        return 2 * (bits / std::countr_zero(unsigned{radix}) + 1);
    }

    Scanner(T* memory, std::int64_t rows) noexcept : memory_(memory), rows_(rows) {}

    /// `start` combines all that came before. That must have been a multiple of a power of the
    /// radix which is at least as much as will follow.
    void restart(T start = neutral) noexcept {
        start_ = start;
        seen_ = 0;
        top_ = 0;
        begin_level(0);
    }

    /// Takes the next values of a single row, and calls `give(i, result)` for each.
    template <typename Give>
    void scan(const T* values, std::int64_t count, Give give) noexcept {
        for (std::int64_t done = 0; done < count;) {
            const bool has_whole_run = seen_ % radix == 0 && count - done >= radix;
            done = has_whole_run ? scan_runs(values, done, count, give)
                                 : scan_in_run(values, done, count, give);
        }
    }

    /// Likewise, but gives no results.
    void take(const T* values, std::int64_t count) noexcept {
        scan(values, count, [](std::int64_t /*place*/, T /*result*/) {});
    }

    /// Takes the next value of each row.
    void scan_across(const T* values, T* out) noexcept {
        const T* const earlier = before(0);
        T* const partial = within(0);
        const std::int64_t rows = rows_;
        for (std::int64_t i = 0; i < rows; ++i) {
            partial[i] = combine(partial[i], values[i]);
            out[i] = combine(earlier[i], partial[i]);
        }
        advance(1, rows);
    }

    /// Of a single row: what comes before its next value.
    T so_far() const noexcept { return combine(*before(0), *within(0)); }

private:
    static constexpr std::int64_t radix = kernels::scan_radix;

    static T combine(T a, T b) noexcept {
        // Narrow integers would be promoted to int, whose products overflow.
        using Wide = std::common_type_t<T, unsigned>;
        return static_cast<T>(How == kernels::Combiner::Sum ? Wide{a} + b : Wide{a} * b);
    }

    T* before(int level) const noexcept { return memory_ + (2 * level * rows_); }
    T* within(int level) const noexcept { return before(level) + rows_; }

    void begin_level(int level) noexcept {
        std::fill_n(before(level), rows_, start_);
        std::fill_n(within(level), rows_, neutral);
    }

    // These two go on from `i` as far as they can, and return where that is.
    template <typename Give>
    std::int64_t scan_in_run(const T* values, std::int64_t i, std::int64_t count,
                             Give give) noexcept {
        const std::int64_t taken = std::min(count - i, radix - seen_ % radix);
        const T earlier = *before(0);
        T partial = *within(0);
        for (const std::int64_t end = i + taken; i < end; ++i) {
            // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `end` is at most `count`.
            partial = combine(partial, values[i]);
            give(i, combine(earlier, partial));
        }
        *within(0) = partial;
        advance(taken, 1);
        return i;
    }

    // Whole runs, with the level above them in registers. No run's `within` waits for another's, so
    // the processor overlaps them.
    template <typename Give>
    std::int64_t scan_runs(const T* values, std::int64_t i, std::int64_t count,
                           Give give) noexcept {
        const std::int64_t runs = std::min((count - i) / radix, radix - seen_ / radix % radix);
        if (top_ == 0) begin_level(top_ = 1);
        const T above = *before(1);
        T totals = *within(1);
        T partial = neutral;
        for (std::int64_t run = 0; run < runs; ++run, i += radix) {
            totals = combine(totals, std::exchange(partial, neutral));
            const T earlier = combine(above, totals);
#pragma GCC unroll 16
            for (std::int64_t j = 0; j < radix; ++j) {
                partial = j == 0 ? values[i] : combine(partial, values[i + j]);
                give(i + j, combine(earlier, partial));
            }
        }
        *within(1) = totals;
        *within(0) = partial;
        advance(runs * radix, 1);
        return i;
    }

    // Finished runs carry upwards as in a counter, and what comes before the next goes down.
    void advance(std::int64_t count, std::int64_t rows) noexcept {
        seen_ += count;
        int level = 0;
        for (std::int64_t rest = seen_; rest % radix == 0; rest /= radix) {
            if (++level > top_) begin_level(top_ = level);
            for (std::int64_t i = 0; i < rows; ++i) {
                within(level)[i] = combine(within(level)[i], within(level - 1)[i]);
            }
        }
        for (int lower = 0; lower < level; ++lower) {
            for (std::int64_t i = 0; i < rows; ++i) {
                before(lower)[i] = combine(before(level)[i], within(level)[i]);
                within(lower)[i] = neutral;
            }
        }
    }

    T* memory_;
    std::int64_t rows_;
    T start_ = neutral;
    std::int64_t seen_ = 0;
    int top_ = 0;
};

}  // namespace keel::cpu
