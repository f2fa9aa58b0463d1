#pragma once

#include "io/file.hpp"

#include <cstdint>
#include <string>
#include <vector>

// The records of a zip archive, as PKWARE's APPNOTE lays them out. minizip, which writes them, does
// not read them, because Debian 12's build of it ignores the sizes and offsets of zip64.

namespace keel::io {

/// What the directory claims of a member.
struct ZipEntry {
    std::string name;
    std::uint16_t method = 0;
    bool is_encrypted = false;
    std::uint32_t crc = 0;
    std::uint64_t size = 0;
    std::uint64_t packed_size = 0;
    std::uint64_t header_offset = 0;
};

/// Throws if the directory is missing or damaged.
std::vector<ZipEntry> read_zip_directory(const InputFile& file);

/// Where a member's packed bytes start. Throws unless its header is there, and they after it.
std::uint64_t locate_zip_member(const InputFile& file, const ZipEntry& entry);

}  // namespace keel::io
