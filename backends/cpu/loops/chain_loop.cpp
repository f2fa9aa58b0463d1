#include "backends/cpu/loops/chain_loop.hpp"

#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <array>

// GCC cannot know that a chain starts with a load, and clearing the registers would cost a link.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

namespace keel::cpu {
namespace {

/// `Count` vectors from element `at` on. If `Partial`, one vector with only `rest` elements.
template <typename T, int Count, bool Partial = false>
class Block {
public:
    Block(void* const* tiles, std::int64_t at, int rest = 0) noexcept
        : tiles_(tiles), at_(at), rest_(rest) {}

    void run(const Link* link, const Link* last) noexcept {
        using V = Vector<T>;
        for (; link != last; ++link) {
            switch (link->op) {
                case LinkOp::Load: with_tile(*link, [](V, V t) { return t; }); break;
                case LinkOp::LoadProduct: with_product(*link, [](V, V p) { return p; }); break;
                case LinkOp::LoadScaled:
                    with_tile(*link, [s = scalar(link->second_tile)](V, V t) { return t * s; });
                    break;
                case LinkOp::LoadOffset:
                    with_tile(*link, [s = scalar(link->second_tile)](V, V t) { return t + s; });
                    break;
                case LinkOp::Store: store_to(*link); break;
                case LinkOp::Add: with_tile(*link, [](V x, V t) { return x + t; }); break;
                case LinkOp::Subtract: with_tile(*link, [](V x, V t) { return x - t; }); break;
                case LinkOp::SubtractFrom: with_tile(*link, [](V x, V t) { return t - x; }); break;
                case LinkOp::Multiply: with_tile(*link, [](V x, V t) { return x * t; }); break;
                case LinkOp::Divide: with_tile(*link, [](V x, V t) { return x / t; }); break;
                case LinkOp::DivideInto: with_tile(*link, [](V x, V t) { return t / x; }); break;
                case LinkOp::AddScalar: with_scalar(*link, [](V x, V s) { return x + s; }); break;
                case LinkOp::SubtractScalar:
                    with_scalar(*link, [](V x, V s) { return x - s; });
                    break;
                case LinkOp::SubtractFromScalar:
                    with_scalar(*link, [](V x, V s) { return s - x; });
                    break;
                case LinkOp::MultiplyScalar:
                    with_scalar(*link, [](V x, V s) { return x * s; });
                    break;
                case LinkOp::DivideScalar:
                    with_scalar(*link, [](V x, V s) { return x / s; });
                    break;
                case LinkOp::DivideIntoScalar:
                    with_scalar(*link, [](V x, V s) { return s / x; });
                    break;
                case LinkOp::AddProduct: with_product(*link, [](V x, V p) { return x + p; }); break;
                case LinkOp::SubtractProduct:
                    with_product(*link, [](V x, V p) { return x - p; });
                    break;
                case LinkOp::Square: each([&](V& x, int) { x = x * x; }); break;
                case LinkOp::Negate: each([&](V& x, int) { x = -x; }); break;
                default: __builtin_unreachable();
            }
        }
    }

private:
    // Unrolled, since the accumulator stays in registers only if every index is constant.
    template <typename Step>
    void each(const Step& step) noexcept {
#pragma GCC unroll 16
        for (int i = 0; i < Count; ++i) step(accumulator_[i], i * lanes<T>);
    }

    T* tile(std::uint16_t number) const noexcept { return static_cast<T*>(tiles_[number]) + at_; }

    Vector<T> scalar(std::uint16_t number) const noexcept {
        return splat(*static_cast<const T*>(tiles_[number]));
    }

    Vector<T> read(const T* source) const noexcept {
        return Partial ? load_first(source, rest_) : load(source);
    }

    // As each(), also prefetching beyond these tiles if the link says so.
    template <typename Step, typename... Tiles>
    void stream(const Link& link, const Step& step, Tiles... tiles) noexcept {
        if (Count < 8 || !link.prefetches) {
            each(step);
            return;
        }
        each([&](Vector<T>& x, int i) {
            if (i * sizeof(T) % cache_line_bytes == 0)
                (prefetch_ahead(tiles + i, prefetch_distance), ...);
            step(x, i);
        });
    }

    template <typename Op>
    void with_tile(const Link& link, Op op) noexcept {
        const T* t = tile(link.tile);
        stream(link, [&](Vector<T>& x, int i) { x = op(x, read(t + i)); }, t);
    }

    template <typename Op>
    void with_scalar(const Link& link, Op op) noexcept {
        const Vector<T> s = scalar(link.tile);
        each([&](Vector<T>& x, int) { x = op(x, s); });
    }

    template <typename Op>
    void with_product(const Link& link, Op op) noexcept {
        const T* t = tile(link.tile);
        const T* u = tile(link.second_tile);
        stream(link, [&](Vector<T>& x, int i) { x = op(x, read(t + i) * read(u + i)); }, t, u);
    }

    void store_to(const Link& link) noexcept {
        T* t = tile(link.tile);
        stream(
            link,
            [&](Vector<T>& x, int i) { Partial ? store_first(t, x, rest_) : store(t + i, x); }, t);
    }

    void* const* tiles_;
    std::int64_t at_;
    int rest_;
    std::array<Vector<T>, Count> accumulator_;  // The first link sets it.
};

// Flattened, or the accumulator would live in memory.
template <typename T>
[[gnu::flatten]] void run_chain(const Link* first, const Link* last, void* const* tiles,
                                std::int64_t count) noexcept {
    constexpr int most = vector_registers / 2;
    constexpr std::int64_t width = lanes<T>;
    std::int64_t at = 0;
    for (; count - at >= most * width; at += most * width)
        Block<T, most>(tiles, at).run(first, last);
    for (; count - at >= 4 * width; at += 4 * width) Block<T, 4>(tiles, at).run(first, last);
    for (; at < count; at += width) {
        Block<T, 1, true>(tiles, at, static_cast<int>(std::min(width, count - at)))
            .run(first, last);
    }
}

}  // namespace

ChainLoop find_chain_loop(DType dtype) noexcept {
    if (dtype == float32) return run_chain<float>;
    return dtype == float64 ? run_chain<double> : nullptr;
}

}  // namespace keel::cpu
