#include "base/failure.hpp"
#include "io/archive_reader.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/npy/npy.hpp"
#include "io/npz/zip_directory.hpp"
#include "io/npz/zip_member.hpp"

#include <algorithm>

namespace keel::io {
namespace {

constexpr std::string_view suffix = ".npy";

bool is_array(const ZipEntry& entry) noexcept {
    return entry.name.ends_with(suffix);
}

// Many formats are zip archives.
void refuse_other_formats(const std::vector<ZipEntry>& entries) {
    if (entries.empty() || std::ranges::any_of(entries, is_array)) return;
    for (const ZipEntry& entry : entries) {
        if (entry.name == "data.pkl" || entry.name.ends_with("/data.pkl")) {
            pytorch_checkpoint.refuse();
        }
        if (entry.name == "[Content_Types].xml" || entry.name == "content.xml")
            spreadsheet.refuse();
    }
    fail(StatusCode::Unsupported,
         "it is a zip archive with no .npy file in it: it starts with \"{}\". Unpack it first",
         abridged(entries.front().name));
}

class NpzReader final : public ArchiveReader {
public:
    NpzReader(const std::string& path, std::unique_ptr<InputFile> file)
        : ArchiveReader(path), file_(std::move(file)) {
        std::vector<ZipEntry> entries = read_zip_directory(*file_);
        refuse_other_formats(entries);
        for (ZipEntry& entry : entries) {
            if (!entry.name.ends_with('/')) add(std::move(entry));
        }
    }

    StoredArray describe(std::size_t member) const override {
        ZipMember source(*file_, entries_[member]);
        return read_npy_start(source);
    }

    Array load(std::size_t member, const Session& session) const override {
        ZipMember source(*file_, entries_[member]);
        Array array = read_elements(source, read_npy_start(source), session);
        source.verify();
        return array;
    }

private:
    void add(ZipEntry entry) {
        std::string name = is_utf8(entry.name) ? entry.name : escaped(entry.name);
        if (is_array(entry)) name.resize(name.size() - suffix.size());
        const std::optional<std::size_t> earlier = find(name);
        if (!earlier) {
            add_name(name);
            entries_.push_back(std::move(entry));
        } else if (is_array(entry) || !is_array(entries_[*earlier])) {
            // A zip archive is updated by appending to it, so the last counts, as in NumPy.
            entries_[*earlier] = std::move(entry);
        }
    }

    std::unique_ptr<InputFile> file_;
    std::vector<ZipEntry> entries_;
};

}  // namespace

std::unique_ptr<ArchiveReader> open_npz(const std::string& path, std::unique_ptr<InputFile> file) {
    return std::make_unique<NpzReader>(path, std::move(file));
}

}  // namespace keel::io
