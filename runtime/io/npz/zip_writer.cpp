#include "io/npz/zip_writer.hpp"

#include "base/failure.hpp"

#include <minizip/zip.h>

#include <new>
#include <utility>

namespace keel::io {

ZipWriter::ZipWriter(OutputFile& file) : file_(&file) {
    zlib_filefunc64_def callbacks{};
    callbacks.opaque = this;
    callbacks.zopen64_file = [](void* self, const void*, int) { return self; };
    callbacks.zclose_file = [](void*, void*) { return 0; };
    callbacks.zerror_file = [](void*, void*) { return 0; };
    callbacks.zread_file = [](void*, void*, void*, uLong) { return uLong{0}; };
    callbacks.zwrite_file = [](void* self, void*, const void* bytes, uLong count) {
        const std::span piece(static_cast<const std::byte*>(bytes), count);
        return static_cast<ZipWriter*>(self)->write(piece) ? count : 0;
    };
    callbacks.ztell64_file = [](void* self, void*) -> ZPOS64_T {
        return static_cast<ZipWriter*>(self)->position_;
    };
    callbacks.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) {
        const bool is_absolute = origin == ZLIB_FILEFUNC_SEEK_SET;
        return is_absolute && static_cast<ZipWriter*>(self)->seek(offset) ? 0L : -1L;
    };
    zip_ = zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, &callbacks);
    if (zip_ == nullptr) throw std::bad_alloc();
}

ZipWriter::~ZipWriter() {
    if (zip_ != nullptr) zipClose(zip_, nullptr);
}

void ZipWriter::open_member(const std::string& name, std::uint64_t size, bool compress) {
    constexpr uLong made_on_unix = (3 << 8) | 45;
    constexpr uLong name_is_utf8 = 1 << 11;
    // The format's first day, so that the same arrays give the same file.
    zip_fileinfo info{};
    info.tmz_date.tm_year = 1980;
    info.tmz_date.tm_mday = 1;
    info.external_fa = uLong{0100644} << 16;
    // Well short of 4 GiB, since deflating can make data larger.
    const bool is_large = size >= std::uint64_t{1} << 31;
    check(zipOpenNewFileInZip4_64(zip_, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr,
                                  compress ? Z_DEFLATED : 0, compress ? Z_DEFAULT_COMPRESSION : 0,
                                  /*raw=*/0, -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, nullptr,
                                  0, made_on_unix, name_is_utf8, is_large ? 1 : 0));
}

void ZipWriter::append(std::span<const std::byte> piece) {
    check(zipWriteInFileInZip(zip_, piece.data(), static_cast<unsigned>(piece.size())));
}

void ZipWriter::close_member() {
    check(zipCloseFileInZip(zip_));
}

void ZipWriter::finish() {
    check(zipClose(std::exchange(zip_, nullptr), nullptr));
}

template <typename Step>
bool ZipWriter::attempt(const Step& step) noexcept {
    try {
        if (!failure_) step();
    } catch (...) {
        failure_ = std::current_exception();
    }
    return !failure_;
}

bool ZipWriter::write(std::span<const std::byte> bytes) noexcept {
    position_ += bytes.size();
    return attempt([&] { file_->write(bytes); });
}

bool ZipWriter::seek(std::uint64_t offset) noexcept {
    position_ = offset;
    return attempt([&] { file_->seek(offset); });
}

void ZipWriter::check(int status) const {
    if (failure_) std::rethrow_exception(failure_);
    if (status != ZIP_OK) fail(StatusCode::Internal, "minizip failed with code {}", status);
}

}  // namespace keel::io
