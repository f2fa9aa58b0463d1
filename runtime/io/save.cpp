#include "array/handle.hpp"
#include "base/failure.hpp"
#include "io/archive_writers.hpp"
#include "io/file.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/npy/npy.hpp"
#include "io/stored_array.hpp"

#include <keel/io.hpp>

#include <set>
#include <span>
#include <string_view>

namespace keel {
namespace {

using io::Format;

void save_npy(const std::string& path, const Array& array) {
    io::check_ending(path, Format::Npy);
    const std::string start = io::npy_start(array.dtype(), array.shape());
    io::OutputFile file(path);
    file.write(std::as_bytes(std::span(start)));
    io::write_elements(array, [&](std::span<const std::byte> piece) { file.write(piece); });
    file.commit();
}

void check_text(std::string_view what, std::string_view text) {
    if (!io::is_utf8(text)) {
        fail(StatusCode::InvalidArgument, "the {} \"{}\" is not UTF-8", what, io::abridged(text));
    }
}

void check_members(const NamedArrays& arrays) {
    std::set<std::string_view> names;
    for (const auto& [name, array] : arrays) {
        check_text("name", name);
        node_of(fmt::format("member \"{}\"", io::abridged(name)), array);
        if (!names.insert(name).second) {
            fail(StatusCode::InvalidArgument, "two arrays are called \"{}\"", io::abridged(name));
        }
    }
}

void check_options(Format format, const SaveOptions& options) {
    if (!io::is_archive(format)) {
        fail(StatusCode::InvalidArgument,
             "named arrays need a path that ends in .npz, .safetensors or .safetensors.index.json");
    }
    if (format == Format::Npz && !options.metadata.empty()) {
        fail(StatusCode::InvalidArgument, "a .npz has no place for metadata. Use .safetensors");
    }
    if (format != Format::Npz && options.compress) {
        fail(StatusCode::InvalidArgument, "safetensors cannot be compressed. Use .npz");
    }
    for (const auto& [key, value] : options.metadata) {
        check_text("metadata key", key);
        check_text("metadata value", value);
    }
}

}  // namespace

void save(const std::string& path, const Array& array) {
    node_of("save", array);
    const Format format = io::format_named_by(path);
    if (format == Format::Table) {
        save_table(path, array);
    } else if (io::is_archive(format)) {
        save(path, NamedArrays{{"arr_0", array}});
    } else {
        io::about_file("save", path, [&] { save_npy(path, array); });
    }
}

void save(const std::string& path, const NamedArrays& arrays, const SaveOptions& options) {
    io::about_file("save", path, [&] {
        const Format format = io::format_named_by(path);
        check_options(format, options);
        check_members(arrays);
        if (format == Format::Index) {
            io::save_shards(path, arrays, options);
            return;
        }
        io::OutputFile file(path);
        if (format == Format::Npz) {
            io::write_npz(file, arrays, options.compress);
        } else {
            io::write_safetensors(file, arrays, options.metadata);
        }
        file.commit();
    });
}

}  // namespace keel
