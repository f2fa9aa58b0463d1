#include "base/failure.hpp"
#include "io/archive_writers.hpp"
#include "io/naming.hpp"
#include "io/npy/npy.hpp"
#include "io/npz/minizip_stream.hpp"
#include "io/stored_array.hpp"

#include <minizip/zip.h>

#include <utility>
#include <vector>

namespace keel::io {
namespace {

constexpr std::size_t max_name_bytes = 0xFFFF - 4;  // With ".npy", its length has 16 bits.

class ZipWriter final : private MinizipStream {
public:
    explicit ZipWriter(OutputFile& file)
        : MinizipStream(0),
          file_(&file),
          zip_(zipOpen2_64("", APPEND_STATUS_CREATE, nullptr, callbacks())) {
        if (zip_ == nullptr) throw std::bad_alloc();
    }
    ~ZipWriter() override {
        if (zip_ != nullptr) zipClose(zip_, nullptr);
    }

    void open_member(const std::string& name, std::uint64_t size, bool compress) {
        constexpr uLong made_on_unix = (3 << 8) | 45;
        constexpr uLong name_is_utf8 = 1 << 11;
        // The format's first day, so that the same arrays give the same file.
        zip_fileinfo info{};
        info.tmz_date.tm_year = 1980;
        info.tmz_date.tm_mday = 1;
        info.external_fa = uLong{0100644} << 16;
        // Well short of 4 GiB, since deflating can make data larger.
        const bool is_large = size >= std::uint64_t{1} << 31;
        check(zipOpenNewFileInZip4_64(
            zip_, name.c_str(), &info, nullptr, 0, nullptr, 0, nullptr, compress ? Z_DEFLATED : 0,
            compress ? Z_DEFAULT_COMPRESSION : 0, /*raw=*/0, -MAX_WBITS, DEF_MEM_LEVEL,
            Z_DEFAULT_STRATEGY, nullptr, 0, made_on_unix, name_is_utf8, is_large ? 1 : 0));
    }

    void append(std::span<const std::byte> piece) {
        check(zipWriteInFileInZip(zip_, piece.data(), static_cast<unsigned>(piece.size())));
    }

    void close_member() { check(zipCloseFileInZip(zip_)); }
    void finish() { check(zipClose(std::exchange(zip_, nullptr), nullptr)); }

private:
    std::size_t write(std::uint64_t offset, std::span<const std::byte> bytes) override {
        if (offset != file_position_) file_->seek(offset);
        file_->write(bytes);
        file_position_ = offset + bytes.size();
        return bytes.size();
    }

    void check(int status) const {
        rethrow_failure();
        if (status != ZIP_OK) fail(StatusCode::Internal, "minizip failed with code {}", status);
    }

    OutputFile* file_;
    std::uint64_t file_position_ = 0;
    zipFile zip_;
};

std::string start_of_member(const std::string& name, const Array& array) {
    if (name.size() > max_name_bytes || name.find('\0') != std::string::npos) {
        fail(StatusCode::InvalidArgument,
             "a name in a .npz has at most {} bytes, and no null character", max_name_bytes);
    }
    return npy_start(array.dtype(), array.shape());
}

}  // namespace

void write_npz(OutputFile& file, Members arrays, bool compress) {
    if (!file.is_seekable()) fail(StatusCode::Unsupported, "a .npz cannot be written to a pipe");
    // Whatever the format cannot hold is refused before any array is computed.
    std::vector<std::string> starts;
    for (const auto& member : arrays) {
        starts.push_back(about_part("member", member.first,
                                    [&] { return start_of_member(member.first, member.second); }));
    }

    ZipWriter zip(file);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        const auto& [name, array] = arrays[i];
        zip.open_member(name + ".npy", stored_bytes(array.dtype(), array.shape()), compress);
        zip.append(std::as_bytes(std::span(starts[i])));
        write_elements(array, [&](std::span<const std::byte> piece) { zip.append(piece); });
        zip.close_member();
    }
    zip.finish();
}

}  // namespace keel::io
