#pragma once

#include <keel/array.hpp>
#include <keel/buffers.hpp>
#include <keel/native.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

// Arrays as host memory for MPI. On the CPU that is the array's own, and otherwise a copy.

namespace keel::distributed {

/// Throws unless the array can go to another process: it has a value, and no gradient is wanted.
void require_sendable(const Array& x);

std::size_t bytes_of(const Shape& shape, DType dtype);

/// The elements in row-major order.
std::span<const std::byte> bytes_of(const ReadGuard& guard);

/// Host memory that MPI fills, and that then becomes an array.
class Landing {
public:
    Landing(Shape shape, DType dtype, const Session& session);
    /// Begins with the elements of `x`, which is computed straight into it.
    explicit Landing(const Array& x);

    std::span<std::byte> bytes() const noexcept { return bytes_; }

    /// The last call. If it throws, the elements are still there, and it may be made again.
    Array finish();

private:
    void write_in_place(Array first);
    void allocate_on_host();

    Shape shape_;
    DType dtype_;
    Session session_;
    Array array_;
    std::optional<NativeOutput> in_place_;
    std::unique_ptr<std::byte[]> on_host_;
    std::span<std::byte> bytes_;
};

}  // namespace keel::distributed
