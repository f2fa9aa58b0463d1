#include "io/npz/zip_member.hpp"

#include "base/failure.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::io {
namespace {

constexpr std::uint16_t stored = 0;
constexpr std::uint16_t deflated = Z_DEFLATED;
// Deflate spends at least two bits on a run, which has at most 258 bytes.
constexpr std::uint64_t best_ratio = 1032;

constexpr auto other_methods = std::to_array<std::pair<std::uint16_t, std::string_view>>({
    {9, "Deflate64"},
    {12, "bzip2"},
    {14, "LZMA"},
    {93, "Zstandard"},
    {95, "xz"},
    {98, "PPMd"},
});

std::string method_name(std::uint16_t method) {
    for (const auto& [number, name] : other_methods) {
        if (number == method) return std::string(name);
    }
    return fmt::format("method {}", method);
}

std::uint64_t checked_offset(const InputFile& file, const ZipEntry& entry) {
    if (entry.is_encrypted) {
        fail(StatusCode::Unsupported, "it is encrypted. Unpack the archive with its password");
    }
    if (entry.method != stored && entry.method != deflated) {
        fail(StatusCode::Unsupported,
             "it is compressed with {}, and Keel reads what is stored or deflated. Unpack the "
             "archive first",
             method_name(entry.method));
    }
    if (entry.method == stored ? entry.size != entry.packed_size
                               : entry.size / best_ratio > entry.packed_size) {
        fail(StatusCode::InvalidData, "it claims {} bytes, which {} {} bytes cannot hold",
             entry.size, entry.packed_size, entry.method == stored ? "stored" : "deflated");
    }
    return locate_zip_member(file, entry);
}

}  // namespace

class ZipMember::Inflater {
public:
    Inflater() {
        if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
    }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream_); }

    void fill(std::span<std::byte> piece, Source& packed) {
        stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream_.avail_out = static_cast<uInt>(piece.size());
        while (stream_.avail_out > 0) {
            if (stream_.avail_in == 0) {
                stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
                stream_.avail_in = static_cast<uInt>(packed.read(input_));
            }
            const int status = inflate(&stream_, Z_NO_FLUSH);
            if (status == Z_MEM_ERROR) throw std::bad_alloc();
            if (status == Z_OK || (status == Z_STREAM_END && stream_.avail_out == 0)) continue;
            fail(StatusCode::InvalidData, "its deflated data is damaged: {}",
                 stream_.msg ? stream_.msg : "it ends too soon");
        }
    }

private:
    z_stream stream_{};
    std::vector<std::byte> input_ = std::vector<std::byte>(std::size_t{32} << 10);
};

ZipMember::ZipMember(const InputFile& file, const ZipEntry& entry)
    : packed_(file, checked_offset(file, entry), entry.packed_size),
      inflater_(entry.method == deflated ? std::make_unique<Inflater>() : nullptr),
      remaining_(entry.size),
      expected_crc_(entry.crc) {}

ZipMember::~ZipMember() = default;

std::size_t ZipMember::read(std::span<std::byte> destination) {
    const std::size_t size = std::min<std::uint64_t>(destination.size(), remaining_);
    for (std::size_t done = 0; done < size; done += piece_bytes) {
        const std::span piece = destination.subspan(done, std::min(piece_bytes, size - done));
        if (inflater_) {
            inflater_->fill(piece, packed_);
        } else {
            packed_.read(piece);
        }
        crc_ = static_cast<std::uint32_t>(
            crc32_z(crc_, reinterpret_cast<const Bytef*>(piece.data()), piece.size()));
    }
    remaining_ -= size;
    return size;
}

void ZipMember::verify() {
    std::vector<std::byte> rest(std::min<std::uint64_t>(remaining_, piece_bytes));
    while (remaining_ > 0) read(rest);
    if (crc_ != expected_crc_) {
        fail(StatusCode::InvalidData, "it is damaged: its CRC is {:08x}, and should be {:08x}",
             crc_, expected_crc_);
    }
}

}  // namespace keel::io
