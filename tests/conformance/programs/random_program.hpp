#pragma once

#include <cstdint>
#include <string>

namespace keel::reference {

enum class ProgramKind : std::uint8_t {
    Tiny,     ///< Up to four axes of a few elements each.
    Tiled,    ///< Arrays that span several vectors and tiles.
    Long,     ///< Tiny arrays, and enough statements without a read to pass the evaluation budget.
    Shared,   ///< Arrays that are split over threads.
    Lowered,  ///< Mostly halves or complex numbers, in tiny arrays or across tiles.
};

/// Runs the program that the seed stands for, in Keel and in the reference side by side. Returns
/// its text up to the first read that differs or the first error; nothing if all went well.
std::string run_random_program(ProgramKind kind, std::uint64_t seed);

}  // namespace keel::reference
