#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/host_data.hpp>
#include <keel/host_view.hpp>
#include <keel/session.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

// Host memory without copies: the caller's as an array, an array into the caller's, and an array's
// own to read. A device with memory of its own costs one transfer for each.

namespace keel {

namespace graph {
class Lease;
}

namespace detail {
KEEL_API Array copy_of(const HostView& memory, OptionalSession session);
}

/// Copies elements with any strides. A template only so that a braced list never means a HostView.
template <std::same_as<HostView> View>
Array asarray(const View& memory, OptionalSession session = {}) {
    return detail::copy_of(memory, session);
}

/// The caller's memory as an array. Keel never writes to it, and the caller must keep it as it is
/// until the borrow ends. Then whatever still needs it is evaluated or given a copy, so that
/// array() and all that was computed from it keep their values.
class KEEL_API Borrow {
public:
    [[nodiscard]] explicit Borrow(const HostView& memory, OptionalSession session = {});

    /// As a 1-D array.
    template <Contiguous Container,
              Element T = std::remove_cvref_t<decltype(*std::declval<Container&>().data())>>
    [[nodiscard]] explicit Borrow(Container& values, OptionalSession session = {})
        : Borrow(HostView{values.data(), dtype_of<T>, values.size()}, session) {}

    Borrow(Borrow&&) noexcept = default;
    Borrow& operator=(Borrow&&) = delete;
    /// If there is no memory for a copy, reading what needed it throws.
    ~Borrow();

    /// Throws once the borrow has ended.
    Array array() const;

    /// Ends the borrow now. If that throws, it has not ended, and nothing is lost.
    void end();

private:
    std::shared_ptr<graph::Lease> lease_;
};

/// Computes the elements straight into `count` of `dtype` at `destination`, in row-major order and
/// converted as by astype(). Unlike Array::copy_to, it does not keep them: `array` stays pending.
KEEL_API void eval_into(const Array& array, void* destination, std::size_t count, DType dtype);

/// Likewise for a std::vector, a std::span or the like.
template <Contiguous Container,
          Element T = std::remove_reference_t<decltype(*std::declval<Container&>().data())>>
void eval_into(const Array& array, Container&& destination) {
    eval_into(array, destination.data(), destination.size(), dtype_of<T>);
}

struct ReadGuardOptions {
    /// Takes any strides, so that a view such as a transpose needs no copy either.
    bool strided = false;
};

/// An array's elements, to read in place. They stay as they are, whatever happens to the array,
/// for as long as the guard or a copy of it lives.
class KEEL_API ReadGuard {
public:
    [[nodiscard]] explicit ReadGuard(const Array& array, const ReadGuardOptions& options = {});

    // No moves, so that a guard is never empty.
    ReadGuard(const ReadGuard&) = default;
    ReadGuard& operator=(const ReadGuard&) = default;
    ~ReadGuard() = default;

    /// Has a stride for each axis.
    const HostView& view() const& noexcept { return view_; }
    void view() && = delete;

    /// Throws unless T is of the array's dtype, and the elements are in row-major order.
    template <Element T>
    std::span<const T> elements() const& {
        return {static_cast<const T*>(view_.data), count_as(dtype_of<T>)};
    }
    template <Element T>
    void elements() && = delete;

private:
    std::size_t count_as(DType dtype) const;

    HostView view_;
    std::shared_ptr<const void> owner_;
};

}  // namespace keel
