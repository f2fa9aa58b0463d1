#include "benchmarks/baselines/cuda.hpp"
#include "benchmarks/baselines/opencl.hpp"
#include "benchmarks/harness/measure.hpp"
#include "benchmarks/harness/table_reporter.hpp"
#include "benchmarks/workloads.hpp"

#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace keel::bench {
namespace {

constexpr std::string_view usage = R"(Usage: keel_bench [--device DEVICE] [Google Benchmark's flags]

  --device DEVICE            where Keel runs, as in KEEL_DEVICE. On a CUDA or OpenCL device the
                             baselines of chains and matmul run there too, and on CUDA that of
                             sums. The others run on the host
  --benchmark_filter=REGEX   only the matching workloads, such as gelu or matmul/float32
  --benchmark_out=FILE       also write every repetition, as JSON

KEEL_THREADS and KEEL_CPU_ISA apply to Keel and to the baselines alike, except that plain loops and
the standard library's algorithms have one thread and no newer instructions.

Google Benchmark's flags:

)";

struct CommandLine {
    std::string device = "auto";
    bool table = true;
    /// For Google Benchmark. The user's come after these, and so win.
    std::vector<std::string> flags{"keel_bench", "--benchmark_repetitions=11",
                                   "--benchmark_min_time=0.03" KEEL_SECONDS_SUFFIX};
};

CommandLine parse(std::span<char*> arguments) {
    CommandLine line;
    for (auto next = arguments.begin(); next != arguments.end(); ++next) {
        const std::string_view argument = *next;
        if (argument == "--device") {
            if (++next == arguments.end()) throw std::runtime_error("--device needs a device");
            line.device = *next;
        } else if (argument.starts_with("--device=")) {
            line.device = argument.substr(argument.find('=') + 1);
        } else {
            if (argument == "--help") std::cout << usage << std::flush;
            if (argument.starts_with("--benchmark_format")) line.table = false;
            line.flags.emplace_back(argument);
        }
    }
    return line;
}

void configure_google_benchmark(std::vector<std::string>& flags) {
    std::vector<char*> pointers;
    pointers.reserve(flags.size());
    for (std::string& flag : flags) pointers.push_back(flag.data());
    int count = static_cast<int>(pointers.size());
    benchmark::Initialize(&count, pointers.data());
    if (count > 1) {
        throw std::runtime_error(std::string("unknown argument ") + pointers[1] + "; try --help");
    }
}

Machine open_machine(const std::string& device) {
    Machine machine{.session = Session({.device = device}),
                    .cpu = Session({.device = "cpu"}).device()};
    if (machine.session.device().id.starts_with("opencl:")) {
        machine.opencl = std::make_shared<OpenCl>(machine.session.device().name);
    }
#ifdef KEEL_BENCH_CUDA
    if (machine.session.device().id.starts_with("cuda:")) {
        machine.cuda = Cuda::open(machine.session.device().ordinal);
    }
#endif
    return machine;
}

int run(CommandLine line) {
    configure_google_benchmark(line.flags);
    const Machine machine = open_machine(line.device);
    benchmark::AddCustomContext("keel_device", machine.session.device().id);
    benchmark::AddCustomContext("keel_cpu_isa", machine.cpu.isa);
    benchmark::AddCustomContext("keel_threads", std::to_string(machine.cpu.threads));

    Workloads workloads;
    add_chains(workloads, machine);
    add_matmul(workloads, machine);
    add_sums(workloads, machine);
    add_plain_loops(workloads);
    add_linalg(workloads);
    add_fft(workloads);
    add_files(workloads);
    add_tables(workloads);
    add_small_arrays(workloads);
    add_processes(workloads, machine);
    register_workloads(workloads, machine);

    TableReporter table(workloads, machine);
    const auto matches = benchmark::RunSpecifiedBenchmarks(line.table ? &table : nullptr);
    benchmark::ClearRegisteredBenchmarks();
    return matches > 0 ? 0 : 1;
}

}  // namespace
}  // namespace keel::bench

int main(int argc, char** argv) {
    try {
        return keel::bench::run(keel::bench::parse({argv + 1, argv + argc}));
    } catch (const std::exception& error) {
        std::cerr << "keel_bench: " << error.what() << '\n';
        return 1;
    }
}
