#include "benchmarks/baselines/hand_written.hpp"

#include "benchmarks/baselines/shared_library.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/partitioner.h>

#include <atomic>
#include <string>

namespace keel::bench {
namespace {

const PacketLoops* load_loops(const std::string& isa) {
    const std::string level = isa.starts_with("avx") ? isa : "baseline";
    const SharedLibrary module("packet-loops-" + level + ".so");
    return module.find<decltype(keel_bench_packet_loops)>("keel_bench_packet_loops")();
}

// Each thread gets the same share on every call, so what fits in its cache stays there.
template <typename Body>
void split(tbb::task_arena& arena, std::int64_t count, const Body& body,
           std::int64_t block = loop_block) {
    using Blocks = tbb::blocked_range<std::int64_t>;
    arena.execute([&] {
        tbb::parallel_for(
            Blocks(0, count / block),
            [&](const Blocks& share) { body(share.begin() * block, share.end() * block); },
            tbb::static_partitioner());
    });
}

}  // namespace

HandWritten::HandWritten(const DeviceInfo& cpu)
    : loops_(load_loops(cpu.isa)), arena_(cpu.threads) {}

void HandWritten::chain(ChainLoop<float> ChainLoops<float>::* loop, std::span<float> out,
                        std::span<const float* const> inputs) {
    split(arena_, std::ssize(out), [&](std::int64_t begin, std::int64_t end) {
        (loops_->float32.*loop)(out.data(), inputs.data(), begin, end);
    });
}

void HandWritten::chain(ChainLoop<double> ChainLoops<double>::* loop, std::span<double> out,
                        std::span<const double* const> inputs) {
    split(arena_, std::ssize(out), [&](std::int64_t begin, std::int64_t end) {
        (loops_->float64.*loop)(out.data(), inputs.data(), begin, end);
    });
}

void HandWritten::stencil(std::span<float> out, const float* grid, std::int64_t columns) {
    const auto rows = [&](std::int64_t begin, std::int64_t end) {
        loops_->stencil(out.data(), grid, columns, begin, end);
    };
    split(arena_, std::ssize(out) / columns, rows, 1);
}

double HandWritten::read(std::span<const float> values) {
    std::atomic<double> total = 0;
    split(arena_, std::ssize(values), [&](std::int64_t begin, std::int64_t end) {
        total += loops_->read(values.data(), begin, end);
    });
    return total;
}

}  // namespace keel::bench
