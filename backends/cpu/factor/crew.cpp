#include "backends/cpu/factor/crew.hpp"

#include "backends/cpu/gemm.hpp"
#include "base/shape_rules.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace keel::cpu::factor {
namespace {

constexpr std::int64_t element_bytes = sizeof(double);

class WorkerSpace final : public Workspace {
public:
    WorkerSpace(PackingSpace& space, int worker) noexcept : space_(space), worker_(worker) {}

    Result<DeviceSpan> acquire(std::size_t bytes) override {
        return space_.acquire(worker_, bytes);
    }

private:
    PackingSpace& space_;
    int worker_;
};

// An axis of size 1 counts as adjacent, which leaves the widest choice of methods.
std::int64_t step_in_bytes(std::int64_t size, std::int64_t step) noexcept {
    return (size == 1 ? 1 : step) * element_bytes;
}

gemm::Lines rows_of(Block a) noexcept {
    return {reinterpret_cast<const std::byte*>(a.data), step_in_bytes(a.rows, a.row_step),
            step_in_bytes(a.columns, a.column_step)};
}

}  // namespace

Result<DeviceSpan> PackingSpace::acquire(int worker, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (!status_.ok()) return status_;
    const Result<DeviceSpan> piece = catching([&]() -> Result<DeviceSpan> {
        pieces_.resize(static_cast<std::size_t>(workers_));
        if (pieces_[worker].size >= bytes) return pieces_[worker];
        // Outgrown pieces are held until the launch ends, so there must be few of them.
        return workspace_.acquire(std::bit_ceil(bytes));
    });
    if (piece) {
        pieces_[worker] = *piece;
    } else {
        status_ = piece.status();
    }
    return piece;
}

Status PackingSpace::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

Crew Crew::alone(int worker) const noexcept {
    Crew one = *this;
    one.pool_ = nullptr;
    one.worker_ = worker;
    return one;
}

void Crew::multiply(Block target, Effect effect, Block left, Block right) const {
    if (target.rows == 0 || target.columns == 0 || left.columns == 0) return;
    if (target.columns > 1 && target.column_step != 1) {
        multiply(target.transposed(), effect, right.transposed(), left.transposed());
        return;
    }
    const gemm::Product product{
        .rows = target.rows,
        .columns = target.columns,
        .depth = left.columns,
        .left = rows_of(left),
        .right = rows_of(right.transposed()),
        .target = {reinterpret_cast<std::byte*>(target.data),
                   step_in_bytes(target.rows, target.row_step), element_bytes},
        .repeat = {},
        .effect = effect};
    WorkerSpace space(*space_, worker_);
    std::ignore = gemm::multiply(product, *gemm_, pool_, space);  // The space keeps its refusal.
}

void Crew::share(std::int64_t count, Task task) const {
    if (pool_ == nullptr || count == 1) {
        for (std::int64_t i = 0; i < count; ++i) task(i, alone(worker_));
        return;
    }
    pool_->parallel_for(count, [&](std::int64_t i, int worker) { task(i, alone(worker)); });
}

void Crew::share_columns(std::int64_t columns, std::int64_t cycles,
                         FunctionRef<void(std::int64_t, std::int64_t, const Crew&)> task) const {
    constexpr std::int64_t cycles_per_task = 12'000;
    constexpr std::int64_t least_columns = 16;
    if (columns == 0) return;
    const std::int64_t worthwhile =
        std::min(columns * cycles / cycles_per_task, columns / least_columns);
    // A power of two divides evenly among the usual numbers of threads.
    const auto count = static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(1, worthwhile))));
    const std::int64_t each = round_up(divide_rounding_up(columns, count), line_rows);
    share(divide_rounding_up(columns, each), [&](std::int64_t i, const Crew& one) {
        task(i * each, std::min(each, columns - i * each), one);
    });
}

}  // namespace keel::cpu::factor
