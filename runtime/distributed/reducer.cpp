#include "distributed/reducer.hpp"

#include "base/failure.hpp"
#include "base/visit_dtype.hpp"
#include "distributed/mpi_status.hpp"

#include <cmath>
#include <concepts>
#include <cstdint>

// MPI's own operations serve for real sums and products alone. Its minimum and maximum may drop a
// NaN or take unsigned numbers as signed, and Open MPI's vector code saturates small integers.
//
// Two ranks may combine the same pair in either order, so each of these is strictly commutative.

namespace keel::distributed {
namespace {

template <typename T>
struct Complex {
    T real;
    T imag;

    Complex operator+(Complex b) const { return {real + b.real, imag + b.imag}; }
    Complex operator*(Complex b) const {
        return {(real * b.real) - (imag * b.imag), (real * b.imag) + (imag * b.real)};
    }
};

template <typename T>
T sum(T a, T b) {
    if constexpr (std::integral<T>) {
        return static_cast<T>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
    } else {
        return a + b;
    }
}

template <typename T>
T product(T a, T b) {
    if constexpr (std::same_as<T, bool>) {
        return a && b;
    } else if constexpr (std::integral<T>) {
        return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
    } else {
        return a * b;
    }
}

template <bool Largest, typename T>
T extreme(T a, T b) {
    if constexpr (std::floating_point<T>) {
        if (std::isunordered(a, b)) return a + b;
        if (a == b) return std::signbit(a) == Largest ? b : a;
    }
    return (a < b) == Largest ? b : a;
}

template <typename T, T (*Combine)(T, T)>
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's.
void combine_all(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
    const auto* const a = static_cast<const T*>(from);
    auto* const b = static_cast<T*>(into);
    for (int i = 0, end = *count; i < end; ++i) b[i] = Combine(a[i], b[i]);
}

template <typename T>
MPI_User_function* function_for(Reduction reduction) {
    if constexpr (std::totally_ordered<T>) {
        if (reduction == Reduction::Min) return combine_all<T, extreme<false, T>>;
        if (reduction == Reduction::Max) return combine_all<T, extreme<true, T>>;
    }
    return reduction == Reduction::Sum ? combine_all<T, sum<T>> : combine_all<T, product<T>>;
}

MPI_User_function* function_for(Reduction reduction, DType dtype) {
    if (dtype == complex64) return function_for<Complex<float>>(reduction);
    if (dtype == complex128) return function_for<Complex<double>>(reduction);
    return visit_dtype(dtype, [&]<typename T>() { return function_for<T>(reduction); });
}

// To an operation of Keel's own, only the width matters.
MPI_Datatype type_of(DType dtype) {
    if (dtype == float32) return MPI_FLOAT;
    if (dtype == float64) return MPI_DOUBLE;
    switch (itemsize(dtype)) {
        case 1: return MPI_UINT8_T;
        case 2: return MPI_UINT16_T;
        case 4: return MPI_UINT32_T;
        case 8: return MPI_UINT64_T;
        default: return MPI_C_DOUBLE_COMPLEX;
    }
}

bool is_arithmetic(Reduction reduction) {
    return reduction == Reduction::Sum || reduction == Reduction::Prod;
}

}  // namespace

std::string_view name_of(Reduction reduction) {
    switch (reduction) {
        case Reduction::Sum: return "sum";
        case Reduction::Prod: return "prod";
        case Reduction::Min: return "min";
        case Reduction::Max: return "max";
    }
    fail(StatusCode::InvalidArgument, "{} is no Reduction", static_cast<int>(reduction));
}

DType working_dtype(Reduction reduction, DType dtype) {
    const std::string_view name = name_of(reduction);
    if ((dtype == complex64 || dtype == complex128) && !is_arithmetic(reduction)) {
        fail(StatusCode::InvalidType, "{} does not take {}, which has no order", name, dtype);
    }
    return dtype == float16 || dtype == bfloat16 ? float32 : dtype;
}

Reducer::Reducer(Reduction reduction, DType dtype)
    : type_(type_of(dtype)), width_(itemsize(dtype)) {
    if ((dtype == float32 || dtype == float64) && is_arithmetic(reduction)) {
        operation_ = reduction == Reduction::Sum ? MPI_SUM : MPI_PROD;
        return;
    }
    check(MPI_Op_create(function_for(reduction, dtype), 1, &operation_), "MPI_Op_create");
    owns_operation_ = true;
}

Reducer::~Reducer() {
    if (owns_operation_) MPI_Op_free(&operation_);
}

}  // namespace keel::distributed
