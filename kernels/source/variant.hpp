#pragma once

#include <compare>
#include <cstdint>

namespace keel::kernels::source {

/// How the points of an index space are dealt out to threads.
enum class Strategy : std::uint8_t {
    MapInOrder,      ///< Neighbouring threads take neighbouring points.
    MapInTiles,      ///< Likewise, but transposed inputs pass through a tile of local memory.
    ReduceAlong,     ///< Neighbouring threads work on one result.
    ReduceAcross,    ///< Neighbouring threads work on neighbouring results.
    GemmInTiles,     ///< A group computes a square of the product from tiles in local memory.
    ScanTotals,      ///< A thread combines one run of a Scan.
    ScanPrefixes,    ///< A thread gives the results of one run, from what came before it.
    SortInTiles,     ///< A group sorts a tile in local memory.
    MergeRuns,       ///< A thread gives a few elements of the merge of two sorted runs.
    ScatterAtOnce,   ///< A thread combines one value into the output.
    ScatterList,     ///< For Combiner::Last: it notes its position,
    ScatterClaim,    ///< then claims that from earlier points,
    ScatterWinners,  ///< and stores its value if the claim stood.
    RowsAtOnce,      ///< A group holds one row or several, a few points in each thread.
    RowsInTurns,     ///< A group moves along a longer row, once for each stage.
};

/// What the code for a Kernel assumes about a launch. It holds classes of layout and never a size,
/// so a Kernel has few variants however its shapes change.
struct Variant {
    Strategy strategy = Strategy::MapInOrder;
    std::uint8_t rank = 1;          ///< The axes that are kept: in a Gemm, all but k.
    std::uint8_t reduced_rank = 0;  ///< The axes that are combined.
    std::uint8_t lanes = 1;         ///< The neighbouring points that a thread takes together.
    /// One bit for each operand, inputs first: it is accessed in vectors, or in MapInTiles is
    /// tiled.
    std::uint64_t marked = 0;
    bool wide = false;            ///< Indices need 64 bits.
    bool loops = false;           ///< The grid may be smaller than the work, and strides over it.
    bool reads_table = false;     ///< Sizes and strides are in memory: too many to be arguments.
    bool reads_partials = false;  ///< A pass that does not run the body.
    bool across = false;          ///< In a Scan, neighbouring threads work on neighbouring rows.

    friend auto operator<=>(const Variant&, const Variant&) = default;
};

}  // namespace keel::kernels::source
