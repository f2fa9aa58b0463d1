#pragma once

#include <string_view>

namespace keel::kernels::source {

/// All that sets one GPU language apart from another. Generated code is the C that they share, and
/// relies on the prelude for these names:
///
///   u8 … u64, i8 … i64, f32      numbers; with x2 or x4 appended, their aligned vectors
///   KERNEL(size), FUNCTION       begin an entry point for groups of that size, and a function
///   GLOBAL, LOCAL, BARRIER()     device memory, a group's memory, and the wait that orders it
///   THREAD, GROUP, GROUPS        the place in the group, the group's place, and their count
///   high_product(u32, u32)       the upper half of a 64-bit product
///   f32_from_bits(u32), bits_of_f32(f32)
///   swap_u32(place, old, new)    an atomic compare-and-swap in device memory; gives what was there
///   atomic_add_u32(place, u32)
///
/// The functions of C's <math.h> must be overloaded for both float types.
struct Dialect {
    std::string_view prelude;
    /// Adds f64, its vectors and its two conversions of bits. Only code that needs them gets it.
    std::string_view float64_prelude;
    /// Likewise adds swap_u64 and atomic_add_u64.
    std::string_view wide_atomics_prelude;
    /// Whether there are atomic_add_f32 and atomic_add_f64. The first may flush subnormals.
    bool adds_floats_atomically = false;
    /// If not 0, this many neighbouring threads make a warp, in which shuffle_down(value, distance)
    /// gives a thread the value of the one that far above it. All of them must call it.
    int warp_size = 0;
    /// Whether some functions are mended at the ends of their range. The mends are in OpenCL C.
    bool needs_mended_maths = false;
};

/// OpenCL C 1.1.
const Dialect& opencl_dialect() noexcept;
/// CUDA C++, for NVRTC.
const Dialect& cuda_dialect() noexcept;

}  // namespace keel::kernels::source
