#include "backends/cpu/gemm.hpp"

#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/gemm_batch.hpp"
#include "backends/cpu/gemm_order.hpp"
#include "backends/cpu/gemm_schedule.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

// A launch is cut up in four steps, from the outside in:
//
//   products  the matrices of the batch                                      gemm_batch.hpp
//   slices    of the depth, when the result is small; added up afterwards    gemm_order.hpp
//   cells     of the target, which threads compute independently             gemm_schedule.hpp
//   blocks    that fit the caches, are packed, and go to the loops           loops/gemm_loops.hpp

namespace keel::cpu {
namespace gemm {
namespace {

/// One launch, once its order is chosen.
class Launch {
public:
    Launch(const Batch& batch, const Order& order, const GemmLoops& loops,
           ThreadPool* pool) noexcept
        : batch_(batch),
          order_(order),
          loops_(loops),
          pool_(pool),
          schedule_(choose_schedule(slice(0), batch.count() * order.slices, order, loops,
                                    pool != nullptr ? pool->threads() : 1)) {}

    Status run(Workspace& workspace) {
        KEEL_TRY(acquire_space(workspace));
        if (schedule_.slab_rows > 0) {
            for (std::int64_t i = 0; i < batch_.count(); ++i) {
                multiply_by_slabs(batch_.locate(batch_.first(), i, 1));
            }
        } else {
            multiply_all_cells();
        }
        if (order_.staged) gather_stage();
        return {};
    }

private:
    Status acquire_space(Workspace& workspace) {
        const std::int64_t private_bytes = schedule_.threads * schedule_.thread_bytes();
        const std::int64_t shared_bytes =
            order_.staged ? order_.slices * staged_slice_bytes() : schedule_.slab_bytes;
        if (private_bytes + shared_bytes == 0) return {};
        const Result<DeviceSpan> span =
            workspace.acquire(static_cast<std::size_t>(private_bytes + shared_bytes));
        KEEL_TRY(span);
        private_space_ = address(*span);
        shared_space_ = private_space_ + private_bytes;
        return {};
    }

    std::int64_t staged_slice_bytes() const noexcept {
        return round_up(batch_.count() * batch_.target_bytes(), space_alignment);
    }

    /// One slice of the first product.
    Product slice(std::int64_t index) const noexcept {
        const std::int64_t k = index * order_.slice_depth;
        Product part = batch_.first();
        part.depth = std::min(order_.slice_depth, part.depth - k);
        part.left = part.left.from(0, k);
        part.right = part.right.from(0, k);
        return part;
    }

    /// Calls `work(first, end, space)` for ranges that cover `count` items, each with packing space
    /// that is its own for the time.
    void share_out(std::int64_t count, const auto& work) const {
        if (schedule_.threads == 1) {
            work(0, count, private_space_);
            return;
        }
        // More tasks than threads even out their speeds, but would wake threads that are not
        // wanted.
        constexpr std::int64_t tasks_per_thread = 8;
        const bool whole_pool = schedule_.threads == pool_->threads();
        const std::int64_t tasks =
            std::min(count, schedule_.threads * (whole_pool ? tasks_per_thread : 1));
        pool_->parallel_for(tasks, [&](std::int64_t task, int worker) {
            std::byte* space =
                private_space_ + (whole_pool ? worker : task) * schedule_.thread_bytes();
            work(count * task / tasks, count * (task + 1) / tasks, space);
        });
    }

    void multiply_all_cells() const {
        const std::int64_t products = batch_.count();
        const std::int64_t cells = schedule_.cells();
        share_out(order_.slices * cells * products, [&](std::int64_t item, std::int64_t end,
                                                        std::byte* space) {
            while (item < end) {
                const std::int64_t part = item / products;
                Product whole = slice(part / cells);
                if (order_.staged) {
                    whole.target = {shared_space_ + part / cells * staged_slice_bytes(),
                                    whole.columns * loops_.element_bytes, loops_.element_bytes};
                    whole.effect = Effect::Replace;
                }
                const Product run =
                    batch_.locate(cell_of(whole, part % cells, schedule_), item % products,
                                  std::min(schedule_.run_length, end - item));
                multiply_cell(run, space);
                item += run.repeat.count;
            }
        });
    }

    void multiply_by_slabs(const Product& product) const {
        Product slab = product;
        for (std::int64_t row = 0; row < product.rows; row += schedule_.slab_rows) {
            slab.rows = std::min(schedule_.slab_rows, product.rows - row);
            slab.target = product.target.from(row, 0);
            for (std::int64_t k = 0; k < product.depth; k += order_.block_depth) {
                slab.depth = std::min(order_.block_depth, product.depth - k);
                slab.left = pack_slab(product.left.from(row, k), slab.rows, slab.depth);
                slab.right = product.right.from(0, k);
                slab.effect = effect_from(k, product.effect);
                share_out(schedule_.cells(),
                          [&](std::int64_t cell, std::int64_t end, std::byte* space) {
                              for (; cell < end; ++cell)
                                  multiply_cell(cell_of(slab, cell, schedule_), space);
                          });
            }
        }
    }

    Lines pack_slab(const Lines& source, std::int64_t rows, std::int64_t depth) const {
        const std::int64_t group_rows = packed_left_panels * loops_.tile_rows;
        Lines packed;
        share_out(divide_rounding_up(rows, group_rows),
                  [&](std::int64_t group, std::int64_t end, std::byte* /*space*/) {
                      for (; group < end; ++group) {
                          const std::int64_t row = group * group_rows;
                          const Lines lines = loops_.pack_left(
                              shared_space_ + row * depth * loops_.element_bytes,
                              source.from(row, 0), std::min(group_rows, rows - row), depth);
                          if (group == 0) packed = lines;
                      }
                  });
        return packed;
    }

    /// A block of the right operand stays in the cache while all the cell's rows pass by it.
    void multiply_cell(const Product& cell, std::byte* space) const noexcept {
        Product block = cell;
        for (std::int64_t column = 0; column < cell.columns; column += schedule_.columns.block) {
            block.columns = std::min(schedule_.columns.block, cell.columns - column);
            for (std::int64_t k = 0; k < cell.depth; k += order_.block_depth) {
                block.depth = std::min(order_.block_depth, cell.depth - k);
                block.effect = effect_from(k, cell.effect);
                block.right = cell.right.from(column, k);
                block.repeat = cell.repeat;
                if (schedule_.pack_right != nullptr)
                    pack_right(block, space + schedule_.left_bytes);
                for (std::int64_t row = 0; row < cell.rows; row += schedule_.rows.block) {
                    block.rows = std::min(schedule_.rows.block, cell.rows - row);
                    block.left = cell.left.from(row, k);
                    block.target = cell.target.from(row, column);
                    if (schedule_.pack_left != nullptr) {
                        block.left =
                            schedule_.pack_left(space, block.left, block.rows, block.depth);
                    }
                    schedule_.multiply(block);
                }
            }
        }
    }

    /// Packs the right operands of a run, and points the block at them.
    void pack_right(Product& block, std::byte* space) const noexcept {
        Lines source = block.right;
        block.right = schedule_.pack_right(space, source, block.columns, block.depth);
        if (block.repeat.right_step == 0) return;
        for (std::int64_t i = 1; i < block.repeat.count; ++i) {
            source.data += block.repeat.right_step;
            schedule_.pack_right(space + i * schedule_.right_bytes, source, block.columns,
                                 block.depth);
        }
        block.repeat.right_step = schedule_.right_bytes;
    }

    void gather_stage() const noexcept {
        const Product& first = batch_.first();
        const std::int64_t slice_bytes = staged_slice_bytes();
        for (std::int64_t gap = 1; gap < order_.slices; gap *= 2) {
            for (std::int64_t i = 0; i + gap < order_.slices; i += 2 * gap) {
                loops_.add(shared_space_ + i * slice_bytes, shared_space_ + (i + gap) * slice_bytes,
                           batch_.count() * first.rows * first.columns);
            }
        }
        for (std::int64_t i = 0; i < batch_.count(); ++i) {
            loops_.deliver(batch_.locate(first, i, 1), shared_space_ + i * batch_.target_bytes());
        }
    }

    const Batch& batch_;
    const Order& order_;
    const GemmLoops& loops_;
    ThreadPool* pool_;
    Schedule schedule_;
    std::byte* private_space_ = nullptr;  ///< Each thread's packed blocks.
    std::byte* shared_space_ = nullptr;   ///< The slab, or else the staged results.
};

Status multiply_all(Batch& batch, const GemmLoops& loops, ThreadPool* pool, Workspace& workspace) {
    const Order order = choose_order(batch, loops);
    if (order.transposed) batch.transpose();
    return Launch(batch, order, loops, pool).run(workspace);
}

class GemmExecutable final : public CpuExecutable {
public:
    explicit GemmExecutable(const GemmLoops& loops) noexcept : loops_(loops) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        Batch batch(arguments, loops_.element_bytes);
        return multiply_all(batch, loops_, &pool, workspace);
    }

private:
    const GemmLoops& loops_;
};

}  // namespace

Status multiply(const Product& product, const GemmLoops& loops, ThreadPool* pool,
                Workspace& workspace) {
    Batch batch(product, loops.element_bytes);
    return multiply_all(batch, loops, pool, workspace);
}

}  // namespace gemm

std::unique_ptr<CpuExecutable> compile_gemm(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<gemm::GemmExecutable>(*loops.gemm(kernel.outputs[0].dtype));
}

}  // namespace keel::cpu
