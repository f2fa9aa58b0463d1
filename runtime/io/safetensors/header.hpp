#pragma once

#include "io/file.hpp"
#include "io/stored_array.hpp"

#include <keel/io.hpp>
#include <keel/status.hpp>

#include <cstdint>
#include <string>
#include <vector>

// A safetensors file is a 64-bit length, a JSON header of that length, and the tensors' elements.

namespace keel::io {

struct Tensor {
    std::string name;
    Result<StoredArray> stored;  ///< Or why Keel cannot hold it.
    std::uint64_t offset = 0;    ///< From the start of the file.
    std::uint64_t bytes = 0;
};

struct SafetensorsHeader {
    std::vector<Tensor> tensors;  ///< In the header's order.
    Metadata metadata;
    std::uint64_t file_bytes = 0;
};

/// Throws unless the tensors fill the rest of the file exactly, and each has the bytes it needs.
SafetensorsHeader read_safetensors_header(const InputFile& file);

}  // namespace keel::io
