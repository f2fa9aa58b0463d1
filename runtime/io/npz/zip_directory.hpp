#pragma once

#include "io/file.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace keel::io {

/// What a zip archive claims of a member. ZipMember checks it.
struct ZipEntry {
    std::string name;
    std::uint16_t method = 0;
    bool is_encrypted = false;
    std::uint32_t crc = 0;
    std::uint64_t size = 0;
    std::uint64_t packed_size = 0;
    /// Of the packed bytes. None if the member's own header is missing, or contradicts the rest.
    std::optional<std::uint64_t> offset{};
};

/// Throws if the directory is missing or damaged.
std::vector<ZipEntry> read_zip_directory(const InputFile& file);

}  // namespace keel::io
