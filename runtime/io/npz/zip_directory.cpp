#include "io/npz/zip_directory.hpp"

#include "base/failure.hpp"
#include "io/npz/minizip_stream.hpp"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <memory>

namespace keel::io {
namespace {

using namespace std::string_view_literals;

// minizip reads a byte at a time.
class BufferedStream final : public MinizipStream {
public:
    explicit BufferedStream(const InputFile& file)
        : MinizipStream(file.version().size), file_(&file) {}

private:
    std::size_t read(std::uint64_t offset, std::span<std::byte> bytes) override {
        if (bytes.size() > buffer_.size()) return file_->read_at(offset, bytes);
        if (offset < start_ || offset + bytes.size() > start_ + filled_) {
            start_ = offset;
            filled_ = file_->read_at(offset, buffer_);
        }
        const std::size_t count = std::min<std::size_t>(bytes.size(), start_ + filled_ - offset);
        std::copy_n(buffer_.data() + (offset - start_), count, bytes.data());
        return count;
    }

    const InputFile* file_;
    std::array<std::byte, 2048> buffer_{};
    std::uint64_t start_ = 0;
    std::size_t filled_ = 0;
};

// minizip takes a directory at offset 0 for a missing one.
bool is_empty_archive(const InputFile& file) {
    std::string start(22, '\0');
    return file.read_at(0, std::as_writable_bytes(std::span(start))) == start.size() &&
           start.starts_with("PK\5\6\0\0\0\0\0\0\0\0"sv);
}

std::optional<ZipEntry> current_entry(unzFile zip) {
    unz_file_info64 info{};
    const auto ask = [&](std::string& name) {
        return unzGetCurrentFileInfo64(zip, &info, name.data(), name.size(), nullptr, 0, nullptr,
                                       0) == UNZ_OK;
    };
    ZipEntry entry;
    if (!ask(entry.name)) return std::nullopt;
    entry.name.resize(info.size_filename);
    if (!ask(entry.name)) return std::nullopt;
    entry.method = static_cast<std::uint16_t>(info.compression_method);
    entry.is_encrypted = (info.flag & 1) != 0;
    entry.crc = static_cast<std::uint32_t>(info.crc);
    entry.size = info.uncompressed_size;
    entry.packed_size = info.compressed_size;
    if (unzOpenCurrentFile2(zip, nullptr, nullptr, /*raw=*/1) == UNZ_OK) {
        entry.offset = unzGetCurrentFileZStreamPos64(zip);
        unzCloseCurrentFile(zip);
    }
    return entry;
}

}  // namespace

std::vector<ZipEntry> read_zip_directory(const InputFile& file) {
    if (is_empty_archive(file)) return {};
    BufferedStream stream(file);
    const auto close = [](unzFile handle) { unzClose(handle); };
    const std::unique_ptr<void, decltype(close)> zip(unzOpen2_64("", stream.callbacks()));
    unz_global_info64 info{};
    if (!zip || unzGetGlobalInfo64(zip.get(), &info) != UNZ_OK) {
        stream.rethrow_failure();
        fail(StatusCode::InvalidData,
             "it is truncated or damaged: it starts as a zip archive, but does not end with the "
             "directory of one");
    }

    // The count is not a limit, since some writers stop counting at 65,535.
    std::vector<ZipEntry> entries;
    for (int status = unzGoToFirstFile(zip.get()); status == UNZ_OK;
         status = unzGoToNextFile(zip.get())) {
        std::optional<ZipEntry> entry = current_entry(zip.get());
        if (!entry) break;
        entries.push_back(std::move(*entry));
    }
    stream.rethrow_failure();
    if (entries.size() < info.number_entry) {
        fail(StatusCode::InvalidData, "its zip directory is damaged at entry {} of {}",
             entries.size() + 1, info.number_entry);
    }
    return entries;
}

}  // namespace keel::io
