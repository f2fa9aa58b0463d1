#pragma once

#include "benchmarks/baselines/packet_loops.hpp"

#include <keel/device_info.hpp>

#include <oneapi/tbb/task_arena.h>

#include <cstdint>
#include <span>

namespace keel::bench {

/// The packet loops under oneTBB, with the instruction set and threads of a CPU session.
/// Arrays must be HostBuffers whose size is a multiple of loop_block.
class HandWritten {
public:
    explicit HandWritten(const DeviceInfo& cpu);

    void chain(ChainLoop<float> ChainLoops<float>::* loop, std::span<float> out,
               std::span<const float* const> inputs);
    void chain(ChainLoop<double> ChainLoops<double>::* loop, std::span<double> out,
               std::span<const double* const> inputs);

    /// `grid` may have any size that PacketLoops::stencil takes.
    void stencil(std::span<float> out, const float* grid, std::int64_t columns);

    /// Reads every element, and returns their sum.
    double read(std::span<const float> values);

private:
    const PacketLoops* loops_;
    tbb::task_arena arena_;
};

}  // namespace keel::bench
