// Fourier transforms in complex128, against a textbook radix-2 transform on one thread of the host.
// That cannot take a prime length, and gets the power of two just above it. Each of many rows
// is the same signal.

#include "benchmarks/harness/check.hpp"
#include "benchmarks/workloads.hpp"

#include <fmt/format.h>

#include <bit>
#include <complex>
#include <cstddef>
#include <memory>
#include <numbers>
#include <string_view>
#include <vector>

namespace keel::bench {
namespace {

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;

double part_of(std::size_t count, std::size_t whole) {
    return static_cast<double>(count) / static_cast<double>(whole);
}

Complex root_of_unity(std::size_t k, std::size_t length) {
    return std::polar(1.0, -2 * std::numbers::pi * part_of(k, length));
}

/// Cooley and Tukey's, with its tables made beforehand.
class RadixTwo {
public:
    explicit RadixTwo(std::size_t length) : reversed_(length), roots_(length), out_(length) {
        for (std::size_t i = 1; i < length; ++i) {
            reversed_[i] = reversed_[i / 2] / 2 + i % 2 * (length / 2);
        }
        for (std::size_t half = 1; half < length; half *= 2) {
            for (std::size_t k = 0; k < half; ++k) roots_[half + k] = root_of_unity(k, 2 * half);
        }
    }

    const Signal& transform(const Signal& signal) {
        const std::size_t length = out_.size();
        for (std::size_t i = 0; i < length; ++i) out_[i] = signal[reversed_[i]];
        for (std::size_t half = 1; half < length; half *= 2) {
            for (std::size_t start = 0; start < length; start += 2 * half) {
                for (std::size_t k = 0; k < half; ++k) {
                    const Complex odd = roots_[half + k] * out_[start + half + k];
                    out_[start + half + k] = out_[start + k] - odd;
                    out_[start + k] += odd;
                }
            }
        }
        return out_;
    }

private:
    std::vector<std::size_t> reversed_;
    Signal roots_;
    Signal out_;
};

// The signal is a fading tone, whose spectrum is a geometric sum that is nowhere zero.
constexpr Complex exponent(-3, 1000);

Signal fading_tone(std::size_t length) {
    Signal signal(length);
    for (std::size_t i = 0; i < length; ++i) signal[i] = std::exp(exponent * part_of(i, length));
    return signal;
}

void check_spectrum(std::string_view what, const Signal& spectrum, std::size_t length) {
    const Complex ratio = std::exp(exponent * part_of(1, length));
    std::vector<double> errors(spectrum.size());
    for (std::size_t k = 0; k < spectrum.size(); ++k) {
        const Complex exact = (1.0 - std::exp(exponent)) / (1.0 - ratio * root_of_unity(k, length));
        errors[k] = std::abs(spectrum[k] / exact - 1.0);
    }
    check(what, errors, std::vector<double>(length), 1e-8);
}

Contest prepare(std::size_t rows, std::size_t length, const Machine& machine) {
    const Array tone = asarray(fading_tone(length), machine.session);
    const Array x = eval(broadcast_to(tone, {rows, length}) * 1);
    const std::size_t power = std::bit_ceil(length);
    const auto textbook = std::make_shared<RadixTwo>(power);
    const Signal signal = fading_tone(power);
    Contest contest{
        .keel = [=] { return fft::fft(x); },
        .baseline =
            [=] {
                for (std::size_t row = 0; row < rows; ++row) textbook->transform(signal);
            },
        .baseline_name = fmt::format("textbook radix 2, of {}", power),
    };
    check_spectrum("Keel's relative error", contest.keel()(-1).to_vector<Complex>(), length);
    check_spectrum("the baseline's relative error", textbook->transform(signal), power);
    return contest;
}

}  // namespace

void add_fft(Workloads& workloads) {
    const auto add_length = [&](const char* name, std::size_t length, std::size_t rows = 1) {
        workloads.push_back({.name = name, .prepare = [=](const Machine& on) {
                                 return prepare(rows, length, on);
                             }});
    };
    add_length("fft/power_of_two/1K", 1024);
    add_length("fft/power_of_two/64K", 65'536);
    add_length("fft/power_of_two/1M", 1'048'576);
    add_length("fft/prime/64K", 65'521);
    add_length("fft/prime/1M", 1'048'573);
    add_length("fft/rows/16Kx64", 64, 16'384);
}

}  // namespace keel::bench
