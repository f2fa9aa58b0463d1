#pragma once

#include "base/layout.hpp"
#include "dispatch/node.hpp"
#include "kernels/kernel.hpp"

#include <keel/kernel.hpp>

#include <vector>

namespace keel::graph {

/// A kernel with its arguments, before memory has been bound to them. It is filled again for each
/// kernel, so that its vectors stop allocating.
struct Launch {
    kernels::Kernel kernel;
    kernels::Arguments arguments;
    /// For each input, the stored node that it reads; null for a position.
    std::vector<Node*> sources;

    void reset(kernels::KernelKind kind) noexcept;
    /// As reset(), but leaves the bindings, to be written over.
    void reset_all_but_bindings(kernels::KernelKind kind) noexcept;
    /// Returns the input's number.
    std::size_t add_input(Node* source, DType dtype, const Layout& layout);
    /// Likewise for an Indexed input, unless one of those from number `first` on is the same.
    std::size_t add_table(Node& table, std::size_t first);
    void add_output(DType dtype, const Layout& layout);

    /// Gives a kernel with a program the form that Arguments describes, and classes its operands.
    /// The first `finish_inputs` inputs belong to a Reduce's `finish` program.
    void canonicalize(std::size_t finish_inputs);
    /// Of `count` axes from `first` on, drops those of size 1 and merges what every operand allows.
    /// Returns how many are left.
    std::size_t merge_axes(std::size_t first, std::size_t count);
    /// Whether an input is transposed, so that going row by row would waste what memory delivers.
    bool reads_across_rows() const noexcept;
};

}  // namespace keel::graph
