#include "backends/cpu/fft/panel_transform.hpp"

#include "backends/cpu/fft/roots.hpp"

#include <algorithm>
#include <functional>

namespace keel::cpu::fft {
namespace {

// Up to this size, points stay in the first cache from one pass to the next.
constexpr std::int64_t cached_bytes = 32 * 1024;

// The largest comes first, since the first pass needs no twiddles.
std::vector<int> radices_of(std::int64_t length) {
    std::vector<int> radices;
    const auto take = [&](int radix) {
        radices.push_back(radix);
        length /= radix;
    };
    for (int radix = 3; radix <= max_radix; radix += 2) {
        while (length % radix == 0) take(radix);
    }
    while (length >= 8 && length != 16) take(8);
    while (length >= 4) take(4);
    if (length == 2) take(2);
    std::ranges::sort(radices, std::greater());
    return radices;
}

}  // namespace

bool is_smooth(std::int64_t length) noexcept {
    for (int factor = 2; factor <= max_radix; ++factor) {
        while (length % factor == 0) length /= factor;
    }
    return length == 1;
}

// The passes have fewer twiddles than the length, and their radices add up to at most the length.
template <typename T>
PanelTransform<T>::PanelTransform(std::int64_t length, const Loops<T>& loops)
    : loops_(loops), length_(length), factors_(2 * length), places_(length) {
    const Roots roots(length);
    Complex<T>* next = factors_.data();
    std::int64_t span = 1;
    for (const int radix : radices_of(length)) {
        passes_.push_back({radix, span, next + radix, next});
        for (int q = 0; q < radix; ++q) *next++ = roots.at<T>(length / radix * q);
        const std::int64_t step = length / (span * radix);
        for (std::int64_t k = 0; k < span; ++k) {
            for (int q = 1; q < radix; ++q) *next++ = roots.at<T>(step * k * q);
        }
        span *= radix;
    }
    // The last pass joins the subsequences of every radix-th element, and so on down.
    for (std::int64_t element = 0; element < length; ++element) {
        std::int64_t place = 0;
        std::int64_t rest = element;
        for (auto pass = passes_.rbegin(); pass != passes_.rend(); ++pass) {
            place += rest % pass->radix * pass->span;
            rest /= pass->radix;
        }
        places_[element] = static_cast<std::int32_t>(place);
    }
}

template <typename T>
void PanelTransform<T>::run_passes(T* points, std::int64_t length,
                                   std::size_t count) const noexcept {
    if (length * point_bytes() <= cached_bytes) {
        for (std::size_t i = 0; i < count; ++i) loops_.run_pass(points, length, passes_[i]);
        return;
    }
    const Pass<T>& last = passes_[count - 1];
    for (std::int64_t first = 0; first < length; first += last.span) {
        run_passes(points + first * 2 * loops_.lanes, last.span, count - 1);
    }
    loops_.run_pass(points, length, last);
}

template class PanelTransform<float>;
template class PanelTransform<double>;

}  // namespace keel::cpu::fft
