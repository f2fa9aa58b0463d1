#include "io/npz/zip_directory.hpp"

#include "base/failure.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace keel::io {
namespace {

// A record's signature, and the size of its fixed part.
struct Record {
    std::string_view signature;
    std::size_t size;
};

constexpr Record member_header{"PK\3\4", 30};
constexpr Record directory_entry{"PK\1\2", 46};
constexpr Record end_record{"PK\5\6", 22};
constexpr Record zip64_end_record{"PK\6\6", 56};
constexpr Record zip64_locator{"PK\6\7", 20};

constexpr std::size_t max_comment_bytes = 0xFFFF;
constexpr std::uint64_t zip64_tag = 1;
constexpr std::uint64_t see_zip64 = 0xFFFF'FFFF;

[[noreturn]] void damaged(std::string_view cause) {
    fail(StatusCode::InvalidData, "it is truncated or damaged: {}", cause);
}

// Fewer bytes where the file ends.
std::string bytes_at(const InputFile& file, std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    bytes.resize(file.read_at(offset, std::as_writable_bytes(std::span(bytes))));
    return bytes;
}

bool is_record(std::string_view bytes, const Record& kind) noexcept {
    return bytes.size() >= kind.size && bytes.starts_with(kind.signature);
}

std::uint64_t field(std::string_view record, std::size_t offset, std::size_t size) noexcept {
    std::uint64_t value = 0;
    for (std::size_t i = size; i-- > 0;) {
        value = (value << 8) | static_cast<unsigned char>(record[offset + i]);
    }
    return value;
}

struct Directory {
    std::uint64_t count;
    std::uint64_t size;
    std::uint64_t offset;
    std::uint64_t end;  // Where the record that says so lies.
};

// Only a comment, of unknown length, follows the end record.
Directory read_end_record(const InputFile& file) {
    const std::uint64_t size = file.version().size;
    const std::size_t reach = std::min<std::uint64_t>(size, end_record.size + max_comment_bytes);
    const std::string tail = bytes_at(file, size - reach, reach);
    for (std::size_t at = tail.size(); at-- > 0;) {
        const std::string_view record = std::string_view(tail).substr(at);
        if (is_record(record, end_record) &&
            end_record.size + field(record, 20, 2) <= record.size()) {
            return {.count = field(record, 10, 2),
                    .size = field(record, 12, 4),
                    .offset = field(record, 16, 4),
                    .end = size - reach + at};
        }
    }
    damaged("it starts as a zip archive, but does not end with the directory of one");
}

Directory find_directory(const InputFile& file) {
    const Directory plain = read_end_record(file);
    if (plain.end < zip64_locator.size) return plain;
    const std::string locator = bytes_at(file, plain.end - zip64_locator.size, zip64_locator.size);
    if (!is_record(locator, zip64_locator)) return plain;

    const std::uint64_t place = std::min(field(locator, 8, 8), plain.end);
    const std::string record = bytes_at(file, place, zip64_end_record.size);
    if (!is_record(record, zip64_end_record)) damaged("its zip64 end record is missing");
    return {.count = field(record, 32, 8),
            .size = field(record, 40, 8),
            .offset = field(record, 48, 8),
            .end = place};
}

std::string_view find_extra_field(std::string_view extras, std::uint64_t tag) {
    while (extras.size() >= 4) {
        const std::string_view contents = extras.substr(4, field(extras, 2, 2));
        if (field(extras, 0, 2) == tag) return contents;
        extras.remove_prefix(4 + contents.size());
    }
    return {};
}

// The zip64 field holds just those numbers that the entry leaves to it, in this order.
void widen(ZipEntry& entry, std::string_view zip64) {
    for (std::uint64_t* number : {&entry.size, &entry.packed_size, &entry.header_offset}) {
        if (*number != see_zip64 || zip64.size() < 8) continue;
        *number = field(zip64, 0, 8);
        zip64.remove_prefix(8);
    }
}

ZipEntry read_entry(Source& directory) {
    const auto next = [&](std::size_t size) {
        std::string bytes(size, '\0');
        if (directory.read(std::as_writable_bytes(std::span(bytes))) < size) {
            damaged("its zip directory ends within an entry");
        }
        return bytes;
    };
    const std::string record = next(directory_entry.size);
    if (!is_record(record, directory_entry)) damaged("its zip directory has a malformed entry");
    const std::size_t name_size = field(record, 28, 2);
    const std::size_t extras_size = field(record, 30, 2);
    const std::string rest = next(name_size + extras_size + field(record, 32, 2));

    ZipEntry entry{.name = rest.substr(0, name_size),
                   .method = static_cast<std::uint16_t>(field(record, 10, 2)),
                   .is_encrypted = (field(record, 8, 2) & 1) != 0,
                   .crc = static_cast<std::uint32_t>(field(record, 16, 4)),
                   .size = field(record, 24, 4),
                   .packed_size = field(record, 20, 4),
                   .header_offset = field(record, 42, 4)};
    widen(entry,
          find_extra_field(std::string_view(rest).substr(name_size, extras_size), zip64_tag));
    return entry;
}

}  // namespace

std::vector<ZipEntry> read_zip_directory(const InputFile& file) {
    const Directory directory = find_directory(file);
    if (directory.offset > directory.end || directory.size != directory.end - directory.offset) {
        damaged("its zip directory is not where it is said to be");
    }
    FilePart source(file, directory.offset, directory.size);
    std::vector<ZipEntry> entries;
    while (source.remaining() > 0U) entries.push_back(read_entry(source));
    // There may be more, since some writers keep the count to 16 bits.
    if (entries.size() < directory.count) {
        damaged(
            fmt::format("its zip directory has {} of {} entries", entries.size(), directory.count));
    }
    return entries;
}

std::uint64_t locate_zip_member(const InputFile& file, const ZipEntry& entry) {
    const std::uint64_t file_size = file.version().size;
    const std::string header = bytes_at(file, std::min(entry.header_offset, file_size),
                                        member_header.size + entry.name.size());
    if (!is_record(header, member_header) || field(header, 26, 2) != entry.name.size() ||
        header.substr(member_header.size) != entry.name) {
        damaged("its zip header does not match the directory");
    }
    const std::uint64_t offset = entry.header_offset + header.size() + field(header, 28, 2);
    if (offset > file_size || entry.packed_size > file_size - offset) {
        damaged(fmt::format("it claims {} bytes at {} in a file of {}", entry.packed_size, offset,
                            file_size));
    }
    return offset;
}

}  // namespace keel::io
