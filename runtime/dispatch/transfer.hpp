#pragma once

#include "dispatch/node.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

// Moves values between the host, a device and another session. All of it is thread-safe.

namespace keel::graph {

/// A node's elements in row-major order, to be copied to the host whole or in pieces.
class Reader {
public:
    /// Evaluates the node, and throws if a check on it has failed.
    explicit Reader(Node& node);

    /// Copies the bytes from `offset` on.
    void read(std::size_t offset, std::span<std::byte> destination) const;

    /// Needs the engine's lock, and holds only as long as that does.
    DeviceSpan span() const;

private:
    NodeRef data_;
    std::size_t offset_ = 0;
    std::size_t bytes_;
};

/// Computes the elements in row-major order into host memory, and does not keep them.
void evaluate_into(Node& node, std::byte* destination);

/// Where a node's elements are. Holding `data` keeps them there, and keeps writes from reusing
/// them.
struct Place {
    NodeRef data;
    Layout layout;
};

enum class Arrangement : std::uint8_t {
    Strided,  ///< As they lie.
    Dense,    ///< In row-major order.
    Copied,   ///< Likewise, from the start of a buffer that nothing else sees.
    Owned,    ///< As Copied, but that may be the node's own, if one reference is all that it has.
};

/// Evaluates and checks a node that is not empty, for code outside the graph to use its memory.
Place pin(Node& node, Arrangement arrangement);

/// A Data node whose elements must all be written before anything reads it.
NodeRef allocate_data(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape);
/// For bool, any byte but 0 is true.
void write_data(Node& data, std::size_t offset, std::span<const std::byte> source);
/// Where to write such a node's elements in place; null if the device has memory of its own. A bool
/// must be 0 or 1.
std::byte* host_address(Node& data);

/// The same value in another engine. It is evaluated where it is, and then shared if both are on
/// one device, else copied.
NodeRef move_to(Node& node, const std::shared_ptr<Engine>& engine);

}  // namespace keel::graph
