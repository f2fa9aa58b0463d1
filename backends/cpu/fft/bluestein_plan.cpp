#include "backends/cpu/fft/host_array.hpp"
#include "backends/cpu/fft/plan.hpp"
#include "backends/cpu/fft/roots.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

namespace keel::cpu::fft {
namespace {

// A length of `least` or a little more, with many factors of 2, so that it fills its panels.
std::int64_t convenient_length(std::int64_t least) noexcept {
    const auto power = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
    for (const int sixteenths : {9, 10, 12, 14}) {
        if (power / 16 * sixteenths >= least) return power / 16 * sixteenths;
    }
    return power;
}

/// jk = (j² + k² - (j - k)²) / 2 makes the transform a convolution with a chirp, which longer
/// transforms of a convenient length can do.
template <typename T>
class BluesteinPlan final : public Plan<T> {
public:
    BluesteinPlan(std::int64_t length, const Loops<T>& loops)
        : loops_(loops),
          length_(length),
          padded_(convenient_length(2 * length - 1)),
          inner_(plan_smooth(padded_, loops)),
          chirp_(length),
          response_(padded_) {
        const Roots roots(2 * length);
        const auto divisor = static_cast<double>(padded_);
        HostArray<Complex<T>> filter(padded_);
        std::fill_n(filter.data(), padded_, Complex<T>{});
        for (std::int64_t j = 0, square = 0; j < length; ++j) {
            const Complex<double> root = roots.at<double>(square);
            chirp_[j] = {static_cast<T>(root.real), static_cast<T>(root.imag)};
            filter[j] = {static_cast<T>(root.real / divisor), static_cast<T>(-root.imag / divisor)};
            if (j > 0) filter[padded_ - j] = filter[j];
            square += 2 * j + 1;
            if (square >= 2 * length) square -= 2 * length;
        }
        HostArray<std::byte> panels(inner_->needs().panel_bytes);
        inner_->run({filter.data(), response_.data(), 1, Direction::Forward}, nullptr,
                    Crew(panels.data()));
    }

    Needs needs() const noexcept override {
        return {.scratch = 2 * padded_, .panel_bytes = inner_->needs().panel_bytes};
    }
    std::int64_t table_bytes() const noexcept override {
        return inner_->table_bytes() + chirp_.bytes() + response_.bytes();
    }

    // The filter is even, so that of the inverse has the conjugate response.
    void run(const Batch& batch, Complex<T>* scratch, const Crew& crew) const override {
        const auto multiply = [&](Complex<T>* to, const Complex<T>* from, const Complex<T>* factors,
                                  std::int64_t count) {
            crew.sweep(count, [&](std::int64_t first, std::int64_t last) {
                loops_.multiply(to + first, from + first, factors + first, last - first,
                                batch.direction);
            });
        };
        Complex<T>* signal = scratch;
        Complex<T>* spectrum = scratch + padded_;
        multiply(signal, static_cast<const Complex<T>*>(batch.from), chirp_.data(), length_);
        crew.sweep(padded_ - length_, [&](std::int64_t first, std::int64_t last) {
            std::fill(signal + length_ + first, signal + length_ + last, Complex<T>{});
        });
        inner_->run({signal, spectrum, 1, Direction::Forward}, nullptr, crew);
        multiply(spectrum, spectrum, response_.data(), padded_);
        inner_->run({spectrum, signal, 1, Direction::Inverse}, nullptr, crew);
        multiply(static_cast<Complex<T>*>(batch.to), signal, chirp_.data(), length_);
    }

private:
    const Loops<T>& loops_;
    std::int64_t length_;
    std::int64_t padded_;
    std::unique_ptr<Plan<T>> inner_;
    HostArray<Complex<T>> chirp_;     // exp(-πi j² / length)
    HostArray<Complex<T>> response_;  // The spectrum of its conjugate, over the padded length.
};

}  // namespace

template <typename T>
std::unique_ptr<Plan<T>> plan_bluestein(std::int64_t length, const Loops<T>& loops) {
    return std::make_unique<BluesteinPlan<T>>(length, loops);
}

template std::unique_ptr<Plan<float>> plan_bluestein(std::int64_t, const Loops<float>&);
template std::unique_ptr<Plan<double>> plan_bluestein(std::int64_t, const Loops<double>&);

}  // namespace keel::cpu::fft
