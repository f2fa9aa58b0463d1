#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// A file's format is known from what it holds, never from its name. One that is damaged, or holds
// what Keel has no dtype for, is an error that names the file and the cause. A save that fails
// leaves the file that was there whole.

namespace keel {

namespace io {
class ArchiveReader;
}

/// The one array in a file: a `.npy`, a text table, or a `.npz` or safetensors with one member.
KEEL_API Array load(const std::string& path, OptionalSession session = {});

/// Writes at exactly this path, in the format that its ending names. `.npz`, `.safetensors` and
/// `.safetensors.index.json` give an archive in which the array is called "arr_0"; `.csv`, `.tsv`
/// and `.txt` give a table; and any other gives a `.npy`, unless it is a well-known other format's.
KEEL_API void save(const std::string& path, const Array& array);

using NamedArrays = std::vector<std::pair<std::string, Array>>;
using Metadata = std::map<std::string, std::string>;

struct SaveOptions {
    bool compress = false;  ///< Deflates the members of a `.npz`.
    Metadata metadata{};    ///< For safetensors.
    /// For an index: the most data in one shard, unless a single array has more.
    std::uint64_t shard_bytes = 5'000'000'000;
};

/// Writes a `.npz`, a `.safetensors`, or a `.safetensors.index.json` with its shards beside it.
KEEL_API void save(const std::string& path, const NamedArrays& arrays,
                   const SaveOptions& options = {});

struct ArchiveOptions {
    /// Lets arrays on the CPU use a safetensors file's own pages. Turn it off if another program
    /// may write into the file or shorten it while they live; replacing it is always safe.
    bool map = true;
};

/// A `.npz`, a safetensors file or the index of a sharded one, whose members are read on demand.
/// Copies are handles to the same open file, and arrays outlive them. Thread-safe.
class KEEL_API Archive {
public:
    explicit Archive(const std::string& path, const ArchiveOptions& options = {});

    // No moves, so that a handle is never empty.
    Archive(const Archive&) noexcept = default;
    Archive& operator=(const Archive&) noexcept = default;
    ~Archive() = default;

    /// Whether the file is of one of those kinds, to judge by its start.
    static bool recognizes(const std::string& path);

    /// In the file's order, with those that Keel cannot hold.
    const std::vector<std::string>& names() const noexcept;
    bool contains(std::string_view name) const noexcept;
    const Metadata& metadata() const noexcept;

    // Each throws if there is no such member, or if Keel cannot hold it. Only load() reads
    // elements.
    DType dtype(std::string_view name) const;
    Shape shape(std::string_view name) const;
    Array load(std::string_view name, OptionalSession session = {}) const;

private:
    std::shared_ptr<const io::ArchiveReader> reader_;
};

/// A column of a table: its name in the header, or its number. A negative one counts from the end.
struct TableColumn {
    template <Integer T>
    TableColumn(T given) noexcept : number(static_cast<std::int64_t>(given)) {}
    TableColumn(std::string given) noexcept : name(std::move(given)) {}
    TableColumn(const char* given) : name(given) {}

    std::optional<std::string> name{};
    std::int64_t number = 0;
};

/// What is left unset is worked out from the file, and is an error if that is ambiguous.
struct LoadTableOptions {
    std::vector<TableColumn> columns{};  ///< In the order wanted; by default all.
    DType dtype = float64;
    std::optional<char> delimiter{};           ///< ' ' stands for any run of spaces and tabs.
    std::optional<char> decimal{};             ///< '.' or ','.
    std::optional<char> thousands{};           ///< What groups digits, as ',' does in 1,000.
    std::optional<bool> header{};              ///< Whether the table's first row names its columns.
    std::optional<std::int64_t> skip_lines{};  ///< The lines before the table, such as a title.
    std::optional<std::int64_t> max_rows{};    ///< Stops after this many rows of numbers.
    std::vector<std::string> missing{};        ///< Further cells that mean NaN, such as "-999".
};

struct Table {
    Array values;                    ///< Always 2-D: rows by columns.
    std::vector<std::string> names;  ///< One for each column, or none if there is no header.
};

/// Reads numeric CSV, or a like table of text. The locale plays no part.
KEEL_API Table load_table(const std::string& path, const LoadTableOptions& options = {},
                          OptionalSession session = {});

struct SaveTableOptions {
    std::vector<std::string> names{};  ///< A header, with one for each column.
    /// By default a tab for `.tsv`, a space for `.txt`, and otherwise a comma.
    std::optional<char> delimiter{};
    char decimal = '.';
};

/// Writes a real array of at most two axes, each number in the shortest form that reads back
/// exactly. A 1-D array is a column.
KEEL_API void save_table(const std::string& path, const Array& array,
                         const SaveTableOptions& options = {});

}  // namespace keel
