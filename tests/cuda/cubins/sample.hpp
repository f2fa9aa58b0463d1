#pragma once

#include <keel/kernel.hpp>

#include <string>
#include <vector>

namespace keel::kernels::sample {

struct Launch {
    Kernel kernel;
    Arguments arguments;
};

/// `a * b + c` on contiguous float32 arrays.
Launch contiguous_map();
/// A sum along the rows of a float32 matrix.
Launch sum_of_rows();
/// A softmax along those of a float32 matrix.
Launch softmax();

/// Every opcode on every dtype that it takes, every cast, every combiner, and every strategy.
std::vector<Launch> everything();

/// The CUDA source of each pass.
std::vector<std::string> sources_of(const Launch& launch);

}  // namespace keel::kernels::sample
