#pragma once

#include <keel/kernel.hpp>

// Keeps halves and complex numbers out of the backends. A half lies in memory as a uint16, and is
// computed as a float32 that is rounded after each instruction. A complex operand becomes two real
// ones with twice the strides.

namespace keel::kernels {

bool needs_lowering(const Kernel& kernel) noexcept;

/// The same kernel in primitive dtypes. A complex result may go only to a Map's or a Scatter's
/// output, and a half may be combined only in ways that do not round.
Kernel lowered(const Kernel& kernel);

/// The arguments for lowered(kernel), from those for `kernel`.
Arguments lowered(const Kernel& kernel, const Arguments& arguments);

}  // namespace keel::kernels
