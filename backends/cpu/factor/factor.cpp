#include "backends/cpu/cpu_executable.hpp"
#include "backends/cpu/factor/routines.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <exception>
#include <string>
#include <utility>
#include <vector>

namespace keel::cpu {
namespace {

using factor::Outcome;
using kernels::Routine;

using Solver = Outcome (*)(const factor::Problem&);

template <typename T>
Solver solver_for(Routine routine) noexcept {
    switch (routine) {
        case Routine::Cholesky: return factor::cholesky<T>;
        case Routine::Lu: return factor::lu<T>;
        case Routine::Determinant: return factor::determinant<T>;
        case Routine::LogDeterminant: return factor::log_determinant<T>;
        case Routine::Solve: return factor::solve<T>;
        case Routine::SolveLower: return factor::solve_lower<T>;
        case Routine::Qr: return factor::qr<T>;
        case Routine::Eigh: return factor::eigh<T>;
        case Routine::Eig: return factor::eig<T>;
        default: break;
    }
    return factor::svd<T>;
}

struct Finding {
    Outcome outcome = Outcome::Done;
    std::int64_t place = 0;
};

Status describe(Finding finding, std::int64_t batch) {
    const std::string matrix =
        batch == 1 ? "the matrix" : fmt::format("matrix {} of the stack", finding.place);
    const auto refusal = [&](std::string_view cause, const char* hint) {
        return Status(StatusCode::NumericalError, fmt::format("{} {}", matrix, cause), hint);
    };
    switch (finding.outcome) {
        case Outcome::Done: return {};
        case Outcome::Singular:
            return refusal("is singular",
                           "lstsq() and pinv() take such a matrix, and give the shortest of the "
                           "best solutions.");
        case Outcome::NotPositiveDefinite:
            return refusal("is not positive definite",
                           "Look for NaN and at eigvalsh(). If only rounding is to blame, add a "
                           "small multiple of eye().");
        case Outcome::NotFinite:
            return refusal("holds NaN or an infinity",
                           "Every element must be finite; isfinite() finds the others.");
        case Outcome::NotConverged: return refusal("makes an iteration fail to converge", "");
        case Outcome::OutOfMemory: break;
    }
    return failure(StatusCode::OutOfMemory, "no host memory while factorising {}", matrix);
}

// How many matrices make a task: enough to be worth waking a thread for.
std::int64_t share_of(const Dims& extents) noexcept {
    const auto rows = static_cast<double>(extents[1]);
    const auto columns = static_cast<double>(extents[2] + extents[3]);
    const double operations = 500 + rows * columns * std::min(rows, columns);
    return std::max(std::int64_t{1}, static_cast<std::int64_t>(100'000 / operations));
}

// Whether threads should share each matrix, and not the stack.
bool shares_matrices(const Dims& extents, int threads) noexcept {
    constexpr std::int64_t least_side = 512;
    return extents[0] == 1 ||
           (extents[0] < threads && std::min(extents[1], extents[2]) >= least_side);
}

class FactorExecutable final : public CpuExecutable {
public:
    FactorExecutable(const kernels::Kernel& kernel, const Loops& loops)
        : kernel_(kernel),
          loops_(loops),
          solver_(is_complex(kernel.inputs.front().dtype)
                      ? solver_for<factor::Complex>(kernel.routine)
                      : solver_for<double>(kernel.routine)) {}

    Status run(const kernels::Arguments& arguments, ThreadPool& pool,
               Workspace& workspace) const override {
        factor::PackingSpace space(workspace, pool.threads());
        const factor::Crew crew(loops_, space, pool);
        const Finding finding = shares_matrices(arguments.extents, pool.threads())
                                    ? factorise(arguments, 0, arguments.extents[0], crew)
                                    : share_stack(arguments, pool, crew);
        KEEL_TRY(space.status());
        return describe(finding, arguments.extents[0]);
    }

private:
    Finding share_stack(const kernels::Arguments& arguments, ThreadPool& pool,
                        const factor::Crew& crew) const {
        const std::int64_t batch = arguments.extents[0];
        const std::int64_t share = share_of(arguments.extents);
        // Each worker skips only what comes after a failure, so the first one is always found.
        std::vector<Finding> findings(pool.threads(), {Outcome::Done, batch});
        pool.parallel_for(divide_rounding_up(batch, share), [&](std::int64_t task, int worker) {
            const std::int64_t end = std::min((task + 1) * share, findings[worker].place);
            const Finding finding = factorise(arguments, task * share, end, crew.alone(worker));
            if (finding.outcome != Outcome::Done) findings[worker] = finding;
        });
        return std::ranges::min(findings, {}, &Finding::place);
    }

    // Stops at the first failure.
    Finding factorise(const kernels::Arguments& arguments, std::int64_t first, std::int64_t end,
                      const factor::Crew& crew) const noexcept {
        for (std::int64_t place = first; place < end; ++place) {
            const Outcome outcome = attempt({kernel_, arguments, place, crew});
            if (outcome != Outcome::Done) return {outcome, place};
        }
        return {};
    }

    Outcome attempt(const factor::Problem& problem) const noexcept {
        try {
            return solver_(problem);
        } catch (const std::exception&) {
            return Outcome::OutOfMemory;
        }
    }

    kernels::Kernel kernel_;
    const Loops& loops_;
    Solver solver_;
};

}  // namespace

std::unique_ptr<CpuExecutable> compile_factor(const kernels::Kernel& kernel, const Loops& loops) {
    return std::make_unique<FactorExecutable>(kernel, loops);
}

}  // namespace keel::cpu
