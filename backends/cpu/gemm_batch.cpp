#include "backends/cpu/gemm_batch.hpp"

#include "backends/cpu/cpu_executable.hpp"

#include <algorithm>
#include <utility>

namespace keel::cpu::gemm {

Product transposed(const Product& product) noexcept {
    Product result = product;
    std::swap(result.rows, result.columns);
    std::swap(result.left, result.right);
    std::swap(result.target.row_step, result.target.column_step);
    std::swap(result.repeat.left_step, result.repeat.right_step);
    return result;
}

Batch::Batch(const kernels::Arguments& arguments, std::int64_t element_bytes) noexcept {
    const Dims& extents = arguments.extents;
    const kernels::Binding& left = arguments.inputs[0];
    const kernels::Binding& right = arguments.inputs[1];
    const auto start = [&](const kernels::Binding& binding) {
        return address(binding.memory) + binding.offset * element_bytes;
    };
    // An axis of size 1 counts as adjacent, which leaves the widest choice of methods.
    const auto step = [&](const kernels::Binding& binding, std::size_t axis) {
        return (extents[axis] == 1 ? 1 : binding.strides[axis]) * element_bytes;
    };

    const std::size_t m = extents.size() - 3;
    const std::size_t n = m + 1;
    const std::size_t k = m + 2;
    first_.rows = extents[m];
    first_.columns = extents[n];
    first_.depth = extents[k];
    first_.left = {start(left), step(left, m), step(left, k)};
    first_.right = {start(right), step(right, n), step(right, k)};
    first_.target = {start(arguments.outputs[0]), extents[n] * element_bytes, element_bytes};

    for (std::size_t i = m; i-- > 0;) {
        const Axis axis{extents[i], step(left, i), step(right, i)};
        if (axis.size > 1 && !stack_rows(axis, element_bytes)) add_outer_axis(axis);
    }
    target_bytes_ = first_.rows * first_.columns * element_bytes;
}

Batch::Batch(const Product& product, std::int64_t element_bytes) noexcept
    : first_(product), target_bytes_(product.rows * product.columns * element_bytes) {}

bool Batch::stack_rows(const Axis& axis, std::int64_t element_bytes) noexcept {
    const std::int64_t row_step = first_.rows == 1 ? axis.left_step : first_.left.line_step;
    const bool lined_up = row_step > 0 && axis.left_step == first_.rows * row_step;
    const bool adjacent = row_step == element_bytes || first_.left.depth_step == element_bytes;
    if (rank_ > 0 || axis.right_step != 0 || !lined_up || !adjacent) return false;
    first_.rows *= axis.size;
    first_.left.line_step = row_step;
    return true;
}

void Batch::add_outer_axis(const Axis& axis) noexcept {
    count_ *= axis.size;
    if (rank_ > 0) {
        Axis& inner = axes_[rank_ - 1];
        if (axis.left_step == inner.size * inner.left_step &&
            axis.right_step == inner.size * inner.right_step) {
            inner.size *= axis.size;
            return;
        }
    }
    axes_[rank_++] = axis;
}

void Batch::transpose() noexcept {
    first_ = transposed(first_);
    for (std::size_t i = 0; i < rank_; ++i) std::swap(axes_[i].left_step, axes_[i].right_step);
}

Product Batch::locate(const Product& part, std::int64_t index, std::int64_t most) const noexcept {
    Product located = part;
    located.target.data += index * target_bytes_;
    for (std::size_t i = 0; i < rank_; ++i) {
        const Axis& axis = axes_[i];
        const std::int64_t place = index % axis.size;
        index /= axis.size;
        located.left.data += place * axis.left_step;
        located.right.data += place * axis.right_step;
        if (i == 0) {
            located.repeat = {std::min(most, axis.size - place), axis.left_step, axis.right_step,
                              target_bytes_};
        }
    }
    return located;
}

}  // namespace keel::cpu::gemm
