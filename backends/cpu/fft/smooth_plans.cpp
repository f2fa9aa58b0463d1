#include "backends/cpu/fft/host_array.hpp"
#include "backends/cpu/fft/panel_transform.hpp"
#include "backends/cpu/fft/plan.hpp"
#include "backends/cpu/fft/roots.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>
#include <cstddef>

namespace keel::cpu::fft {
namespace {

/// Gives each row a lane of one panel.
template <typename T>
class ShortPlan final : public Plan<T> {
public:
    ShortPlan(std::int64_t length, const Loops<T>& loops)
        : loops_(loops), transform_(length, loops) {}

    Needs needs() const noexcept override {
        return {.rows = loops_.lanes, .panel_bytes = transform_.panel_bytes()};
    }
    std::int64_t table_bytes() const noexcept override { return transform_.table_bytes(); }

    void run(const Batch& batch, Complex<T>* /*scratch*/, const Crew& crew) const override {
        const auto* from = static_cast<const Complex<T>*>(batch.from);
        auto* to = static_cast<Complex<T>*>(batch.to);
        const Panel<T> panel = transform_.panel(crew.own_panels());
        loops_.load_rows(panel, {from, panel.length, batch.rows}, batch.direction);
        transform_.run(panel);
        loops_.store_rows({to, panel.length, batch.rows}, panel, batch.direction, {});
    }

private:
    const Loops<T>& loops_;
    PanelTransform<T> transform_;
};

/// Takes one row as a matrix: transforms its columns, twists them, stores them as rows, and then
/// transforms the columns of that in place. So it crosses memory twice, however long it is.
template <typename T>
class SplitPlan final : public Plan<T> {
public:
    SplitPlan(std::int64_t height, std::int64_t width, const Loops<T>& loops)
        : loops_(loops),
          first_(height, loops),
          second_(width, loops),
          band_(band_for(height * width, loops.lanes)),
          twist_of_points_(divide_rounding_up(width, loops.lanes) * height),
          twist_of_lanes_(2 * loops.lanes * height) {
        // Number `k` of column `c + lane` is twisted by the root to the power of k · (c + lane).
        const Roots roots(height * width);
        Complex<T>* next = twist_of_points_.data();
        for (std::int64_t column = 0; column < width; column += loops.lanes) {
            for (std::int64_t k = 0; k < height; ++k) *next++ = roots.at<T>(k * column);
        }
        for (std::int64_t k = 0; k < height; ++k) {
            for (int lane = 0; lane < loops.lanes; ++lane) {
                const Complex<T> root = roots.at<T>(k * lane);
                twist_of_lanes_[2 * k * loops.lanes + lane] = root.real;
                twist_of_lanes_[(2 * k + 1) * loops.lanes + lane] = root.imag;
            }
        }
    }

    Needs needs() const noexcept override {
        const std::int64_t largest = std::max(first_.panel_bytes(), second_.panel_bytes());
        return {.panel_bytes = band_ / loops_.lanes * largest};
    }
    std::int64_t table_bytes() const noexcept override {
        return first_.table_bytes() + second_.table_bytes() + twist_of_points_.bytes() +
               twist_of_lanes_.bytes();
    }

    void run(const Batch& batch, Complex<T>* /*scratch*/, const Crew& crew) const override {
        crew.share(second_.length(), band_,
                   [&](std::int64_t first, std::int64_t last, std::byte* panels) {
                       begin_columns(batch, first, last, panels);
                   });
        crew.share(first_.length(), band_,
                   [&](std::int64_t first, std::int64_t last, std::byte* panels) {
                       finish_columns(batch, first, last, panels);
                   });
    }

private:
    // How many columns to take at once. Main memory is slow to give less than a few cache lines.
    static std::int64_t band_for(std::int64_t length, int lanes) noexcept {
        constexpr std::int64_t number_bytes = sizeof(Complex<T>);
        if (length * number_bytes <= 512 * 1024) return lanes;
        return std::max<std::int64_t>(lanes, 256 / number_bytes);
    }

    // Between the two steps, the parts stay as the butterflies have them, swapped or not.
    void begin_columns(const Batch& batch, std::int64_t first, std::int64_t last,
                       std::byte* panels) const noexcept {
        const auto* from = static_cast<const Complex<T>*>(batch.from);
        auto* to = static_cast<Complex<T>*>(batch.to);
        const std::int64_t height = first_.length();
        loops_.load_columns(first_.panel(panels), {from + first, second_.length(), last - first},
                            batch.direction);
        for (std::int64_t column = first; column < last; column += loops_.lanes) {
            const Panel<T> panel = first_.panel(panels);
            first_.run(panel);
            loops_.store_rows(
                {to + column * height, height, std::min<std::int64_t>(last - column, loops_.lanes)},
                panel, Direction::Forward,
                {twist_of_points_.data() + column / loops_.lanes * height, twist_of_lanes_.data()});
            panels += first_.panel_bytes();
        }
    }

    void finish_columns(const Batch& batch, std::int64_t first, std::int64_t last,
                        std::byte* panels) const noexcept {
        Complex<T>* columns = static_cast<Complex<T>*>(batch.to) + first;
        const Panel<T> band = second_.panel(panels);
        loops_.load_columns(band, {columns, first_.length(), last - first}, Direction::Forward);
        for (std::int64_t column = first; column < last; column += loops_.lanes) {
            second_.run(second_.panel(panels));
            panels += second_.panel_bytes();
        }
        loops_.store_columns({columns, first_.length(), last - first}, band, batch.direction);
    }

    const Loops<T>& loops_;
    PanelTransform<T> first_;
    PanelTransform<T> second_;
    std::int64_t band_;
    HostArray<Complex<T>> twist_of_points_;
    HostArray<T> twist_of_lanes_;
};

// The shorter side of the matrix that leaves few lanes idle, and has small panels.
std::int64_t best_side(std::int64_t length, int lanes) noexcept {
    const auto cost = [&](std::int64_t side) {
        const std::int64_t other = length / side;
        return side * round_up(other, lanes) + other * round_up(side, lanes) +
               lanes * (side + other);
    };
    std::int64_t best = 1;
    for (std::int64_t side = 2; side * side <= length; ++side) {
        if (length % side == 0 && cost(side) < cost(best)) best = side;
    }
    return best;
}

}  // namespace

template <typename T>
std::unique_ptr<Plan<T>> plan_smooth(std::int64_t length, const Loops<T>& loops) {
    // A row that is alone wastes the other lanes, but so would a matrix of so few numbers.
    if (length <= max_radix || length < loops.lanes * loops.lanes) {
        return std::make_unique<ShortPlan<T>>(length, loops);
    }
    const std::int64_t side = best_side(length, loops.lanes);
    return std::make_unique<SplitPlan<T>>(side, length / side, loops);
}

template std::unique_ptr<Plan<float>> plan_smooth(std::int64_t, const Loops<float>&);
template std::unique_ptr<Plan<double>> plan_smooth(std::int64_t, const Loops<double>&);

}  // namespace keel::cpu::fft
