// Fused element-wise chains in float32, against a hand-written loop or kernel that makes one pass.
// On CUDA they are set against a copy that moves as many bytes.

#include "benchmarks/baselines/cuda.hpp"
#include "benchmarks/baselines/hand_written.hpp"
#include "benchmarks/baselines/host_buffer.hpp"
#include "benchmarks/baselines/opencl.hpp"
#include "benchmarks/formulas.hpp"
#include "benchmarks/harness/check.hpp"
#include "benchmarks/workloads.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace keel::bench {
namespace {

using Loops = ChainLoops<float>;
using Loop = ChainLoop<float> Loops::*;

struct Range {
    double low;
    double high;
};

template <std::size_t Inputs, typename Formula>
struct Chain {
    const char* name;
    Formula formula;
    Loop loop;
    std::array<Range, Inputs> ranges;
    double tolerance;  ///< A few float32 roundings of the largest intermediate value.
};

template <std::size_t Inputs, typename Formula>
Chain(const char*, Formula, Loop, std::array<Range, Inputs>, double) -> Chain<Inputs, Formula>;

template <std::size_t Inputs, typename Formula>
Contest prepare(const Chain<Inputs, Formula>& chain, std::int64_t size, const Machine& machine) {
    std::vector<HostBuffer<float>> buffers;
    std::array<const float*, Inputs> pointers{};
    std::array<Array, Inputs> arrays;
    for (std::size_t k = 0; k < Inputs; ++k) {
        buffers.push_back(random_buffer<float>(size, chain.ranges[k].low, chain.ranges[k].high, k));
        pointers[k] = buffers[k].data();
        arrays[k] = asarray(buffers[k], machine.session);
    }
    const HostBuffer<float> out(size);
    Contest contest{.keel = [chain, arrays] { return std::apply(chain.formula, arrays); }};
    if (machine.cuda) {
        contest.baseline = machine.cuda->copy(size * (Inputs + 1) * sizeof(float));
        contest.baseline_name = "device-to-device copy";
    } else if (machine.opencl) {
        contest.baseline = machine.opencl->chain(chain.name, out, pointers);
        contest.baseline_name = "hand-written OpenCL kernel";
    } else {
        const auto hand_written = std::make_shared<HandWritten>(machine.cpu);
        contest.baseline = [=, owners = buffers] {
            hand_written->chain(chain.loop, out, pointers);
        };
        contest.baseline_name = "Eigen and oneTBB loop";
        contest.baseline();
    }

    std::vector<double> references(size);
    for (std::int64_t i = 0; i < size; ++i) {
        references[i] = std::apply(
            [&](const auto*... input) { return chain.formula(double{input[i]}...); }, pointers);
    }
    const Array result = contest.keel();
    check("Keel", result.to_vector<double>(), references, chain.tolerance);
    if (machine.cuda) return contest;
    check("the baseline", std::vector<double>(out.begin(), out.end()), references, chain.tolerance);
    return contest;
}

template <std::size_t Inputs, typename Formula>
void add_sizes(Workloads& workloads, const Machine& machine, const Chain<Inputs, Formula>& chain) {
    const auto add_size = [&](const char* label, std::int64_t size, std::optional<double> target) {
        workloads.push_back({
            .name = std::string("chain/") + chain.name + "/" + label,
            .prepare = [=](const Machine& on) { return prepare(chain, size, on); },
            .ratio = machine.cuda ? Ratio::Rate : Ratio::Time,
            .target = target,
            .work = static_cast<double>(size * (Inputs + 1) * sizeof(float)),
            .rate_unit = "GB/s",
        });
    };
    const std::optional<double> large_target = machine.opencl ? 1.2 : machine.on_cpu(1.5);
    add_size("64K", 1 << 16, {});
    add_size("1M", 1 << 20, large_target);
    add_size("16M", 1 << 24, large_target);
    if (machine.cuda) add_size("64M", 1 << 26, gpu_bandwidth_target);
}

}  // namespace

void add_chains(Workloads& workloads, const Machine& machine) {
    constexpr Range unit{-1, 1};
    add_sizes(workloads, machine,
              Chain{"arithmetic", [](const auto&... x) { return formulas::arithmetic(x...); },
                    &Loops::arithmetic, std::array{unit, unit, unit, unit, unit}, 1e-6});
    add_sizes(workloads, machine,
              Chain{"gelu", [](const auto& x) { return formulas::gelu(x); }, &Loops::gelu,
                    std::array{Range{-4, 4}}, 4e-6});
    constexpr Range price{50, 150};
    add_sizes(workloads, machine,
              Chain{"black_scholes", [](const auto&... x) { return formulas::black_scholes(x...); },
                    &Loops::black_scholes, std::array{price, price, Range{0.25, 5}}, 2e-4});
}

}  // namespace keel::bench
