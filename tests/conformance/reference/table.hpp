#pragma once

#include <keel/dtype.hpp>
#include <keel/index.hpp>
#include <keel/shape.hpp>

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

// An eager array library in plain loops, which shares no code with Keel. Its functions trust their
// arguments, and all but at() take axes that are not negative.

namespace keel::reference {

/// Holds every value of every dtype exactly, so that one loop serves them all.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

inline constexpr Number inf = std::numeric_limits<Number>::infinity();
inline constexpr Number nan = std::numeric_limits<Number>::quiet_NaN();

/// Those that backends compute in. Halves and complex numbers are lowered to these.
inline constexpr std::array all_dtypes{bool_,  int8,   int16,  int32,   int64,  uint8,
                                       uint16, uint32, uint64, float32, float64};
inline constexpr std::array real_dtypes{bool_,  int8,   int16,   int32,   int64,   uint8,   uint16,
                                        uint32, uint64, float32, float64, float16, bfloat16};
inline constexpr std::array every_dtype{bool_,   int8,    int16,    int32,     int64,
                                        uint8,   uint16,  uint32,   uint64,    float32,
                                        float64, float16, bfloat16, complex64, complex128};
inline constexpr std::array halves{float16, bfloat16};
inline constexpr std::array complexes{complex64, complex128};
inline constexpr std::array lowered_dtypes{float16, bfloat16, complex64, complex128};

/// In the order in which NumPy's "same kind" rule lets a value move up.
enum class Kind : std::uint8_t { Bool, Unsigned, Signed, Float, Complex };

Kind kind(DType dtype);
/// Real, and of any width.
bool is_float(DType dtype);
bool is_complex(DType dtype);
/// The dtype of a complex number's parts. A real dtype is its own.
DType part_dtype(DType dtype);
int bit_width(DType dtype);
/// The ends of the finite range of a dtype, or of its parts.
Number lowest(DType dtype);
Number highest(DType dtype);
/// Of a floating dtype, or of a complex one's parts.
Number epsilon_of(DType dtype);
Number least_normal(DType dtype);

/// NumPy 2's result_type.
DType promote(const std::vector<DType>& dtypes);

/// An integer in two's complement, and back.
std::uint64_t to_bits(Number integer);
Number from_bits(std::uint64_t bits, DType dtype);

/// The encoding of a float16 or bfloat16 value, and back.
std::uint16_t to_half_bits(Number value, DType dtype);
Number from_half_bits(std::uint16_t bits, DType dtype);

/// What astype() promises: integers wrap, floats saturate, and integers reach the halves by way of
/// float32. A complex dtype stands for that of its parts.
Number convert(Number value, DType from, DType to);

/// Elements in row-major order.
struct Table {
    DType dtype = float64;
    Shape shape{};
    std::vector<Number> values{};
    std::vector<Number> imaginary{};  ///< Empty unless the dtype is complex.
};

std::int64_t count(const Shape& shape);
Table filled(DType dtype, const Shape& shape, Number value);
/// 0, 1, 2, … in row-major order.
Table counting(DType dtype, const Shape& shape);
/// From complex to a real dtype other than bool, which Keel refuses, it takes the real part.
Table astype(Table x, DType dtype);
/// The elements of `x` at these row-major positions, in their shape.
Table picked(const Table& x, const Table& positions);

bool broadcastable(const Shape& left, const Shape& right);
Shape broadcast_shapes(const Shape& left, const Shape& right);
Table broadcast_to(const Table& x, const Shape& shape);
Table reshape(Table x, const Shape& shape);
Table permute_dims(const Table& x, const Dims& axes);
Table flip(const Table& x, const Dims& axes);
Table concat(const std::vector<Table>& parts, std::size_t axis);

using Subscript = std::vector<Index>;

/// `x[subscript]`, and `x[subscript] = value`.
Table at(const Table& x, const Subscript& subscript);
void assign(Table& x, const Subscript& subscript, const Table& value);

}  // namespace keel::reference
