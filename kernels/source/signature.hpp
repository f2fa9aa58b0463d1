#pragma once

#include "kernels/source/variant.hpp"

#include <keel/kernel.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// What a generated entry point takes. The generator declares these fields and the planner fills
// them in, so the two cannot disagree.

namespace keel::kernels::source {

/// How an operand's element is found.
enum class Addressing : std::uint8_t {
    Unused,
    Fixed,    ///< At its offset.
    Flat,     ///< At its offset plus the row-major number of the point.
    Strided,  ///< At its offset plus each coordinate times a stride.
    Indexed,  ///< At its offset plus a position that the program computes.
};

/// An input or an output. They are numbered together, inputs first.
struct Operand {
    std::size_t number = 0;
    DType dtype = DType::Bool;
    Addressing addressing = Addressing::Unused;
    bool is_output = false;
    bool accessed = false;    ///< Its element at each point is read or written.
    bool positioned = false;  ///< Opcode::Position uses it, so its offsets are 64-bit and wrap.
    bool marked = false;      ///< As in Variant::marked.
    /// It is PerRow, or belongs to a Reduce's second program, as that kernel's outputs do.
    bool in_finish = false;
    std::size_t axes = 0;  ///< How many of the first axes it moves along.
};

/// The sizes of one pass. Each strategy takes those that it needs.
struct Sizes {
    std::int64_t count = 0;  ///< The threads, or the tiles, that the work is divided into.
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t length = 0;  ///< The points of a Map, the elements of a row, or a Gemm's k.
    std::int64_t blocks = 0;  ///< The groups, or the threads, that share a row.
    /// 2 to this power is how many of a group's slots a row takes, the length of the runs to merge,
    /// or the size of a table of claims.
    std::int64_t span_log = 0;
};

struct SizeName {
    std::string_view name;
    std::int64_t Sizes::* member;
};

struct Field {
    enum class Role : std::uint8_t {
        Memory,    ///< Of operand `number`.
        Partials,  ///< The memory of the partial results: 0 for those written, 1 for those read.
        Scalar,
        // The rest are integers, which can move to a table.
        PartialsOffset,
        Offset,
        Stride,
        Limit,       ///< Binding::size.
        Size,        ///< Names a member of Sizes through size_name().
        Extent,      ///< Of `axis`, for an index that is split into coordinates.
        Multiplier,  ///< With Shift, divides a 32-bit index by that extent.
        Shift,
    };

    Role role;
    std::uint8_t bytes;
    std::size_t number = 0;
    std::size_t axis = 0;

    bool is_memory() const noexcept { return role <= Role::Partials; }
    bool fits_table() const noexcept { return role > Role::Scalar; }
};

struct Signature {
    std::vector<Operand> operands;
    std::vector<Field> fields;
};

Signature signature_of(const Kernel& kernel, const Variant& variant);

/// The operands alone, which depend on neither `wide` nor `reads_table`.
std::vector<Operand> operands_of(const Kernel& kernel, const Variant& variant);

const SizeName& size_name(std::size_t number) noexcept;

}  // namespace keel::kernels::source
