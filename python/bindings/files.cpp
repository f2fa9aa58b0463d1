#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/io.hpp>

namespace keel::python {
namespace {

/// A str, bytes or os.PathLike, as the file system spells it.
struct Path {
    std::string bytes;
};

Path convert(const Call& /*call*/, nb::handle value, As<Path> /*type*/) {
    PyObject* bytes = nullptr;
    if (PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&bytes)) == 0) {
        throw nb::python_error();
    }
    return {nb::steal<nb::bytes>(bytes).c_str()};
}

struct ArchiveFile {
    Archive archive;
};

ArchiveFile convert(const Call& /*call*/, nb::handle value, As<ArchiveFile> /*type*/) {
    return nb::cast<ArchiveFile>(value);
}

std::vector<TableColumn> columns_of(const Call& call, nb::handle value) {
    std::vector<TableColumn> columns;
    for (const nb::handle item : items_of(call, value)) {
        columns.push_back(PyUnicode_Check(item.ptr()) != 0
                              ? TableColumn(convert(call, item, As<std::string>()))
                              : TableColumn(convert(call, item, As<std::int64_t>())));
    }
    return columns;
}

using Strings = std::vector<std::string>;
using OptionalString = std::optional<std::string>;

std::optional<char> character(std::string_view option, const OptionalString& text) {
    if (!text) return std::nullopt;
    if (text->size() == 1) return text->front();
    throw Error({StatusCode::InvalidArgument,
                 std::string(option) + " must be one ASCII character, not '" + *text + "'"});
}

template <typename T>
T argument(const Call& call, std::size_t place) {
    return convert(call, call.argument(place), As<T>());
}

nb::object open_archive(const Call& call) {
    const Path path = argument<Path>(call, 0);
    const bool map = argument<bool>(call, 1);
    const Archive archive = without_gil([&] { return Archive(path.bytes, {map}); });
    nb::dict metadata;
    for (const auto& [key, value] : archive.metadata()) metadata[to_str(key)] = to_str(value);
    return nb::make_tuple(nb::cast(ArchiveFile{archive}), to_python(archive.names()), metadata);
}

void save_archive(const Path& path, const Strings& names, const std::vector<Array>& arrays,
                  bool compress, const Strings& keys, const Strings& values,
                  std::optional<std::int64_t> shard_bytes) {
    NamedArrays members;
    for (std::size_t i = 0; i < names.size(); ++i) members.emplace_back(names[i], arrays.at(i));
    SaveOptions options{.compress = compress};
    for (std::size_t i = 0; i < keys.size(); ++i) options.metadata[keys[i]] = values.at(i);
    if (shard_bytes && *shard_bytes < 1) {
        throw Error({StatusCode::InvalidArgument, "save: shard_bytes must be positive"});
    }
    if (shard_bytes) options.shard_bytes = static_cast<std::uint64_t>(*shard_bytes);
    save(path.bytes, members, options);
}

nb::object read_table(const Call& call) {
    const Path path = argument<Path>(call, 0);
    const LoadTableOptions options{
        .columns = columns_of(call, call.argument(1)),
        .dtype = argument<DType>(call, 2),
        .delimiter = character("load_table: delimiter", argument<OptionalString>(call, 3)),
        .decimal = character("load_table: decimal", argument<OptionalString>(call, 4)),
        .thousands = character("load_table: thousands", argument<OptionalString>(call, 5)),
        .header = argument<std::optional<bool>>(call, 6),
        .skip_lines = argument<std::optional<std::int64_t>>(call, 7),
        .max_rows = argument<std::optional<std::int64_t>>(call, 8),
        .missing = argument<Strings>(call, 9)};
    const auto session = argument<Session>(call, 10);
    const Table table = without_gil([&] { return load_table(path.bytes, options, session); });
    return nb::make_tuple(to_python(table.values), to_python(table.names));
}

void write_table(const Path& path, const Array& x, const Strings& names,
                 const OptionalString& delimiter, const std::string& decimal) {
    save_table(path.bytes, x,
               {names, character("save_table: delimiter", delimiter),
                *character("save_table: decimal", decimal)});
}

}  // namespace

void bind_files(nb::module_& module) {
    define(module, "load",
           [](const Path& path, const Session& session) { return load(path.bytes, session); });
    define(module, "save", [](const Path& path, const Array& x) { save(path.bytes, x); });
    define(module, "save_archive", save_archive);
    define_with_gil(module, "load_table", 11, read_table);
    define(module, "save_table", write_table);

    const nb::class_<ArchiveFile> type(module, "ArchiveFile", nb::is_final());
    define(module, "is_archive", [](const Path& path) { return Archive::recognizes(path.bytes); });
    define_with_gil(module, "open_archive", 2, open_archive);
    define(module, "member_dtype", [](const ArchiveFile& file, const std::string& name) {
        return file.archive.dtype(name);
    });
    define(module, "member_shape", [](const ArchiveFile& file, const std::string& name) {
        return file.archive.shape(name);
    });
    define(module, "load_member",
           [](const ArchiveFile& file, const std::string& name, const Session& session) {
               return file.archive.load(name, session);
           });
}

}  // namespace keel::python
