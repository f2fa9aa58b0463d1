#include "io/format.hpp"

#include "base/failure.hpp"
#include "io/naming.hpp"
#include "io/npy/npy.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace keel::io {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t telling_bytes = 256;

constexpr auto endings = std::to_array<std::pair<std::string_view, Format>>({
    {".npy", Format::Npy},
    {".npz", Format::Npz},
    {".safetensors", Format::Safetensors},
    {".safetensors.index.json", Format::Index},
    {".csv", Format::Table},
    {".tsv", Format::Table},
    {".txt", Format::Table},
});

constexpr auto compressed_endings =
    std::to_array<std::string_view>({".gz", ".gzip", ".tgz", ".bz2", ".xz", ".lzma", ".lz4", ".zst",
                                     ".zstd", ".zip", ".7z", ".rar", ".tar"});

// None is a name that people give to any data, as .bin and .dat are.
constexpr auto foreign_endings = std::to_array<std::string_view>(
    {".pt",      ".pth",   ".ckpt",    ".pkl",  ".pickle", ".joblib", ".h5",   ".hdf",
     ".hdf5",    ".keras", ".nc",      ".zarr", ".fits",   ".mat",    ".rds",  ".rdata",
     ".parquet", ".arrow", ".feather", ".orc",  ".avro",   ".gguf",   ".onnx", ".tflite",
     ".xls",     ".xlsx",  ".ods",     ".json", ".jsonl",  ".xml",    ".yaml", ".yml",
     ".html",    ".png",   ".jpg",     ".jpeg", ".tif",    ".tiff",   ".wav"});

constexpr std::string_view convert = "Convert it to .npy, .npz, safetensors or CSV";
constexpr std::string_view unpack = "Unpack it first";

constexpr ForeignFormat lfs_pointer{"a Git LFS pointer, which only stands in for the real file",
                                    "Fetch that with \"git lfs pull\""};
constexpr ForeignFormat pickle{"a Python pickle, and Keel unpickles nothing",
                               "Load it in Python, and write its arrays with numpy.savez"};
constexpr ForeignFormat web_page{"an HTML page", "If it was downloaded, look for a direct link"};

// The first that matches counts. None is how a table would start.
constexpr auto signatures = std::to_array<std::pair<std::string_view, ForeignFormat>>({
    {"version https://git-lfs.", lfs_pointer},
    {"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19", pytorch_checkpoint},
    {"\x80\x02", pickle},
    {"\x80\x03", pickle},
    {"\x80\x04", pickle},
    {"\x80\x05", pickle},
    {"(dp0\n", pickle},
    {"(lp0\n", pickle},
    {"ccopy_reg\n", pickle},
    {"cnumpy.", pickle},
    {"\x1f\x8b", {"compressed with gzip", unpack}},
    {"BZh91AY&SY", {"compressed with bzip2", unpack}},
    {"\xfd\x37zXZ", {"compressed with xz", unpack}},
    {"\x28\xb5\x2f\xfd", {"compressed with Zstandard", unpack}},
    {"\x89HDF\r\n", {"an HDF5 file", convert}},
    {"MATLAB 5.0 MAT-file", {"a MATLAB file", convert}},
    {"MATLAB 7.3 MAT-file", {"a MATLAB file", convert}},
    {"GGUF\2", {"a GGUF model", convert}},
    {"GGUF\3", {"a GGUF model", convert}},
    {"PAR1\x15", {"a Parquet file", convert}},
    {"ARROW1\0"sv, {"an Arrow file", convert}},
    {"\xd0\xcf\x11\xe0", spreadsheet},
});

std::string_view after_space(std::string_view text) noexcept {
    return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

// The format has no magic, but a 64-bit length that is small, and then JSON.
bool starts_as_safetensors(std::string_view start) noexcept {
    if (start.size() < 8 || start.substr(4, 4) != "\0\0\0\0"sv) return false;
    const std::string_view json = after_space(start.substr(8));
    return json.empty() || json.starts_with('{');
}

bool starts_as_json_object(std::string_view start) noexcept {
    start = after_space(start);
    if (!start.starts_with('{')) return false;
    start = after_space(start.substr(1));
    return start.empty() || start.starts_with('"') || start.starts_with('}');
}

void refuse_foreign(std::string_view start) {
    if (start.empty()) fail(StatusCode::InvalidData, "it is empty");
    for (const auto& [signature, format] : signatures) {
        if (start.starts_with(signature)) format.refuse();
    }
    const std::string_view text = after_space(start);
    if (has_start(text, "<!doctype html") || has_start(text, "<html")) web_page.refuse();
}

}  // namespace

void check_ending(std::string_view path, Format format) {
    if (format_named_by(path) == format) return;
    const std::string_view choices =
        format == Format::Table
            ? ".csv, .tsv or .txt"
            : ".npy, .npz, .safetensors, .safetensors.index.json, .csv, .tsv or .txt";
    for (const auto& [ending, named] : endings) {
        if (!has_ending(path, ending)) continue;
        fail(StatusCode::InvalidArgument,
             "the ending {} names another format. Write that with save, or use {}", ending,
             choices);
    }
    for (const std::string_view ending : compressed_endings) {
        if (!has_ending(path, ending)) continue;
        fail(StatusCode::Unsupported,
             "Keel does not write {} files. Use {} and pack the file afterwards, or save a .npz "
             "with the option compress",
             ending, choices);
    }
    for (const std::string_view ending : foreign_endings) {
        if (!has_ending(path, ending)) continue;
        fail(StatusCode::Unsupported, "Keel does not write {} files. Use {}", ending, choices);
    }
}

Format format_named_by(std::string_view path) noexcept {
    for (const auto& [ending, format] : endings) {
        if (has_ending(path, ending)) return format;
    }
    return Format::Unknown;
}

Format format_of(InputFile& file) {
    // No more is taken from a pipe than a .npy has, since another may follow it.
    std::string_view start = file.peek(npy_magic.size());
    if (!start.empty() && npy_magic.starts_with(start)) return Format::Npy;

    start = file.peek(telling_bytes);
    if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return Format::Npz;
    if (starts_as_safetensors(start)) return Format::Safetensors;
    return starts_as_json_object(start) ? Format::Index : Format::Unknown;
}

void explain_unknown(InputFile& file, std::string_view path) {
    const std::string_view start = file.peek(telling_bytes);
    refuse_foreign(start);

    // What is left of a damaged file might pass for a table, and give numbers that mean nothing.
    for (const auto& [ending, format] : endings) {
        if (format == Format::Table || !has_ending(path, ending)) continue;
        if (start.size() < 8) {
            fail(StatusCode::InvalidData, "it is truncated: no {} file is as short as {}", ending,
                 format_bytes(start.size()));
        }
        fail(
            StatusCode::InvalidData,
            "it is not a {} file, or its start is damaged: it begins with \"{}\". If it is a table "
            "of text, read it with load_table",
            ending, escaped(start.substr(0, 16)));
    }
}

void require_table(InputFile& file) {
    const auto refuse = [](std::string_view is, std::string_view advice) {
        fail(StatusCode::InvalidData, "it is {}, not a table of text. {}", is, advice);
    };
    const Format format = format_of(file);
    if (format == Format::Npy) refuse("a .npy file", "Read it with load");
    if (format == Format::Safetensors) refuse("a safetensors file", "Open it as an Archive");
    if (format == Format::Index)
        refuse("JSON", "If it is an index of shards, open it as an Archive");
    if (format == Format::Npz) {
        refuse("a zip archive",
               "If it is a .npz, open it as an Archive; if it is a spreadsheet, save it as CSV");
    }
    refuse_foreign(file.peek(telling_bytes));
}

void ForeignFormat::refuse() const {
    fail(StatusCode::Unsupported, "it is {}. {}", is, advice);
}

}  // namespace keel::io
