#pragma once

#include "dispatch/node.hpp"

#include <cstddef>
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

    DeviceSpan span() const noexcept { return span_; }

private:
    NodeRef data_;
    DeviceSpan span_;
};

/// A Data node whose elements must all be written before anything reads it.
NodeRef allocate_data(std::shared_ptr<Engine> engine, DType dtype, const Shape& shape);
/// For bool, any byte but 0 is true.
void write_data(Node& data, std::size_t offset, std::span<const std::byte> source);

/// The same value in another engine. It is evaluated where it is, and then shared if both are on
/// one device, else copied.
NodeRef move_to(Node& node, const std::shared_ptr<Engine>& engine);

}  // namespace keel::graph
