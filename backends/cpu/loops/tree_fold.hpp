#pragma once

#include "backends/cpu/loops/shuffle.hpp"
#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

namespace keel::cpu {

/// Combines contiguous floats as a balanced tree of neighbours, a vector at a time. The result is
/// the same for every vector width. `Op` has an `identity<T>` that leaves every value unchanged.
template <typename T, typename Op>
class TreeFold {
public:
    static T fold(const T* values, std::int64_t count) noexcept {
        if (count <= block) return fold_block(values, static_cast<int>(count));
        const std::int64_t left = left_size(count);
        if (count == 2 * left) {
            const auto [first, second] = fold_two(values, values + left, left);
            return Op()(first, second);
        }
        const T first = fold(values, left);
        return Op()(first, fold(values + left, count - left));
    }

    /// Two runs side by side, since memory delivers two streams faster than one.
    static std::pair<T, T> fold_two(const T* a, const T* b, std::int64_t count) noexcept {
        if (count <= block) {
            return {fold_block(a, static_cast<int>(count)), fold_block(b, static_cast<int>(count))};
        }
        const std::int64_t left = left_size(count);
        const auto [a_left, b_left] = fold_two(a, b, left);
        const auto [a_right, b_right] = fold_two(a + left, b + left, count - left);
        return {Op()(a_left, a_right), Op()(b_left, b_right)};
    }

    /// Up to this many values, a run is better finished together with others.
    static constexpr int short_run = 8 * lanes<T>;

    /// Folds short runs that start `stride` apart, a vector of results at a time.
    template <int Levels = 0>
    static void fold_many(T* results, const T* values, int count, std::int64_t runs,
                          std::int64_t stride) noexcept {
        if constexpr ((width << Levels) < short_run) {
            if (count > (width << Levels)) {
                fold_many<Levels + 1>(results, values, count, runs, stride);
                return;
            }
        }
        const auto fold_all = [&](const auto& fold_one) {
            std::array<V, width> partial{};
            for (std::int64_t first = 0; first < runs; first += width) {
                const auto batch = static_cast<int>(std::min<std::int64_t>(width, runs - first));
                for (int i = 0; i < batch; ++i)
                    partial[i] = fold_one(values + ((first + i) * stride));
                const V all = subtree<width_levels, Levels>([&](int i) { return partial[i]; }, 0);
                store_first(results + first, in_order<Levels>(all), batch);
            }
        };
        if (count < (width << Levels)) {
            fold_all([count](const T* run) { return padded_subtree<Levels>(run, count); });
            return;
        }
        fold_all([](const T* run) {
            return subtree<Levels>([run](int i) { return load(run + (i * width)); }, 0);
        });
    }

private:
    using V = Vector<T>;
    static constexpr int width = lanes<T>;
    static constexpr int width_levels = std::countr_zero(unsigned{width});
    static constexpr int group = 16 / sizeof(T);
    static constexpr int block_levels = 5;
    static constexpr int block = width << block_levels;

    static std::int64_t left_size(std::int64_t count) noexcept {
        return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count - 1)));
    }

    // It does not prefetch: on Zen 4, that makes a pure read of main memory up to twice as slow.
    [[gnu::noinline]] static T fold_block(const T* values, int count) noexcept {
        if (count < block) return fold_short<0>(values, count);
        return finish<block_levels>([=](int i) { return load(values + (i * width)); });
    }

    // One level of the tree: the even members of two vectors, combined with the odd ones.
    //
    // Shuffles within 16-byte groups are the cheap ones, so the first levels pair up elements
    // within each group, and the next ones pair up whole groups. That leaves the partial results
    // permuted in between, and back in order after every `width_levels` levels.
    template <int Level>
    static V combine(V a, V b) noexcept {
        constexpr auto even = [](int i) { return even_member(Level, i); };
        constexpr auto odd = [](int i) {
            return even_member(Level, i) + (pairs_groups(Level) ? group : 1);
        };
        return Op()(shuffle<T, even>(a, b), shuffle<T, odd>(a, b));
    }

    static constexpr bool pairs_groups(int level) noexcept {
        return (1 << (level % width_levels)) >= group;
    }

    static constexpr int even_member(int level, int lane) noexcept {
        constexpr int half = group / 2;
        if (pairs_groups(level)) return (lane / group * group) + lane;
        return (lane % group / half * width) + (lane / group * group) + (lane % half * 2);
    }

    // Which partial result a lane holds after so many levels.
    static constexpr int held_by(int lane, int levels) noexcept {
        if (levels == 0) return lane;
        const int source = even_member(levels - 1, lane);
        return (held_by(source % width, levels - 1) + (source / width * width)) / 2;
    }

    template <int Levels>
    static V in_order(V vector) noexcept {
        constexpr auto holder = [](int result) {
            int lane = 0;
            while (held_by(lane, Levels) != result) ++lane;
            return lane;
        };
        return shuffle<T, holder>(vector, vector);
    }

    // The 2^Levels vectors from number `first` on, as one. They have been through `Done` levels.
    template <int Levels, int Done = 0, typename Read>
    [[gnu::always_inline]] static V subtree(const Read& read, int first) noexcept {
        if constexpr (Levels == 0) {
            return read(first);
        } else {
            const V left = subtree<Levels - 1, Done>(read, first);
            const V right = subtree<Levels - 1, Done>(read, first + (1 << (Levels - 1)));
            return combine<Done + Levels - 1>(left, right);
        }
    }

    template <int Level, int Left>
    static T collapse(V vector) noexcept {
        if constexpr (Left == 0) {
            return vector[0];
        } else {
            return collapse<Level + 1, Left - 1>(combine<Level>(vector, vector));
        }
    }

    template <int Levels, typename Read>
    [[gnu::always_inline]] static T finish(const Read& read) noexcept {
        return collapse<Levels, width_levels>(subtree<Levels>(read, 0));
    }

    template <int Levels>
    static T fold_short(const T* values, int count) noexcept {
        if constexpr (Levels < block_levels) {
            if (count > (width << Levels)) return fold_short<Levels + 1>(values, count);
        }
        return collapse<Levels, width_levels>(padded_subtree<Levels>(values, count));
    }

    // Pads with the identity. More than half of the vectors are needed.
    template <int Levels>
    [[gnu::always_inline]] static V padded_subtree(const T* values, int count) noexcept {
        const V identity = splat(Op::template identity<T>);
        const int whole = count / width;
        const int rest = count % width;
        V lane{};
        for (int i = 0; i < width; ++i) lane[i] = static_cast<T>(i);
        const V tail =
            lane < static_cast<T>(rest) ? load_first(values + (whole * width), rest) : identity;
        const auto read = [&](int i) {
            if (2 * (i + 1) <= (1 << Levels) || i < whole) return load(values + (i * width));
            return i == whole ? tail : identity;
        };
        return subtree<Levels>(read, 0);
    }
};

}  // namespace keel::cpu
