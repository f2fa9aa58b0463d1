#pragma once

#include "io/file.hpp"

#include <keel/io.hpp>

#include <span>
#include <string>

// The arrays' names must be distinct, and they and the metadata UTF-8. Errors do not name the file.

namespace keel::io {

using Members = std::span<const NamedArrays::value_type>;

void write_npz(OutputFile& file, Members arrays, bool compress);

/// Throws if safetensors cannot hold one of these arrays, or its name.
void check_safetensors_members(Members arrays);
void write_safetensors(OutputFile& file, Members arrays, const Metadata& metadata);

/// Whenever it fails or is stopped, the index leads to all of the old arrays or all of the new.
void save_shards(const std::string& index_path, Members arrays, const SaveOptions& options);

}  // namespace keel::io
