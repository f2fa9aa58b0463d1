#pragma once

#include "kernels/program.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <string>

namespace keel::kernels {

struct KernelHash {
    std::size_t operator()(const Kernel& kernel) const noexcept;
};

/// The same kernel, with both of its programs simplified.
Kernel simplified(const Kernel& kernel);

/// Whether any operand or value of the kernel has this dtype.
bool uses_dtype(const Kernel& kernel, DType dtype) noexcept;

/// The least Device::kernel_level() that has all that the kernel uses.
int level_of(const Kernel& kernel) noexcept;

/// The dtype of what a Reduce, a Scan or a Scatter combines, or of a Sort's keys.
DType combined_dtype(const Kernel& kernel) noexcept;

/// A few words, such as "reduce (sum)".
std::string title(const Kernel& kernel);

/// The kernel as indented pseudocode, one statement a line.
std::string listing(const Kernel& kernel);

}  // namespace keel::kernels
