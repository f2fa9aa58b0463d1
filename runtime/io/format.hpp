#pragma once

#include "io/file.hpp"

#include <cstdint>
#include <string_view>

// Tells formats apart. Nothing here takes a byte from a file, so a pipe can still be read whole.

namespace keel::io {

enum class Format : std::uint8_t { Npy, Npz, Safetensors, Index, Table, Unknown };

constexpr bool is_archive(Format format) noexcept {
    return format == Format::Npz || format == Format::Safetensors || format == Format::Index;
}

/// The format that a path's ending names.
Format format_named_by(std::string_view path) noexcept;

/// Before `format` is written to `path`. Throws if the ending promises another, Keel's or not.
void check_ending(std::string_view path, Format format);

/// The binary format, or the index, that a file starts as. A table has no mark, and is Unknown.
Format format_of(InputFile& file);

/// For a file of unknown format. Throws if it can say what is the matter: that the file is empty,
/// is of a well-known other kind, or is not what its name promises.
void explain_unknown(InputFile& file, std::string_view path);

/// Throws if a file, whatever its name, is empty or starts as something other than a table does.
void require_table(InputFile& file);

/// What one kind of file that Keel does not read is, and what to do with it.
struct ForeignFormat {
    std::string_view is;
    std::string_view advice;

    [[noreturn]] void refuse() const;
};

// These come in zip archives too.
inline constexpr ForeignFormat pytorch_checkpoint{
    "a PyTorch checkpoint, which is a pickle, and Keel unpickles nothing",
    "Load it with torch.load, and write it with safetensors.torch.save_file"};
inline constexpr ForeignFormat spreadsheet{"a spreadsheet or another office document",
                                           "Export the table as CSV"};

}  // namespace keel::io
