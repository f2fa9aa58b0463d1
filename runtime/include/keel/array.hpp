#pragma once

#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/index.hpp>
#include <keel/scalar.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <new>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel {

namespace graph {
class Node;
}
namespace detail {
struct ArrayAccess;
}
class SliceWriter;

/// A cheap handle to an immutable n-dimensional value, which is computed when it is first needed.
///
/// Copies and slices share storage, but never see each other's writes: `a += x` and `a.at(…) = x`
/// rebind that one handle. An array keeps its session alive, and may be shared between threads as
/// a std::shared_ptr may. Every function throws Error on bad input.
class KEEL_API Array {
public:
    /// A handle to nothing, to be assigned later. Any other use throws.
    Array() noexcept = default;
    Array(const Array& other) noexcept;
    Array(Array&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
    // Only a named array can be assigned, so `a(0) = x`, which would be lost, does not compile.
    Array& operator=(const Array& other) & noexcept;
    Array& operator=(Array&& other) & noexcept;
    ~Array();

    /// False for a default-constructed or moved-from handle.
    bool valid() const noexcept { return node_ != nullptr; }

    DType dtype() const;
    Shape shape() const;
    /// The size along one axis. A negative axis counts from the end.
    std::int64_t shape(std::int64_t axis) const;
    int ndim() const;
    /// The number of elements.
    std::int64_t size() const;
    Session session() const;

    /// `a[i, j:k, ...]`, by NumPy's rules. Without arrays among the indices it is a view, and
    /// copies nothing. An element of an index array that is out of range is an error at each read
    /// of the result, and of what is computed from it.
    template <std::convertible_to<Index>... Indices>
    Array operator()(const Indices&... indices) const {
        const std::array<Index, sizeof...(Indices)> subscript{Index(indices)...};
        return (*this)(std::span<const Index>(subscript));
    }
    Array operator()(std::span<const Index> subscript) const;

    /// The left side of `a[i, j:k, ...] = x`, or of `+=` and the like.
    template <std::convertible_to<Index>... Indices>
    SliceWriter at(const Indices&... indices) &;
    SliceWriter at(std::span<const Index> subscript) &;

    /// The same value in another session. Only a change of device copies it.
    Array to(OptionalSession session) const;

    /// The only element, converted to T as by astype(). T may be a std::complex, Float16 or
    /// BFloat16.
    template <Element T>
    T item() const {
        T value{};
        read_item(&value, dtype_of<T>);
        return value;
    }

    /// The truth of the only element, as in `if (keel::all(x > 0))`.
    explicit operator bool() const;

    /// Copies the elements in row-major order, converted to T as by astype(), to `destination`,
    /// which must have exactly size() elements.
    template <Element T>
    void copy_to(std::span<T> destination) const {
        read(destination.data(), destination.size(), dtype_of<T>);
    }

    /// Likewise for a std::vector, a std::array or the like.
    template <typename Container>
        requires Element<typename Container::value_type>
    void copy_to(Container& destination) const {
        copy_to(std::span<typename Container::value_type>(destination));
    }

    /// The elements in row-major order, converted to T as by astype().
    template <Element T>
    std::vector<T> to_vector() const {
        // A std::vector<bool> has no bytes to copy into.
        std::vector<std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>> values;
        try {
            values.resize(static_cast<std::size_t>(size()));
        } catch (const std::bad_alloc&) {
            fail_for_host_memory(dtype_of<T>);
        }
        read(values.data(), values.size(), dtype_of<T>);
        if constexpr (std::same_as<T, bool>) {
            return {values.begin(), values.end()};
        } else {
            return values;
        }
    }

private:
    friend struct detail::ArrayAccess;

    [[noreturn]] void fail_for_host_memory(DType dtype) const;
    void read(void* destination, std::size_t count, DType dtype) const;
    void read_item(void* destination, DType dtype) const;

    graph::Node* node_ = nullptr;
};

/// An argument that may be an array or a C++ number. It refers to the array, so use it only as a
/// parameter.
class Operand {
public:
    Operand(const Array& array) noexcept : array_(&array) {}
    Operand(Scalar scalar) noexcept : scalar_(scalar) {}
    template <Element T>
    Operand(T scalar) noexcept : scalar_(scalar) {}

    /// Null for a number.
    const Array* array() const noexcept { return array_; }
    Scalar scalar() const noexcept { return scalar_; }

private:
    const Array* array_ = nullptr;
    Scalar scalar_ = 0;
};

/// What Array::at returns: a slice to be written in the same statement. The right side is
/// broadcast to the slice and converted to the array's dtype, and may overlap the slice.
///
/// Where an index array repeats a position, the last value stays. An element of it that is out of
/// range is skipped, and is an error at the next read of the array, once.
class KEEL_API [[nodiscard]] SliceWriter {
public:
    SliceWriter(const SliceWriter&) = delete;
    SliceWriter& operator=(const SliceWriter&) = delete;
    ~SliceWriter() = default;

    // NOLINTNEXTLINE(misc-unconventional-assign-operator): the writer is spent afterwards.
    void operator=(Operand value) &&;
    void operator+=(Operand value) &&;
    void operator-=(Operand value) &&;
    void operator*=(Operand value) &&;
    void operator/=(Operand value) &&;
    void operator%=(Operand value) &&;
    void operator&=(Operand value) &&;
    void operator|=(Operand value) &&;
    void operator^=(Operand value) &&;
    void operator<<=(Operand value) &&;
    void operator>>=(Operand value) &&;

    // Unlike the operators, these take in every value of a repeated position, as `numpy.add.at`.
    void add(Operand value) &&;
    void minimum(Operand value) &&;
    void maximum(Operand value) &&;

private:
    friend class Array;
    SliceWriter(Array& target, std::span<const Index> subscript)
        : target_(&target), subscript_(subscript.begin(), subscript.end()) {}

    Array* target_;
    std::vector<Index> subscript_;
};

inline SliceWriter Array::at(std::span<const Index> subscript) & {
    return {*this, subscript};
}

template <std::convertible_to<Index>... Indices>
SliceWriter Array::at(const Indices&... indices) & {
    const std::array<Index, sizeof...(Indices)> subscript{Index(indices)...};
    return {*this, subscript};
}

/// The elements as NumPy's `print` shows them; beyond 1,000 elements, only the edges.
KEEL_API std::string to_string(const Array& array);
KEEL_API std::ostream& operator<<(std::ostream& out, const Array& array);

}  // namespace keel
