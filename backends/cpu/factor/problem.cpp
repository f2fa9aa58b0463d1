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

constexpr std::int64_t square_side = 64;

// In bands, so that each cache line of the source is used up while it is at hand.
template <typename From, typename To>
void transpose_square(const From* from, std::int64_t from_step, std::int64_t lines,
                      std::int64_t length, To* to, std::int64_t to_step) noexcept {
    for (std::int64_t first = 0; first < lines; first += line_rows) {
        const std::int64_t last = std::min(first + line_rows, lines);
        for (std::int64_t j = 0; j < length; ++j) {
            for (std::int64_t i = first; i < last; ++i) {
                to[j * to_step + i] = static_cast<To>(from[i * from_step + j]);
            }
        }
    }
}

template <typename From, typename To>
[[gnu::noinline]] void transpose_large(const Crew& crew, const From* from, std::int64_t lines,
                                       std::int64_t length, To* to) {
    const auto transpose_part = [&](std::int64_t first, std::int64_t count, const Crew& /*alone*/) {
        for (std::int64_t j = first; j < first + count; j += square_side) {
            for (std::int64_t i = 0; i < lines; i += square_side) {
                transpose_square(from + i * length + j, length, std::min(square_side, lines - i),
                                 std::min(square_side, first + count - j), to + j * lines + i,
                                 lines);
            }
        }
    };
    crew.share_columns(length, lines, transpose_part);
}

template <typename From, typename To>
void transpose(const Crew& crew, const From* from, std::int64_t lines, std::int64_t length,
               To* to) {
    if (lines == 1 || length == 1) {
        std::transform(from, from + lines * length, to, [](From x) { return static_cast<To>(x); });
    } else if (lines <= square_side && length <= square_side) {
        transpose_square(from, length, lines, length, to, lines);
    } else {
        transpose_large(crew, from, lines, length, to);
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
        transpose(crew_, elements_of<Single<T>>(binding, first), m(), matrix.columns(), to);
    } else {
        transpose(crew_, elements_of<T>(binding, first), m(), matrix.columns(), to);
    }
    return matrix;
}

template <typename T>
void Problem::store(std::size_t output, std::span<const T> columns, std::int64_t rows) const {
    const kernels::Binding& binding = arguments_.outputs[output];
    const std::int64_t size = std::ssize(columns);
    if (real_dtype(kernel_.outputs[output].dtype) == float32) {
        transpose(crew_, columns.data(), size / rows, rows,
                  elements_of<Single<T>>(binding, place_ * size));
    } else {
        transpose(crew_, columns.data(), size / rows, rows, elements_of<T>(binding, place_ * size));
    }
}

template Matrix<double> Problem::load(std::size_t) const;
template Matrix<Complex> Problem::load(std::size_t) const;
template void Problem::store(std::size_t, std::span<const double>, std::int64_t) const;
template void Problem::store(std::size_t, std::span<const Complex>, std::int64_t) const;
template void Problem::store(std::size_t, std::span<const std::int64_t>, std::int64_t) const;

}  // namespace keel::cpu::factor
