// Hand-written single passes, with Keel's instruction set, maths functions and rules of rounding.

#include "benchmarks/baselines/hand_written.hpp"
#include "benchmarks/compare/workers/host_copy.hpp"
#include "benchmarks/compare/workers/serve.hpp"

#include <keel/session.hpp>

#include <memory>
#include <vector>

namespace keel::compare {
namespace {

using bench::HostBuffer;
using Loops = std::shared_ptr<bench::HandWritten>;
using Floats = bench::ChainLoops<float>;
using Doubles = bench::ChainLoops<double>;

template <typename T>
using Loop = bench::ChainLoop<T> bench::ChainLoops<T>::*;

template <typename T>
Run chain(const Loops& loops, Loop<T> loop, const Task& task) {
    std::vector<HostBuffer<T>> buffers;
    std::vector<const T*> inputs;
    for (const Input& input : task.inputs) {
        buffers.push_back(host_copy<T>(input));
        inputs.push_back(buffers.back().data());
    }
    const HostBuffer<T> out(task.inputs[0].size());
    return [=, owners = buffers](const Results& results) {
        loops->chain(loop, out, inputs);
        results.add(out);
    };
}

Forms stencil(const Loops& loops, const Input& input) {
    const std::int64_t columns = input.shape[1] - 2;
    const HostBuffer<float> grid = host_copy<float>(input);
    const HostBuffer<float> out((input.shape[0] - 2) * columns);
    return {{"", [=](const Results& results) {
                 loops->stencil(out, grid.data(), columns);
                 results.add(out);
             }}};
}

Library open_library(int threads) {
    const DeviceInfo cpu = Session({.device = "cpu", .threads = threads}).device();
    const auto loops = std::make_shared<bench::HandWritten>(cpu);
    const auto program = [&](Loop<float> narrow, Loop<double> wide) -> Program {
        return [=](const Task& task) {
            return Forms{
                {"", task.is_float64() ? chain(loops, wide, task) : chain(loops, narrow, task)}};
        };
    };
    return {.version = "Eigen's packets under oneTBB, " + cpu.isa,
            .programs = {
                {"arithmetic", program(&Floats::arithmetic, &Doubles::arithmetic)},
                {"gelu", program(&Floats::gelu, &Doubles::gelu)},
                {"black_scholes", program(&Floats::black_scholes, &Doubles::black_scholes)},
                {"horner", program(&Floats::horner, &Doubles::horner)},
                {"stencil", [=](const Task& task) { return stencil(loops, task.inputs[0]); }},
            }};
}

}  // namespace
}  // namespace keel::compare

int main(int argc, char** argv) {
    return keel::compare::serve(argc, argv, keel::compare::open_library);
}
