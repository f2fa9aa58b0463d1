#pragma once

#include "backends/cpu/fft/host_array.hpp"
#include "backends/cpu/loops/fft_loops.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace keel::cpu::fft {

/// Whether no prime factor is beyond max_radix.
bool is_smooth(std::int64_t length) noexcept;

/// The forward transform of the signals in a panel, in place, for one smooth length.
template <typename T>
class PanelTransform {
public:
    PanelTransform(std::int64_t length, const Loops<T>& loops);

    std::int64_t length() const noexcept { return length_; }
    std::int64_t panel_bytes() const noexcept { return length_ * point_bytes(); }
    std::int64_t table_bytes() const noexcept { return factors_.bytes() + places_.bytes(); }

    /// A panel in this memory, which is loaded in the order that run() needs.
    Panel<T> panel(std::byte* memory) const noexcept {
        return {reinterpret_cast<T*>(memory), length_, places_.data()};
    }
    void run(const Panel<T>& panel) const noexcept {
        run_passes(panel.points, length_, passes_.size());
    }

private:
    std::int64_t point_bytes() const noexcept {
        return loops_.lanes * std::int64_t{sizeof(Complex<T>)};
    }
    void run_passes(T* points, std::int64_t length, std::size_t count) const noexcept;

    const Loops<T>& loops_;
    std::int64_t length_;
    HostArray<Complex<T>> factors_;  // What the passes point to.
    HostArray<std::int32_t> places_;
    std::vector<Pass<T>> passes_;
};

extern template class PanelTransform<float>;
extern template class PanelTransform<double>;

}  // namespace keel::cpu::fft
