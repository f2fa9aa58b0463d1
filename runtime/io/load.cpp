#include "array/handle.hpp"
#include "base/failure.hpp"
#include "io/archive_reader.hpp"
#include "io/file.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/npy/npy.hpp"
#include "io/table/load_table.hpp"

#include <keel/io.hpp>

#include <algorithm>
#include <memory>
#include <utility>

namespace keel {
namespace {

using io::ArchiveReader;
using io::Format;

std::unique_ptr<ArchiveReader> open_archive(const std::string& path,
                                            std::unique_ptr<io::InputFile> file,
                                            const ArchiveOptions& options) {
    const Format format = io::format_of(*file);
    if (format == Format::Npy) {
        fail(StatusCode::InvalidData, "it is a .npy file, which has no members. Read it with load");
    }
    if (!io::is_archive(format)) {
        io::explain_unknown(*file, path);
        fail(StatusCode::InvalidData, "it is not a .npz, a safetensors file or an index of shards");
    }
    file->make_seekable();
    if (format == Format::Npz) return io::open_npz(path, std::move(file));
    if (format == Format::Index) return io::open_shards(path, *file, options);
    return io::open_safetensors(path, std::move(file), options);
}

// As in: 2 members ("a", "b")
std::string members_of(const ArchiveReader& archive) {
    const std::vector<std::string>& names = archive.names();
    if (names.empty()) return "no members";
    const std::size_t shown = std::min<std::size_t>(names.size(), 8);
    std::string text = fmt::format("{} member{} (", names.size(), names.size() == 1 ? "" : "s");
    for (std::size_t i = 0; i < shown; ++i) {
        text += fmt::format("{}\"{}\"", i == 0 ? "" : ", ", io::abridged(names[i]));
    }
    return text + (shown < names.size() ? ", ...)" : ")");
}

Array load_only_member(const ArchiveReader& archive, const Session& session) {
    if (archive.names().size() != 1) {
        fail(StatusCode::InvalidArgument, "it has {}, and load takes one. Open it as an Archive",
             members_of(archive));
    }
    return io::about_part("member", archive.names()[0], [&] { return archive.load(0, session); });
}

// Calls `work` with the member's number.
template <typename Work>
auto with_member(std::string_view function, const ArchiveReader& archive, std::string_view name,
                 const Work& work) {
    return io::about_file(function, archive.path(), [&] {
        const std::optional<std::size_t> member = archive.find(name);
        if (!member) {
            fail(StatusCode::InvalidArgument, "there is no member \"{}\": it has {}",
                 io::abridged(name), members_of(archive));
        }
        return io::about_part("member", name, [&] { return work(*member); });
    });
}

}  // namespace

Array load(const std::string& path, OptionalSession session) {
    const Session owner = session.get();
    return io::about_file("load", path, [&] {
        auto file = std::make_unique<io::InputFile>(path);
        const Format format = io::format_of(*file);
        if (format == Format::Npy)
            return io::read_elements(*file, io::read_npy_start(*file), owner);
        if (io::is_archive(format)) {
            return load_only_member(*open_archive(path, std::move(file), {}), owner);
        }
        io::explain_unknown(*file, path);
        return io::read_table(*file, {}, engine_of(owner)).values;
    });
}

Archive::Archive(const std::string& path, const ArchiveOptions& options)
    : reader_(io::about_file("Archive", path, [&] {
          return open_archive(path, std::make_unique<io::InputFile>(path), options);
      })) {}

bool Archive::recognizes(const std::string& path) {
    // A look into a pipe would take its start from whoever reads it next.
    if (!io::version_of(path)) return false;
    try {
        io::InputFile file(path);
        return io::is_archive(io::format_of(file));
    } catch (const Error&) {
        return false;
    }
}

const std::vector<std::string>& Archive::names() const noexcept {
    return reader_->names();
}

bool Archive::contains(std::string_view name) const noexcept {
    return reader_->find(name).has_value();
}

const Metadata& Archive::metadata() const noexcept {
    return reader_->metadata();
}

DType Archive::dtype(std::string_view name) const {
    return with_member("dtype", *reader_, name,
                       [&](std::size_t member) { return reader_->describe(member).dtype; });
}

Shape Archive::shape(std::string_view name) const {
    return with_member("shape", *reader_, name,
                       [&](std::size_t member) { return reader_->describe(member).shape; });
}

Array Archive::load(std::string_view name, OptionalSession session) const {
    const Session owner = session.get();
    return with_member("load", *reader_, name,
                       [&](std::size_t member) { return reader_->load(member, owner); });
}

}  // namespace keel
