#pragma once

#include "base/layout.hpp"
#include "dispatch/node.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>

namespace keel::graph {

/// The shape without its axes of size 1.
Shape squeezed(const Shape& shape);

/// The index space of a Rows kernel, and how nodes lie in it. Axes of size 1 count nowhere.
///
/// A node has a value for each point or for each row. Where rows are long, that value may be a few
/// *parts* along a further axis, last or first, such as the coordinates of a vector. The kernel
/// computes each part with instructions of its own.
class RowSpace {
public:
    static constexpr std::int64_t max_parts = 4;

    struct Fit {
        bool per_row = false;
        std::int64_t parts = 0;  ///< None, if the node does not lie in this space.
        std::int64_t part_stride = 1;
    };

    /// The space whose rows a Reduce node combines, if a Rows kernel can do that.
    static std::optional<RowSpace> of(const Node& reduce);

    const Shape& extents() const noexcept { return extents_; }
    /// How many of the last axes make a row.
    std::size_t row_rank() const noexcept { return extents_.size() - kept_rank_; }
    std::int64_t rows() const noexcept { return element_count(extents_) / length_; }
    std::int64_t length() const noexcept { return length_; }

    /// Whether parts may come first. They cannot then be mistaken for rows.
    bool takes_leading_parts() const noexcept {
        return takes_parts() && kept_rank_ == 1 && extents_[0] > max_parts;
    }
    /// The space in which this one's first axis is such parts, if there is one.
    std::optional<RowSpace> with_leading_parts() const;

    Fit fit(const Node& node) const;
    /// Whether a Reduce node combines the rows, or else the parts of each value.
    bool combines_rows(const Node& reduce) const;
    bool combines_parts(const Node& reduce) const;
    /// From the points to the positions of one part, in a node that fits so.
    Layout map(Fit fit, std::int64_t part) const;

    friend bool operator==(const RowSpace&, const RowSpace&) = default;

private:
    bool takes_parts() const noexcept { return row_rank() == 1 && length_ > max_parts; }

    Shape extents_;
    std::size_t kept_rank_ = 0;
    std::int64_t length_ = 1;
};

}  // namespace keel::graph
