#include "backends/cpu/fft/host_array.hpp"
#include "backends/cpu/fft/plan.hpp"
#include "backends/cpu/fft/roots.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>

// Two real rows could share one complex transform, but each would then get some of the other's
// rounding errors, and its NaNs.

namespace keel::cpu::fft {
namespace {

// Scratch comes in whole cache lines, so that what follows it is aligned too.
std::int64_t aligned(std::int64_t numbers) noexcept {
    return round_up(numbers, 8);
}

/// Takes each pair of samples as one complex number.
template <typename T>
class EvenPlan final : public Plan<T> {
public:
    EvenPlan(std::int64_t length, const Loops<T>& loops)
        : loops_(loops),
          half_(length / 2),
          inner_(plan_complex(half_, loops)),
          room_(aligned(inner_->needs().rows * half_)),
          factors_(half_ / 2 + 1) {
        const Roots roots(length);
        for (std::int64_t k = 0; k <= half_ / 2; ++k) {
            const Complex<T> root = roots.at<T>(k);
            factors_[k] = {root.imag, -root.real};
        }
    }

    Needs needs() const noexcept override {
        Needs needs = inner_->needs();
        needs.scratch += room_;
        return needs;
    }
    std::int64_t table_bytes() const noexcept override {
        return inner_->table_bytes() + factors_.bytes();
    }

    void run(const Batch& batch, Complex<T>* scratch, const Crew& crew) const override {
        if (batch.direction == Direction::Forward) {
            inner_->run({batch.from, scratch, batch.rows, batch.direction}, scratch + room_, crew);
            for (std::int64_t row = 0; row < batch.rows; ++row) {
                const Complex<T>* from = scratch + row * half_;
                Complex<T>* to = static_cast<Complex<T>*>(batch.to) + row * (half_ + 1);
                to[0] = {from->real + from->imag, 0};
                to[half_] = {from->real - from->imag, 0};
                untangle(to, from, batch.direction, crew);
            }
            return;
        }
        for (std::int64_t row = 0; row < batch.rows; ++row) {
            const Complex<T>* from = static_cast<const Complex<T>*>(batch.from) + row * (half_ + 1);
            Complex<T>* to = scratch + row * half_;
            to[0] = {from[0].real + from[half_].real, from[0].real - from[half_].real};
            untangle(to, from, batch.direction, crew);
        }
        inner_->run({scratch, batch.to, batch.rows, batch.direction}, scratch + room_, crew);
    }

private:
    void untangle(Complex<T>* to, const Complex<T>* from, Direction direction,
                  const Crew& crew) const {
        crew.sweep(half_ / 2, [&](std::int64_t first, std::int64_t last) {
            loops_.untangle(to, from, factors_.data(), half_, first + 1, last + 1, direction);
        });
    }

    const Loops<T>& loops_;
    std::int64_t half_;
    std::unique_ptr<Plan<T>> inner_;
    std::int64_t room_;
    HostArray<Complex<T>> factors_;
};

/// Transforms the whole signal as a complex one.
template <typename T>
class OddPlan final : public Plan<T> {
public:
    OddPlan(std::int64_t length, const Loops<T>& loops)
        : length_(length),
          kept_(length / 2 + 1),
          inner_(plan_complex(length, loops)),
          room_(aligned(inner_->needs().rows * length)) {}

    Needs needs() const noexcept override {
        Needs needs = inner_->needs();
        needs.scratch += 2 * room_;
        return needs;
    }
    std::int64_t table_bytes() const noexcept override { return inner_->table_bytes(); }

    void run(const Batch& batch, Complex<T>* scratch, const Crew& crew) const override {
        const bool is_forward = batch.direction == Direction::Forward;
        Complex<T>* result = scratch + room_;
        if (is_forward) {
            widen_signals(scratch, static_cast<const T*>(batch.from), batch.rows, crew);
        } else {
            mirror_spectra(scratch, static_cast<const Complex<T>*>(batch.from), batch.rows, crew);
        }
        inner_->run({scratch, result, batch.rows, batch.direction}, result + room_, crew);
        if (is_forward) {
            halve_spectra(static_cast<Complex<T>*>(batch.to), result, batch.rows, crew);
        } else {
            narrow_signals(static_cast<T*>(batch.to), result, batch.rows, crew);
        }
    }

private:
    void widen_signals(Complex<T>* to, const T* from, std::int64_t rows, const Crew& crew) const {
        crew.sweep(rows * length_, [=](std::int64_t first, std::int64_t last) {
            for (std::int64_t i = first; i < last; ++i) to[i] = {from[i], 0};
        });
    }

    void narrow_signals(T* to, const Complex<T>* from, std::int64_t rows, const Crew& crew) const {
        crew.sweep(rows * length_, [=](std::int64_t first, std::int64_t last) {
            for (std::int64_t i = first; i < last; ++i) to[i] = from[i].real;
        });
    }

    void halve_spectra(Complex<T>* to, const Complex<T>* from, std::int64_t rows,
                       const Crew& crew) const {
        for (; rows > 0; --rows, from += length_, to += kept_) {
            crew.sweep(kept_, [=](std::int64_t first, std::int64_t last) {
                std::copy(from + first, from + last, to + first);
            });
            to->imag = 0;
        }
    }

    void mirror_spectra(Complex<T>* to, const Complex<T>* from, std::int64_t rows,
                        const Crew& crew) const {
        for (; rows > 0; --rows, from += kept_, to += length_) {
            to[0] = {from->real, 0};
            crew.sweep(kept_ - 1, [&](std::int64_t first, std::int64_t last) {
                for (std::int64_t k = first + 1; k <= last; ++k) {
                    to[k] = from[k];
                    to[length_ - k] = {from[k].real, -from[k].imag};
                }
            });
        }
    }

    std::int64_t length_;
    std::int64_t kept_;
    std::unique_ptr<Plan<T>> inner_;
    std::int64_t room_;
};

}  // namespace

template <typename T>
std::unique_ptr<Plan<T>> plan_real(std::int64_t length, const Loops<T>& loops) {
    if (length % 2 == 0) return std::make_unique<EvenPlan<T>>(length, loops);
    return std::make_unique<OddPlan<T>>(length, loops);
}

template std::unique_ptr<Plan<float>> plan_real(std::int64_t, const Loops<float>&);
template std::unique_ptr<Plan<double>> plan_real(std::int64_t, const Loops<double>&);

}  // namespace keel::cpu::fft
