#pragma once

#include "base/layout.hpp"
#include "dispatch/node.hpp"

#include <keel/host_view.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

// Makes nodes of elements that lie in someone else's memory.

namespace keel::graph {

/// All that lies between the lowest and the highest element of a view, and where those are in it.
struct Stretch {
    /// Throws unless the view describes elements that can exist. `function` begins the error.
    Stretch(std::string_view function, const HostView& view);

    std::size_t bytes() const noexcept;
    /// Starts at the multiple of `alignment` bytes below, as a device's own buffers do.
    void align(std::size_t alignment) noexcept;

    DType dtype;
    Shape shape;
    const std::byte* start = nullptr;
    std::int64_t length = 0;  ///< In elements.
    Layout layout;
};

/// Whether a number of this dtype may lie at this address.
bool is_aligned(const void* address, DType dtype) noexcept;

/// Whether the engine's kernels can read these elements of host memory where they are.
bool can_share(const Stretch& stretch, Engine& engine);

/// A Data node of the whole stretch, which is memory of the engine's device, in place.
NodeRef foreign_data(const Stretch& stretch, const std::shared_ptr<Engine>& engine,
                     std::shared_ptr<Foreign> terms);

/// The elements, of host memory, in a buffer of their own.
NodeRef copy_from_host(const Stretch& stretch, const std::shared_ptr<Engine>& engine);

/// The elements in place, for as long as they are needed, or else a copy. `owner` keeps them.
NodeRef share_from_host(const Stretch& stretch, const std::shared_ptr<Engine>& engine,
                        std::shared_ptr<const void> owner);

}  // namespace keel::graph
