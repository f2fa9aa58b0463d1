#include "backends/cpu/loops/gemm_loops.hpp"

#include "backends/cpu/loops/gemm_dots.hpp"
#include "backends/cpu/loops/gemm_packing.hpp"
#include "backends/cpu/loops/gemm_rows.hpp"
#include "backends/cpu/loops/gemm_tiles.hpp"

#include <cstdint>
#include <type_traits>

namespace keel::cpu {
namespace gemm {
namespace {

template <typename T>
void add(std::byte* sums, const std::byte* terms, std::int64_t count) noexcept {
    for (std::int64_t i = 0; i < count; ++i) elements<T>(sums)[i] += elements<T>(terms)[i];
}

template <typename T>
void deliver(const Product& product, const std::byte* sums) noexcept {
    const Product to = product;
    for (std::int64_t row = 0; row < to.rows; ++row) {
        for (std::int64_t column = 0; column < to.columns; ++column) {
            apply(to.effect, *elements<T>(to.target.from(row, column).data),
                  elements<T>(sums)[row * to.columns + column]);
        }
    }
}

template <typename T>
using FloatAsWideAs = std::conditional_t<sizeof(T) == sizeof(float), float, double>;

template <typename T>
constexpr GemmLoops loops_for{
    .element_bytes = sizeof(T),
    .lanes = lanes<T>,
    .tile_rows = tile_rows<T>,
    .tile_columns = tile_columns<T>,
    .dot_rows = dot_rows,
    .row_depth = row_depth,
    .cache_bytes = std::int64_t{vector_bytes == 64 ? 512 : 256} * 1024,
    .multiply_tiles = multiply_tiles<T, false>,
    .multiply_tiles_ahead = multiply_tiles<T, true>,
    .multiply_rows = multiply_rows<T>,
    .multiply_dots = multiply_dots<T>,
    .pack_left = pack_panels<FloatAsWideAs<T>, tile_rows<T>>,
    .pack_right = pack_panels<FloatAsWideAs<T>, tile_columns<T>>,
    .pack_dots = pack_dots<FloatAsWideAs<T>>,
    .add = add<T>,
    .deliver = deliver<T>,
};

}  // namespace
}  // namespace gemm

const GemmLoops* find_gemm_loops(DType dtype) noexcept {
    switch (dtype) {
        case DType::Float32: return &gemm::loops_for<float>;
        case DType::Float64: return &gemm::loops_for<double>;
        case DType::UInt32: return &gemm::loops_for<std::uint32_t>;
        case DType::UInt64: return &gemm::loops_for<std::uint64_t>;
        default: return nullptr;
    }
}

}  // namespace keel::cpu
