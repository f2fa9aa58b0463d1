#pragma once

#include "backends/cpu/fft/crew.hpp"
#include "backends/cpu/fft/panel_transform.hpp"
#include "backends/cpu/loops/fft_loops.hpp"

#include <keel/backend.hpp>

#include <cstdint>
#include <memory>

namespace keel::cpu::fft {

/// What a plan asks of whoever runs it.
struct Needs {
    std::int64_t rows = 1;         ///< The most that one run() takes, which is also the fastest.
    std::int64_t scratch = 0;      ///< In complex numbers.
    std::int64_t panel_bytes = 0;  ///< For each worker.
};

/// Rows that follow one another without gaps. The two sides do not overlap.
struct Batch {
    const void* from;
    void* to;
    std::int64_t rows;
    Direction direction;
};

/// The tables and the method for unscaled transforms of one length. Only the length decides the
/// method, so a row's bits depend on neither the batch nor the threads. Thread-safe.
template <typename T>
class Plan : public Interface {
public:
    virtual Needs needs() const noexcept = 0;
    virtual std::int64_t table_bytes() const noexcept = 0;
    virtual void run(const Batch& batch, Complex<T>* scratch, const Crew& crew) const = 0;
};

// These are for float and double, and throw std::bad_alloc.

/// Between complex rows, for a length that is_smooth(). It needs no scratch.
template <typename T>
std::unique_ptr<Plan<T>> plan_smooth(std::int64_t length, const Loops<T>& loops);

/// Between complex rows, for any length, but several times slower.
template <typename T>
std::unique_ptr<Plan<T>> plan_bluestein(std::int64_t length, const Loops<T>& loops);

/// The better of those two.
template <typename T>
std::unique_ptr<Plan<T>> plan_complex(std::int64_t length, const Loops<T>& loops) {
    return is_smooth(length) ? plan_smooth(length, loops) : plan_bluestein(length, loops);
}

/// Forward from real rows to their first `length / 2 + 1` frequencies, and in the inverse back.
template <typename T>
std::unique_ptr<Plan<T>> plan_real(std::int64_t length, const Loops<T>& loops);

}  // namespace keel::cpu::fft
