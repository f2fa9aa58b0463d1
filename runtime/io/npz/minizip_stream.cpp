#include "io/npz/minizip_stream.hpp"

#include <algorithm>

namespace keel::io {
namespace {

MinizipStream& stream_at(void* opaque) noexcept {
    return *static_cast<MinizipStream*>(opaque);
}

}  // namespace

template <typename Move>
uLong MinizipStream::transfer(const Move& move) noexcept {
    if (failure_) return 0;
    try {
        const std::size_t count = move(*this);
        position_ += count;
        size_ = std::max(size_, position_);
        return count;
    } catch (...) {
        failure_ = std::current_exception();
        return 0;
    }
}

MinizipStream::MinizipStream(std::uint64_t size) noexcept : size_(size) {
    callbacks_.opaque = this;
    callbacks_.zopen64_file = [](void* self, const void*, int) { return self; };
    callbacks_.zclose_file = [](void*, void*) { return 0; };
    // It is asked only after a short read, which minizip would otherwise take for zeros.
    callbacks_.zerror_file = [](void*, void*) { return 1; };
    callbacks_.ztell64_file = [](void* self, void*) -> ZPOS64_T {
        return stream_at(self).position_;
    };
    callbacks_.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) {
        return stream_at(self).seek(offset, origin);
    };
    callbacks_.zread_file = [](void* self, void*, void* bytes, uLong count) {
        return stream_at(self).transfer([&](MinizipStream& stream) {
            return stream.read(stream.position_, {static_cast<std::byte*>(bytes), count});
        });
    };
    callbacks_.zwrite_file = [](void* self, void*, const void* bytes, uLong count) {
        return stream_at(self).transfer([&](MinizipStream& stream) {
            return stream.write(stream.position_, {static_cast<const std::byte*>(bytes), count});
        });
    };
}

long MinizipStream::seek(std::uint64_t offset, int origin) noexcept {
    if (origin == ZLIB_FILEFUNC_SEEK_CUR) offset += position_;
    if (origin == ZLIB_FILEFUNC_SEEK_END) offset += size_;
    if (offset > size_) return -1;
    position_ = offset;
    return 0;
}

}  // namespace keel::io
