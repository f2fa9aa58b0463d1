#pragma once

#include "io/file.hpp"

#include <keel/io.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace keel::io {

/// The one key of an index's metadata that is the format's own, and not the user's.
inline constexpr std::string_view total_size_key = "total_size";

/// A `.safetensors.index.json`, which says which file holds each tensor.
struct ShardIndex {
    struct Entry {
        std::string name;
        std::string shard;  ///< A path from the index's folder, which does not leave it.
    };

    std::vector<Entry> entries;
    Metadata metadata;  ///< Numbers and truth values are given as text, and containers left out.
};

ShardIndex read_index(const InputFile& file);

/// `total_size` is the bytes of all the tensors.
std::string format_index(const ShardIndex& index, std::uint64_t total_size);

}  // namespace keel::io
