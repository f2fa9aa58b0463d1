#include "backends/cpu/factor/problem.hpp"

#include "base/dtype_traits.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>

namespace keel::cpu::factor {
namespace {

template <typename T>
using Single = std::conditional_t<std::is_same_v<T, Complex>, std::complex<float>, float>;

template <typename Stored>
Stored* elements_of(const kernels::Binding& binding, std::int64_t first) noexcept {
    return std::bit_cast<Stored*>(binding.memory) + binding.offset + first;
}

// In bands, so that each cache line of the source is used up while it is at hand.
template <typename From, typename To>
void transpose(const From* from, std::int64_t lines, std::int64_t length, To* to) noexcept {
    constexpr std::int64_t band = 16;
    for (std::int64_t first = 0; first < lines; first += band) {
        const std::int64_t last = std::min(first + band, lines);
        for (std::int64_t j = 0; j < length; ++j) {
            for (std::int64_t i = first; i < last; ++i) {
                to[j * lines + i] = static_cast<To>(from[i * length + j]);
            }
        }
    }
}

}  // namespace

template <typename T>
Matrix<T> Problem::load(std::size_t input) const {
    Matrix<T> matrix(m(), input == 0 ? n() : r());
    const kernels::Binding& binding = arguments_.inputs[input];
    const std::int64_t first = place_ * std::ssize(matrix.elements());
    T* const to = matrix.elements().data();
    if (real_dtype(kernel_.inputs[input].dtype) == float32) {
        transpose(elements_of<Single<T>>(binding, first), m(), matrix.columns(), to);
    } else {
        transpose(elements_of<T>(binding, first), m(), matrix.columns(), to);
    }
    return matrix;
}

template <typename T>
void Problem::store(std::size_t output, std::span<const T> columns,
                    std::int64_t rows) const noexcept {
    const kernels::Binding& binding = arguments_.outputs[output];
    const std::int64_t size = std::ssize(columns);
    if (real_dtype(kernel_.outputs[output].dtype) == float32) {
        transpose(columns.data(), size / rows, rows,
                  elements_of<Single<T>>(binding, place_ * size));
    } else {
        transpose(columns.data(), size / rows, rows, elements_of<T>(binding, place_ * size));
    }
}

template Matrix<double> Problem::load(std::size_t) const;
template Matrix<Complex> Problem::load(std::size_t) const;
template void Problem::store(std::size_t, std::span<const double>, std::int64_t) const noexcept;
template void Problem::store(std::size_t, std::span<const Complex>, std::int64_t) const noexcept;
template void Problem::store(std::size_t, std::span<const std::int64_t>,
                             std::int64_t) const noexcept;

}  // namespace keel::cpu::factor
