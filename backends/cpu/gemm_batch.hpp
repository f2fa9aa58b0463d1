#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"

#include <keel/kernel.hpp>
#include <keel/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace keel::cpu::gemm {

/// The same sums with the operands on swapped sides, written through a transposed target.
Product transposed(const Product& product) noexcept;

/// The products that one launch of a Gemm asks for. They differ only in where they lie, and their
/// targets follow each other without gaps.
class Batch {
public:
    /// Matrices that share their right operand become one tall product, where their rows line up.
    Batch(const kernels::Arguments& arguments, std::int64_t element_bytes) noexcept;
    /// Of just this product, whose target may have gaps between its rows.
    Batch(const Product& product, std::int64_t element_bytes) noexcept;

    const Product& first() const noexcept { return first_; }
    std::int64_t count() const noexcept { return count_; }
    /// The size of one product's target.
    std::int64_t target_bytes() const noexcept { return target_bytes_; }

    /// Transposes every product.
    void transpose() noexcept;

    /// Takes `part`, a piece of the first product, to the same piece of product `index`. It
    /// repeats over as many of the next products as are equally spaced, `most` in all.
    Product locate(const Product& part, std::int64_t index, std::int64_t most) const noexcept;

private:
    // No initialisers: clearing all the axes would take as long as a small product does.
    struct Axis {
        std::int64_t size;
        std::int64_t left_step;
        std::int64_t right_step;
    };

    bool stack_rows(const Axis& axis, std::int64_t element_bytes) noexcept;
    void add_outer_axis(const Axis& axis) noexcept;

    Product first_;
    std::int64_t count_ = 1;
    std::int64_t target_bytes_ = 0;
    std::size_t rank_ = 0;
    std::array<Axis, max_ndim> axes_;  ///< The innermost first.
};

}  // namespace keel::cpu::gemm
