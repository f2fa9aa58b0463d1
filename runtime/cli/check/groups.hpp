#pragma once

// The groups of `keel check`. Each runs in the current session, and throws at the first wrong
// element. A driver may take half a second to compile a kernel, and a simulator seconds to run a
// million elements, so together they have about sixty kernels, on small arrays of odd sizes.

namespace keel::cli {

void check_transfers();
void check_floats();
void check_integers();
void check_casts();
void check_layouts();
void check_slice_writes();
void check_maths();
void check_random();
void check_reductions();
void check_scans();
void check_sorts();
void check_indexing();
void check_matmul();

}  // namespace keel::cli
