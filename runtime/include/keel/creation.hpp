#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/host_data.hpp>
#include <keel/scalar.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <optional>
#include <vector>

// Only asarray() takes memory at once. The others are formulas that fuse into what uses them.

namespace keel {

/// Copies host values. The dtype is that of the C++ type, so `{1, 2}` gives int32.
KEEL_API Array asarray(const HostData& values, OptionalSession session = {});
/// Also converts them, as astype() does.
KEEL_API Array asarray(const HostData& values, std::optional<DType> dtype,
                       OptionalSession session = {});
/// Also reshapes them. One size may be -1.
KEEL_API Array asarray(const HostData& values, const Shape& shape, std::optional<DType> dtype,
                       OptionalSession session = {});
/// A template only so that `{}` after the values means the default dtype, not an empty shape.
template <typename = void>
Array asarray(const HostData& values, const Shape& shape, OptionalSession session = {}) {
    return asarray(values, shape, std::nullopt, session);
}

/// The same values, by default in the same dtype and session.
KEEL_API Array asarray(const Array& x, std::optional<DType> dtype = {},
                       OptionalSession session = {});

// The default dtype is float64.
KEEL_API Array zeros(const Shape& shape, std::optional<DType> dtype = {},
                     OptionalSession session = {});
KEEL_API Array ones(const Shape& shape, std::optional<DType> dtype = {},
                    OptionalSession session = {});
/// The same as zeros(), which costs nothing until it is read.
KEEL_API Array empty(const Shape& shape, std::optional<DType> dtype = {},
                     OptionalSession session = {});
/// The default dtype is the value's: bool, int64, float64 or complex128.
KEEL_API Array full(const Shape& shape, Scalar value, std::optional<DType> dtype = {},
                    OptionalSession session = {});

// With the shape of `x`, and by default its dtype and session.
KEEL_API Array zeros_like(const Array& x, std::optional<DType> dtype = {},
                          OptionalSession session = {});
KEEL_API Array ones_like(const Array& x, std::optional<DType> dtype = {},
                         OptionalSession session = {});
KEEL_API Array empty_like(const Array& x, std::optional<DType> dtype = {},
                          OptionalSession session = {});
KEEL_API Array full_like(const Array& x, Scalar value, std::optional<DType> dtype = {},
                         OptionalSession session = {});

/// `start`, `start + step`, … up to but without `stop`. The default dtype is int64 if all the
/// arguments are integers, else float64. Values that an integer dtype cannot hold are an error.
KEEL_API Array arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype = {},
                      OptionalSession session = {});
KEEL_API Array arange(Scalar start, Scalar stop, std::optional<DType> dtype = {},
                      OptionalSession session = {});
KEEL_API Array arange(Scalar stop, std::optional<DType> dtype = {}, OptionalSession session = {});

struct LinspaceOptions {
    bool endpoint = true;  ///< Whether `stop` is the last value.
};

/// `num` evenly spaced values, computed in float64 or complex128 and then converted.
KEEL_API Array linspace(Scalar start, Scalar stop, std::int64_t num,
                        std::optional<DType> dtype = {}, OptionalSession session = {},
                        const LinspaceOptions& options = {});

struct EyeOptions {
    std::int64_t k = 0;  ///< The diagonal that holds the ones; positive is above the main one.
};

/// `shape` is rows and columns, or one size for both.
KEEL_API Array eye(const Shape& shape, std::optional<DType> dtype = {},
                   OptionalSession session = {}, const EyeOptions& options = {});

template <Integer Columns>
Array eye(std::int64_t rows, Columns columns, std::optional<DType> dtype = {},
          OptionalSession session = {}, const EyeOptions& options = {}) {
    return eye(Shape{rows, columns}, dtype, session, options);
}

enum class MeshIndexing : std::uint8_t {
    Xy,  ///< As Ij, with the first two axes swapped.
    Ij,  ///< Array `i` runs along axis `i`.
};

struct MeshgridOptions {
    MeshIndexing indexing = MeshIndexing::Xy;
};

/// Each 1-D array, broadcast over the grid that they span.
KEEL_API std::vector<Array> meshgrid(const std::vector<Array>& arrays,
                                     const MeshgridOptions& options = {});

struct TriangleOptions {
    std::int64_t k = 0;  ///< The diagonal that is meant; positive is above the main one.
};

// The lower and the upper triangle of the last two axes, up to that diagonal, and zeros elsewhere.
KEEL_API Array tril(const Array& x, const TriangleOptions& options = {});
KEEL_API Array triu(const Array& x, const TriangleOptions& options = {});

/// The matrix with a 1-D array on that diagonal, or that diagonal of a 2-D array.
KEEL_API Array diag(const Array& x, const TriangleOptions& options = {});

}  // namespace keel
