#pragma once

#include <minizip/ioapi.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>

namespace keel::io {

/// What minizip takes for a file. It keeps exceptions from passing through minizip's C.
class MinizipStream {
public:
    MinizipStream(const MinizipStream&) = delete;
    MinizipStream& operator=(const MinizipStream&) = delete;
    virtual ~MinizipStream() = default;

    /// For unzOpen2_64 or zipOpen2_64, whose handle this must outlive.
    zlib_filefunc64_def* callbacks() noexcept { return &callbacks_; }

    /// Throws what a transfer threw, if one did. No transfer has been tried since.
    void rethrow_failure() const {
        if (failure_) std::rethrow_exception(failure_);
    }

protected:
    explicit MinizipStream(std::uint64_t size) noexcept;

    // A stream overrides one of these. Each returns how many bytes it moved.
    virtual std::size_t read(std::uint64_t /*offset*/, std::span<std::byte> /*bytes*/) { return 0; }
    virtual std::size_t write(std::uint64_t /*offset*/, std::span<const std::byte> /*bytes*/) {
        return 0;
    }

private:
    template <typename Move>
    uLong transfer(const Move& move) noexcept;
    long seek(std::uint64_t offset, int origin) noexcept;

    zlib_filefunc64_def callbacks_{};
    std::uint64_t size_;
    std::uint64_t position_ = 0;
    std::exception_ptr failure_;
};

}  // namespace keel::io
