#pragma once

#include "dispatch/foreign_memory.hpp"
#include "dispatch/node.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

namespace keel::graph {

/// The use of a caller's host memory until it ends. Where kernels cannot read that memory, the
/// elements are a copy from the start.
class Lease {
public:
    Lease(const Stretch& stretch, const std::shared_ptr<Engine>& engine);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    /// If the elements are still needed and cannot be kept, reading them throws from then on.
    ~Lease();

    NodeRef elements() const;

    /// Makes every node independent of the memory. If it throws, the lease goes on.
    void end();

private:
    Stretch stretch_;
    NodeRef data_;
    std::shared_ptr<Foreign> terms_;  // Null unless `data_` is the caller's memory.
};

/// Throws if any of this memory is leased. Thread-safe.
void check_not_leased(std::string_view function, std::span<const std::byte> destination);

}  // namespace keel::graph
