#pragma once

#include <keel/dtype.hpp>
#include <keel/export.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace keel {

/// The most axes that an array can have.
inline constexpr int max_ndim = 32;

/// A container of integers, such as a std::vector<int> or a std::array<std::size_t, 2>.
template <typename T>
concept IntegerRange = Integer<std::remove_cvref_t<decltype(*std::declval<const T&>().begin())>>;

/// One 64-bit integer for each axis. Up to six are held without allocating.
class Dims {
public:
    using value_type = std::int64_t;

    Dims() noexcept = default;

    /// Takes any mix of integer types, so that `{rows, 3}` needs no cast.
    template <Integer... T>
    Dims(T... values) {
        (push_back(static_cast<std::int64_t>(values)), ...);
    }

    template <IntegerRange Range>
    Dims(const Range& values) {
        for (const auto value : values) push_back(static_cast<std::int64_t>(value));
    }

    Dims(const Dims& other) : size_(other.size_), inline_(other.inline_) {
        if (spilled()) spill_ = other.spill_;
    }
    Dims(Dims&& other) noexcept
        : size_(std::exchange(other.size_, 0)),
          inline_(other.inline_),
          spill_(std::move(other.spill_)) {}
    Dims& operator=(const Dims& other) {
        if (this == &other) return *this;
        if (other.spilled()) spill_ = other.spill_;
        inline_ = other.inline_;
        size_ = other.size_;
        return *this;
    }
    Dims& operator=(Dims&& other) noexcept {
        if (other.spilled()) spill_.swap(other.spill_);
        inline_ = other.inline_;
        size_ = std::exchange(other.size_, 0);
        return *this;
    }
    ~Dims() = default;

    static Dims filled(std::size_t count, std::int64_t value) {
        Dims dims;
        while (dims.size() < count) dims.push_back(value);
        return dims;
    }

    std::size_t size() const noexcept { return size_; }
    bool empty() const noexcept { return size_ == 0; }

    std::int64_t* begin() noexcept { return spilled() ? spill_.data() : inline_.data(); }
    std::int64_t* end() noexcept { return begin() + size_; }
    const std::int64_t* begin() const noexcept {
        return spilled() ? spill_.data() : inline_.data();
    }
    const std::int64_t* end() const noexcept { return begin() + size_; }

    /// A negative axis counts from the end. As in a std::vector, it is not checked.
    template <Integer T>
    std::int64_t& operator[](T axis) noexcept {
        return begin()[place_of(axis)];
    }
    template <Integer T>
    std::int64_t operator[](T axis) const noexcept {
        return begin()[place_of(axis)];
    }
    std::int64_t& back() noexcept { return begin()[size_ - 1]; }
    std::int64_t back() const noexcept { return begin()[size_ - 1]; }

    void push_back(std::int64_t value) {
        if (size_ < inline_capacity) {
            inline_[size_] = value;
        } else {
            if (!spilled()) spill_.assign(inline_.begin(), inline_.end());
            spill_.push_back(value);
        }
        ++size_;
    }

    void pop_back() noexcept {
        if (spilled()) {
            for (std::size_t i = 0; i < inline_capacity; ++i) inline_[i] = spill_[i];
            spill_.pop_back();
        }
        --size_;
    }

    friend bool operator==(const Dims& a, const Dims& b) noexcept {
        bool same = a.size_ == b.size_;
        for (std::size_t i = 0; same && i < a.size_; ++i) same = a[i] == b[i];
        return same;
    }

private:
    static constexpr std::size_t inline_capacity = 6;

    template <Integer T>
    std::size_t place_of(T axis) const noexcept {
        return static_cast<std::size_t>(axis) + (std::cmp_less(+axis, 0) ? size_ : 0);
    }

    bool spilled() const noexcept { return size_ > inline_capacity; }

    std::size_t size_ = 0;
    std::array<std::int64_t, inline_capacity> inline_{};
    std::vector<std::int64_t> spill_;
};

/// The size of an array along each axis. `{}` is the shape of a single value.
using Shape = Dims;

/// As Python writes a tuple: "()", "(3,)", "(2, 3)".
KEEL_API std::string to_string(const Dims& dims);
KEEL_API std::ostream& operator<<(std::ostream& out, const Dims& dims);

/// The axes that a function works on: `1`, `{0, 2}`, a container, or `{}` for all of them.
/// Negative axes count from the end. An empty container means no axis, as NumPy's `()` does.
class Axes {
public:
    Axes() noexcept = default;

    template <Integer... T>
    Axes(T... axes) : list_(axes...), all_(false) {}

    template <IntegerRange Range>
    Axes(const Range& axes) : list_(axes), all_(false) {}  // NOLINT(modernize-pass-by-value)

    bool all() const noexcept { return all_; }
    const Dims& list() const noexcept { return list_; }

private:
    Dims list_;
    bool all_ = true;
};

/// Exactly one axis; a negative one counts from the end. Unlike an integer it cannot be made from
/// `{}`, which elsewhere means all axes, and here would silently mean the first.
class Axis {
public:
    template <Integer T>
    constexpr Axis(T axis) noexcept : axis_(static_cast<std::int64_t>(axis)) {}

    constexpr std::int64_t value() const noexcept { return axis_; }

private:
    std::int64_t axis_;
};

/// One axis, or `{}` for that of the flattened array, as NumPy's `axis=None`.
class OptionalAxis {
public:
    constexpr OptionalAxis() noexcept = default;
    constexpr OptionalAxis(std::nullopt_t /*none*/) noexcept {}
    constexpr OptionalAxis(Axis axis) noexcept : axis_(axis.value()) {}
    template <Integer T>
    constexpr OptionalAxis(T axis) noexcept : axis_(static_cast<std::int64_t>(axis)) {}
    template <Integer T>
    constexpr OptionalAxis(std::optional<T> axis) noexcept : axis_(axis) {}

    constexpr std::optional<std::int64_t> value() const noexcept { return axis_; }

private:
    std::optional<std::int64_t> axis_;
};

/// A number of things, for a parameter that has a default. Unlike an integer it cannot be made from
/// `{}`, which elsewhere asks for the default, and here would silently mean none.
class Count {
public:
    template <Integer T>
    constexpr Count(T count) noexcept : count_(static_cast<std::int64_t>(count)) {}

    constexpr std::int64_t value() const noexcept { return count_; }

private:
    std::int64_t count_;
};

}  // namespace keel
