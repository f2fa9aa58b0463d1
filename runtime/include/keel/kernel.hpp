#pragma once

#include <keel/dtype.hpp>
#include <keel/shape.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

// What a backend is asked to run. Only those who write one need this header.
//
// What is marked with a level reaches only a device whose kernel_level() is at least that. Halves
// and complex numbers reach none, outside a Factor and an Fft: they are rewritten in the other
// dtypes first.

namespace keel::kernels {

/// What one instruction of a scalar program does. Each means what the public function of the same
/// name does, on operands of one dtype: integers wrap, and nothing traps.
enum class Opcode : std::uint8_t {
    Load,      ///< The element of an input at this point of the index space.
    Position,  ///< The int64 offset that a Load from that input would read; it has no memory.
    Scalar,    ///< A scalar argument.
    Reduced,   ///< What a reduce kernel's combiner gave; only in its `finish` program.
    Cast,
    Select,  ///< `first ? second : third`, where `first` is bool.
    /// From a uint64 key and a uint64 position: that uint32 or uint64 of the sequence which
    /// Philox 4x32-10 gives for the counters 0, 1, 2, …, low words first.
    RandomBits,
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Fma,
    Negative,
    Abs,
    Sign,
    Maximum,
    Minimum,
    Floor,
    Ceil,
    Trunc,
    Round,
    CopySign,
    SignBit,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    And,
    Or,
    Xor,
    Not,
    ShiftLeft,
    ShiftRight,
    Sqrt,
    Pow,
    Exp,
    Expm1,
    Log,
    Log1p,
    Log2,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Hypot,
    Erf,

    // Level 2.
    Literal,  ///< A constant of the program.
    /// From an int64 position: that element of an Indexed input, or 0 if it has no such element.
    Gather,
    Bitcast,  ///< The same bits, as another dtype of that width.
    Erfc,
    Exp2,
    Cbrt,
    Rsqrt,
    PackFloat16,    ///< From a float32, the uint16 bits of the nearest Float16.
    UnpackFloat16,  ///< From those bits, the float32.
    PackBFloat16,
    UnpackBFloat16,

    // Level 3, and only in a Rows kernel: the operand, combined over this point's row as the
    // Combiner of that name does it.
    RowSum,
    RowProduct,
    RowMin,
    RowMax,

    // These go with the complex dtypes, so no device sees them.
    MakeComplex,
    Real,
    Imag,
};

/// Names an instruction's result by the instruction's place in its program.
using ValueId = std::uint16_t;

struct Instruction {
    Opcode opcode = Opcode::Load;
    DType dtype = DType::Bool;  ///< Of the result.
    /// Earlier values, as many as the opcode's arity, then zeros. For Load, Position, Scalar
    /// and Literal, the first is the number of the input, scalar or literal. For Gather, the second
    /// is that of the input.
    std::array<ValueId, 3> operands{};

    friend bool operator==(const Instruction&, const Instruction&) = default;
};

/// Typed straight-line code that is run for each point of an index space.
struct Program {
    std::vector<Instruction> code;
    std::vector<ValueId> results;
    std::vector<std::uint64_t> literals{};  ///< Each holds its value in its first bytes.

    friend bool operator==(const Program&, const Program&) = default;
};

enum class KernelKind : std::uint8_t {
    /// Runs `body` at each point, and stores result `i` to output `i`. An output may be the same
    /// memory as an input with the same layout: a point's loads come before its stores.
    Map,
    /// Runs `body` at each point, combines its one result over the last Arguments::reduced_rank
    /// axes, then runs `finish` once for each combined value and stores its results. The outputs
    /// are dense, and share no memory with an input.
    Reduce,
    /// Over the axes (batch…, m, n, k): `output[m, n] = Σ input0[m, k] · input1[k, n]`, in one of
    /// float32, float64, uint32 and uint64 (signed integers have the same bits). The output is
    /// dense, and what it held before is never read.
    Gemm,

    // Level 2.

    /// Runs `body` at each point, and stores the running Sum or Product of its one result along the
    /// last axis, up to and with that point, in the order that scan_radix states. The output shares
    /// no memory with an input.
    Scan,
    /// Runs `body` at each point, for an int64 position and a value, and combines the value into
    /// that element of the one output, which is Indexed, if it has such an element. The combiner is
    /// Sum, in any order, or Min, Max, Last or Only. The output shares no memory with an input.
    Scatter,
    /// Runs `body` at each point, for a uint32 or uint64 key, and sorts along the last axis,
    /// ascending and stably. The one output gets the keys, or if it is int64 the places that they
    /// came from. It shares no memory with an input.
    Sort,
    /// A Routine on each of a stack of matrices, in float32, float64, complex64 or complex128. The
    /// extents are (batch, m, n, r). The first input has matrices of (m, n), and every operand is
    /// Indexed and holds row-major matrices. A matrix that does not suit fails the launch.
    Factor,

    // Level 3. What a device declines of these, it is given as kernels of the other kinds.

    /// A Map whose `body` may combine values over rows, as softmax does. A row is the points that
    /// differ only along the last Arguments::reduced_rank axes. A PerRow output gets a result that
    /// is the same all along a row. The outputs share no memory with an input.
    Rows,
    /// A Fourier transform among the Routines on each of a stack of rows, without scaling, in
    /// single or double precision.
    /// The extents are (batch, n), where n is the length of the signal. Both operands are Indexed
    /// and hold their rows one after another.
    Fft,
};

/// A Scan cuts a row into runs of this many. A result is `before ∘ within`, where `within` combines
/// its run from the left up to that point. `before` combines all earlier runs: it comes from a scan
/// of the runs' totals by this same rule, in which `within` stops short of the point. Combining
/// nothing gives 1 for a product and -0 for a sum. So the bits depend on no device and no split.
inline constexpr int scan_radix = 16;

/// What a Factor or an Fft computes, as inputs → outputs. Those in brackets may be left out
/// together.
enum class Routine : std::uint8_t {
    Cholesky,        ///< a → its lower factor, from its lower triangle
    Lu,              ///< a → both factors in one (m, n), and the m int64 rows of `a` that they give
    Determinant,     ///< a → its determinant
    LogDeterminant,  ///< a → the determinant's sign, and the real logarithm of its size
    Solve,           ///< a, b of (m, r) → x
    SolveLower,      ///< Likewise, from the lower triangle of `a`.
    Qr,              ///< a → q of (m, r), and the upper factor of (r, n)
    Eigh,            ///< a → real values [, vectors], from its lower triangle
    Eig,             ///< a → complex values [, complex vectors]
    Svd,             ///< a → real values [, u of (m, min(m, r)), vh of (min(n, r), n)]

    Fourier,             ///< n complex → n complex, with exp(-2πi jk / n)
    InverseFourier,      ///< Likewise, with exp(+2πi jk / n).
    RealFourier,         ///< n real → the first n / 2 + 1 complex
    InverseRealFourier,  ///< those → n real; imaginary parts that must be 0 are taken to be
};

/// Floats are combined as a balanced tree over their row-major order: (0, 1), (2, 3), … and then
/// pairs of pairs, an odd one out passing up unchanged. So a result's bits depend on neither the
/// layout nor the split into threads. The Arg combiners give the int64 place of the first extreme.
enum class Combiner : std::uint8_t {
    Sum,
    Product,
    Min,
    Max,
    ArgMin,
    ArgMax,
    Last,  ///< In a Scatter: the value of the last point, in row-major order, replaces the element.
    Only,  ///< Likewise, where no two points have the same position.
};

constexpr bool gives_place(Combiner combiner) noexcept {
    return combiner == Combiner::ArgMin || combiner == Combiner::ArgMax;
}

/// The class of an operand's strides: all that a compiled kernel may assume about them.
enum class Access : std::uint8_t {
    Strided,  ///< Any strides.
    Dense,    ///< Row-major over the axes that it is used on, without gaps, from any offset.
    Uniform,  ///< All strides are zero.
    /// In a Gemm, as BLAS takes a matrix: the stride within a row is 1, and that between rows is
    /// at least a row's length. The stride of an axis of size 1 means nothing.
    RowMajor,
    ColumnMajor,  ///< Likewise, for a transposed matrix.
    /// Level 2: Binding::size elements in a row, which the kernel picks from. All strides are zero.
    Indexed,
    PerRow,  ///< Level 3, in a Rows kernel: any strides, but zero along a row.
};

struct Parameter {
    DType dtype = DType::Bool;
    Access access = Access::Strided;
    bool in_memory = true;  ///< False for an input that only Opcode::Position uses.

    friend bool operator==(const Parameter&, const Parameter&) = default;
};

/// The structure of a kernel: what a device compiles, and the key of the kernel cache. Sizes,
/// strides, offsets and scalars are not here but in Arguments, so one compilation serves them all.
struct Kernel {
    KernelKind kind = KernelKind::Map;
    std::vector<Parameter> inputs;  ///< Each is used by `body` or by `finish`, never by both.
    std::vector<Parameter> outputs;
    std::vector<DType> scalars;
    Program body;
    Combiner combiner = Combiner::Sum;
    Program finish;
    Routine routine = Routine::Cholesky;

    friend bool operator==(const Kernel&, const Kernel&) = default;
};

/// One allocation of a device. Only that device knows what the value means: it need not be an
/// address, so it is never offset.
enum class MemoryHandle : std::uintptr_t {};

/// Where an operand lies: the point `p` of the index space is element `offset + Σ p[i]·strides[i]`
/// of the memory. Strides may be zero or negative.
struct Binding {
    MemoryHandle memory{};
    std::int64_t offset = 0;
    Dims strides;           ///< One for each extent.
    std::int64_t size = 0;  ///< Of an Indexed operand.
};

/// All that may change between two launches of one Kernel.
struct Arguments {
    /// The index space, which is never empty. Except in a Gemm, a Factor and an Fft, no extent is
    /// 1 and neighbours are merged wherever every operand allows it, so there may be none at all.
    Dims extents;
    /// How many of the last axes are combined, which in a Scan and a Sort is 1. In a Reduce, the
    /// outputs and the inputs of `finish` have stride 0 along them.
    std::size_t reduced_rank = 0;
    std::vector<Binding> inputs;
    std::vector<Binding> outputs;
    std::vector<std::uint64_t> scalars;  ///< Each holds its value in its first bytes.
};

}  // namespace keel::kernels
