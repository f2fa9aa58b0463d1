#pragma once

#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel {

/// Elements in one run of memory, as in a std::vector, a std::array or a std::span. Having data()
/// and size() is not enough: so has a row of a column-major matrix.
template <typename Container>
concept Contiguous = requires(Container& values) { std::span(values.begin(), values.end()); };

/// The values that asarray() copies: a number, a braced list, a braced list of rows, a contiguous
/// container, or raw memory. It refers to containers and memory, so use it only as a parameter.
class KEEL_API HostData {
public:
    template <Element T>
    HostData(T value) : dtype_(dtype_of<T>) {
        append(&value, sizeof(T));
    }

    template <Element T>
    HostData(std::initializer_list<T> values) : dtype_(dtype_of<T>), shape_(values.size()) {
        append(values.begin(), values.size() * sizeof(T));
    }

    template <Element T>
    HostData(std::initializer_list<std::initializer_list<T>> rows)
        : dtype_(dtype_of<T>), shape_(rows.size(), rows.size() == 0 ? 0 : rows.begin()->size()) {
        for (const auto& row : rows) {
            check_row_length(row.size());
            append(row.begin(), row.size() * sizeof(T));
        }
    }

    template <Contiguous Container,
              Element T = std::remove_cvref_t<decltype(*std::declval<const Container&>().data())>>
    HostData(const Container& values)
        : dtype_(dtype_of<T>), shape_(values.size()), borrowed_(values.data()) {}

    template <Element T, std::size_t Size>
    HostData(const T (&values)[Size]) : dtype_(dtype_of<T>), shape_(Size), borrowed_(values) {}

    HostData(const std::vector<bool>& values);

    /// Elements of `dtype` in row-major order.
    HostData(const void* data, Shape shape, DType dtype)
        : dtype_(dtype), shape_(std::move(shape)), borrowed_(data) {}

    DType dtype() const noexcept { return dtype_; }
    const Shape& shape() const noexcept { return shape_; }
    const void* data() const noexcept { return owned_.empty() ? borrowed_ : owned_.data(); }

private:
    void append(const void* data, std::size_t bytes);
    void check_row_length(std::size_t length) const;

    DType dtype_;
    Shape shape_;
    const void* borrowed_ = nullptr;
    std::vector<std::uint8_t> owned_;
};

}  // namespace keel
