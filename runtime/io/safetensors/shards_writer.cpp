// No system call replaces several files at once, so the index alone switches from the old arrays
// to the new. If the shards' usual names are taken, the new ones are written under spare names.
// Once the index leads to those, they are linked to the usual names, and it is switched again.

#include "base/failure.hpp"
#include "base/folder.hpp"
#include "io/archive_writers.hpp"
#include "io/naming.hpp"
#include "io/safetensors/index.hpp"
#include "io/stored_array.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <set>
#include <vector>

namespace keel::io {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view shard_ending = ".safetensors";
constexpr std::string_view index_ending = ".safetensors.index.json";

class Checkpoint {
public:
    Checkpoint(const std::string& index_path, Members arrays, const SaveOptions& options)
        : index_path_(index_path),
          folder_(fs::path(index_path).parent_path()),
          stem_(fs::path(index_path).filename()),
          metadata_(&options.metadata) {
        stem_.resize(stem_.size() - index_ending.size());
        if (!is_utf8(stem_)) fail(StatusCode::InvalidArgument, "an index's name must be UTF-8");
        split(arrays, options.shard_bytes);
    }

    void save() const {
        // First, so that an index that cannot be written is refused before any work is done.
        OutputFile index(index_path_, OutputFile::Role::InSet);
        const std::set<std::string> stale = own_old_shards();
        const Names usual = names(0);
        Names written = usual;
        for (int spare = 1; is_any_taken(written); ++spare) written = names(spare);

        try {
            write_shards(written, usual);
            commit(index, written);
        } catch (...) {
            for (const std::string& name : written) remove(name);
            throw;
        }

        const bool has_moved = written != usual && try_move(written, usual);
        const Names& in_use = has_moved ? usual : written;
        const auto remove_if_unused = [&](const std::string& name) {
            if (std::ranges::find(in_use, name) == in_use.end()) remove(name);
        };
        std::ranges::for_each(written, remove_if_unused);
        std::ranges::for_each(stale, remove_if_unused);
    }

private:
    void split(Members arrays, std::uint64_t most_bytes) {
        std::size_t first = 0;
        std::uint64_t filled = 0;
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            const Array& array = arrays[i].second;
            const std::uint64_t bytes = stored_bytes(array.dtype(), array.shape());
            if (i > first && filled + bytes > most_bytes) {
                shards_.push_back(arrays.subspan(first, i - first));
                first = i;
                filled = 0;
            }
            filled += bytes;
            total_bytes_ += bytes;
        }
        if (!arrays.empty()) shards_.push_back(arrays.subspan(first));
    }

    // As in model-00001-of-00002.safetensors, or if spare, model-00001-of-00002.1.safetensors.
    Names names(int spare) const {
        Names result;
        for (std::size_t i = 0; i < shards_.size(); ++i) {
            result.push_back(fmt::format("{}-{:05}-of-{:05}{}{}", stem_, i + 1, shards_.size(),
                                         spare == 0 ? "" : fmt::format(".{}", spare),
                                         shard_ending));
        }
        return result;
    }

    bool is_own(std::string_view name) const {
        if (!name.starts_with(stem_ + '-')) return false;
        name.remove_prefix(stem_.size() + 1);
        if (!name.ends_with(shard_ending)) return false;
        name.remove_suffix(shard_ending.size());
        const std::size_t of = name.find_first_not_of("0123456789");
        return of != std::string_view::npos && name.substr(of).starts_with("-of-") &&
               name.find_first_not_of("0123456789.", of + 4) == std::string_view::npos;
    }

    // An index may name any file, and only those that a save would have made are ever removed.
    std::set<std::string> own_old_shards() const {
        std::set<std::string> shards;
        if (!version_of(index_path_)) return shards;
        try {
            const ShardIndex old = read_index(InputFile(index_path_));
            for (const ShardIndex::Entry& entry : old.entries) {
                if (is_own(entry.shard)) shards.insert(entry.shard);
            }
        } catch (const Error& error) {
            if (error.code() == StatusCode::OutOfMemory) throw;
            return {};  // What is there is no index, and so has no shards.
        }
        return shards;
    }

    bool is_any_taken(const Names& shards) const {
        return std::ranges::any_of(shards, [&](const std::string& name) {
            std::error_code ignored;
            return fs::exists(fs::symlink_status(in_folder(folder_, name), ignored));
        });
    }

    void write_shards(const Names& written, const Names& usual) const {
        for (std::size_t i = 0; i < shards_.size(); ++i) {
            about_part("shard", usual[i], [&] {
                OutputFile file(in_folder(folder_, written[i]), OutputFile::Role::InSet);
                file.take_mode_of(index_path_);
                write_safetensors(file, shards_[i], *metadata_);
                file.commit();
            });
        }
    }

    void commit(OutputFile& file, const Names& shards) const {
        ShardIndex index{{}, *metadata_};
        for (std::size_t i = 0; i < shards_.size(); ++i) {
            for (const auto& member : shards_[i])
                index.entries.push_back({member.first, shards[i]});
        }
        const std::string text = format_index(index, total_bytes_);
        file.write(std::as_bytes(std::span(text)));
        file.commit();
    }

    // The save has succeeded by now. Where there are no hard links, the spare names stay.
    bool try_move(const Names& from, const Names& to) const noexcept {
        std::size_t linked = 0;
        try {
            for (; linked < from.size(); ++linked) {
                remove(to[linked]);
                fs::create_hard_link(in_folder(folder_, from[linked]),
                                     in_folder(folder_, to[linked]));
            }
            OutputFile index(index_path_, OutputFile::Role::InSet);
            commit(index, to);
            return true;
        } catch (const std::exception&) {
            while (linked > 0) remove(to[--linked]);
            return false;
        }
    }

    // It allocates nothing, so that it can clear up after a lack of memory.
    void remove(const std::string& shard) const noexcept {
        std::array<char, PATH_MAX> path{};
        const int length = std::snprintf(path.data(), path.size(), "%s/%s",
                                         folder_.empty() ? "." : folder_.c_str(), shard.c_str());
        if (length > 0 && length < PATH_MAX) unlink(path.data());
    }

    std::string index_path_;
    std::string folder_;
    std::string stem_;
    const Metadata* metadata_;
    std::vector<Members> shards_;
    std::uint64_t total_bytes_ = 0;
};

}  // namespace

void save_shards(const std::string& index_path, Members arrays, const SaveOptions& options) {
    check_safetensors_members(arrays);
    if (options.metadata.contains(std::string(total_size_key))) {
        fail(StatusCode::InvalidArgument, "an index keeps the metadata key \"{}\" for itself",
             total_size_key);
    }
    Checkpoint(index_path, arrays, options).save();
}

}  // namespace keel::io
