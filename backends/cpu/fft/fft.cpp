#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/fft/plan.hpp"
#include "backends/cpu/fft/plan_cache.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/dtype_traits.hpp"
#include "base/shape_rules.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <cstddef>
#include <memory>

namespace keel::cpu {
namespace {

using fft::Direction;
using kernels::Routine;

// Fewer points than this do not repay waking a thread.
constexpr std::int64_t task_points = 8192;

// Threads share one row only if there are too few to go round, since they must meet between its
// steps. That matters less, and a last row that keeps the others waiting more, if it is very long.
bool shares_rows(std::int64_t rows, std::int64_t length, int threads) noexcept {
    if (length >= 32 * task_points) return rows < 4 * std::int64_t{threads};
    return length >= 2 * task_points && rows < threads;
}

/// An operand of the launch.
struct Side {
    std::byte* first;
    std::int64_t row_bytes;

    Side(const kernels::Binding& binding, DType dtype, std::int64_t row_length) noexcept
        : first(address(binding.memory) + binding.offset * width_of(dtype)),
          row_bytes(row_length * width_of(dtype)) {}

    std::byte* row(std::int64_t number) const noexcept { return first + number * row_bytes; }
};

template <typename T>
class FftExecutable final : public CpuExecutable {
public:
    FftExecutable(const kernels::Kernel& kernel, const fft::Loops<T>& loops)
        : loops_(loops),
          input_(kernel.inputs.front().dtype),
          output_(kernel.outputs.front().dtype),
          direction_(kernel.routine == Routine::Fourier || kernel.routine == Routine::RealFourier
                         ? Direction::Forward
                         : Direction::Inverse) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        const std::int64_t rows = arguments.extents[0];
        const std::int64_t length = arguments.extents[1];
        const auto plan = plans_.find(length, [&] {
            return is_real() ? fft::plan_real(length, loops_) : fft::plan_complex(length, loops_);
        });
        const Side from(arguments.inputs.front(), input_, row_length(input_, length));
        const Side to(arguments.outputs.front(), output_, row_length(output_, length));
        const fft::Needs needs = plan->needs();
        const auto transform = [&](std::int64_t first, std::int64_t last, std::byte* scratch,
                                   const fft::Crew& crew) {
            for (std::int64_t row = first; row < last; row += needs.rows) {
                plan->run(
                    {from.row(row), to.row(row), std::min(needs.rows, last - row), direction_},
                    reinterpret_cast<fft::Complex<T>*>(scratch), crew);
            }
        };
        const std::int64_t scratch_bytes =
            round_up(needs.scratch * std::int64_t{sizeof(fft::Complex<T>)}, 64);
        const std::int64_t panel_bytes = round_up(needs.panel_bytes, 64);

        if (shares_rows(rows, length, pool.threads())) {
            const Result<DeviceSpan> memory = workspace.acquire(
                static_cast<std::size_t>(scratch_bytes + pool.threads() * panel_bytes));
            KEEL_TRY(memory);
            std::byte* scratch = address(*memory);
            transform(0, rows, scratch, fft::Crew(pool, scratch + scratch_bytes, panel_bytes));
            return {};
        }
        const std::int64_t share = round_up(divide_rounding_up(task_points, length), needs.rows);
        const std::int64_t tasks = divide_rounding_up(rows, share);
        const Result<WorkerMemory> memory =
            WorkerMemory::acquire(workspace, scratch_bytes + panel_bytes, tasks, pool);
        KEEL_TRY(memory);
        pool.parallel_for(tasks, [&](std::int64_t task, int worker) {
            std::byte* scratch = memory->of(worker);
            transform(task * share, std::min(rows, (task + 1) * share), scratch,
                      fft::Crew(scratch + scratch_bytes));
        });
        return {};
    }

private:
    bool is_real() const noexcept { return input_ != output_; }
    std::int64_t row_length(DType dtype, std::int64_t length) const noexcept {
        return is_real() && is_complex(dtype) ? length / 2 + 1 : length;
    }

    const fft::Loops<T>& loops_;
    DType input_;
    DType output_;
    Direction direction_;
    // An executable belongs to one session, which launches one kernel at a time.
    mutable fft::PlanCache<T> plans_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_fft(const kernels::Kernel& kernel, const Loops& loops) {
    if (real_dtype(kernel.inputs.front().dtype) == float32) {
        return std::make_unique<FftExecutable<float>>(kernel, loops.fft().floats);
    }
    return std::make_unique<FftExecutable<double>>(kernel, loops.fft().doubles);
}

}  // namespace keel::cpu
