#pragma once

#include "array/handle.hpp"
#include "array/subscript.hpp"
#include "base/function_ref.hpp"
#include "dispatch/deferred_check.hpp"

#include <keel/array.hpp>
#include <keel/index.hpp>
#include <keel/kernel.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace keel {

using CheckReport = graph::DeferredCheck::Report;

/// Integer indices along one axis of `x`, as int64 that count from its start. One that is out of
/// range stays so, and fails the reads of all that is computed from the result.
Array checked_indices(std::string_view function, const Array& indices, const Array& x,
                      std::size_t axis, CheckReport report);

/// Lets a scatter skip the positions of those indices that are beyond an axis of this size.
Array skipping_strays(const Array& positions, const Array& indices, std::int64_t size);

/// The elements of an array that a subscript picks, by NumPy's rules.
class Selection {
public:
    /// It refers to `x`. Masks are not waited for until shape(), read() or written() needs them.
    Selection(std::string_view function, const Array& x, std::span<const Index> subscript,
              CheckReport report);

    bool has_arrays() const noexcept { return !picks_.empty(); }
    /// If the only array is a mask, and it has an element for each that the rest leaves.
    const Array* whole_mask() const noexcept;
    /// What the subscript picks if each array stands for all of its axes.
    Array read_part() const;
    /// The array, with that replaced by values of its dtype and shape.
    Array with_part(const Array& values) const;

    const Shape& shape();
    Array read();
    /// The array, with values of its dtype and of shape() combined into it. Without arrays in the
    /// subscript, they can only replace.
    Array written(kernels::Combiner combiner, const Array& values);

private:
    /// One array of the subscript.
    struct Pick {
        Array index;
        std::size_t axis = 0;        // The first that it covers in the part.
        std::size_t whole_axis = 0;  // And in the array.
        Shape covered{};
        bool is_mask = false;
    };

    void place_picks(std::span<const Index> subscript, std::size_t skipped);
    void resolve();
    /// `write` changes an array, in which a layout finds the part.
    Array rewritten(FunctionRef<Array(const Array& whole, const Layout& part)> write) const;
    bool is_picked(std::size_t axis) const noexcept;
    /// `layout` maps the part into `whole`.
    Array positions(const Node& whole, const Layout& layout, bool skips_strays) const;

    std::string_view function_;
    const Array& x_;
    CheckReport report_;
    Subscripted part_;
    std::vector<Pick> picks_;
    // The picks broadcast to one block of axes, which follows this many of the part's other axes.
    std::size_t block_axis_ = 0;
    Shape block_;
    std::optional<Shape> shape_;
};

}  // namespace keel
