#pragma once

#include "base/function_ref.hpp"
#include "device/executor.hpp"
#include "kernels/kernel.hpp"

#include <keel/kernel.hpp>

namespace keel::graph {

/// Runs a kernel whose operands are on `home` on `away`: copies over the part of each operand that
/// the kernel can reach, calls `launch` with arguments there, and copies the outputs back.
Status launch_elsewhere(Executor& home, Executor& away, const kernels::Kernel& kernel,
                        const kernels::Arguments& arguments,
                        FunctionRef<Status(const kernels::Arguments&)> launch);

}  // namespace keel::graph
