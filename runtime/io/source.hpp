#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace keel::io {

/// Bytes that are read from first to last: a file, a part of one, or a member of a zip archive.
class Source {
public:
    Source() = default;
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;
    virtual ~Source() = default;

    /// The bytes not yet read; unknown for a pipe.
    virtual std::optional<std::uint64_t> remaining() const noexcept = 0;

    /// Returns how much it read, which is less than asked only at the end.
    virtual std::size_t read(std::span<std::byte> destination) = 0;
};

/// Data passes in pieces of this size, which stay in the cache from one step to the next.
inline constexpr std::size_t piece_bytes = std::size_t{256} << 10;

}  // namespace keel::io
