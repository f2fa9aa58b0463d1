#include "base/failure.hpp"
#include "io/archive_reader.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/safetensors/index.hpp"

#include <deque>
#include <filesystem>
#include <mutex>

namespace keel::io {
namespace {

// Each takes a file descriptor, of which a process may have as few as 1,024.
constexpr std::size_t max_open_shards = 64;

class ShardsReader final : public ArchiveReader {
public:
    ShardsReader(const std::string& path, const InputFile& file, const ArchiveOptions& options)
        : ArchiveReader(path), options_(options) {
        // Absolute, since the working folder may change before a shard is opened. It is not that of
        // the file behind a link: a Hugging Face cache has its names in one folder, and files in
        // another.
        std::error_code error;
        const std::filesystem::path folder = std::filesystem::absolute(path, error).parent_path();
        if (error) throw Error(io_failure(error.value()));

        ShardIndex index = read_index(file);
        set_metadata(std::move(index.metadata));
        for (const auto& [name, shard] : index.entries) {
            add_name(name);
            const auto [place, is_new] = shards_.try_emplace(shard);
            if (is_new) place->second = {shard, folder / shard, version_of(folder / shard)};
            homes_.push_back(&place->second);
        }
    }

    StoredArray describe(std::size_t member) const override {
        return in_shard(member, [](const ArchiveReader& shard, std::size_t number) {
            return shard.describe(number);
        });
    }

    Array load(std::size_t member, const Session& session) const override {
        return in_shard(member, [&](const ArchiveReader& shard, std::size_t number) {
            return shard.load(number, session);
        });
    }

private:
    struct Shard {
        std::string name;
        std::string path;
        std::optional<FileVersion> version;             // When the index was read.
        std::shared_ptr<const ArchiveReader> reader{};  // While it is open.
    };

    template <typename Work>
    std::invoke_result_t<Work, const ArchiveReader&, std::size_t> in_shard(std::size_t member,
                                                                           const Work& work) const {
        Shard& shard = *homes_[member];
        return about_part("shard", shard.name, [&] {
            const std::shared_ptr<const ArchiveReader> reader = reader_of(shard);
            const std::optional<std::size_t> number = reader->find(names()[member]);
            if (!number) fail(StatusCode::InvalidData, "the index places it there, but it is not");
            return work(*reader, *number);
        });
    }

    std::shared_ptr<const ArchiveReader> reader_of(Shard& shard) const {
        const std::lock_guard lock(mutex_);
        if (shard.reader) return shard.reader;
        shard.reader = open(shard);
        open_.push_back(&shard);
        if (open_.size() > max_open_shards) {
            open_.front()->reader.reset();
            open_.pop_front();
        }
        return shard.reader;
    }

    std::unique_ptr<ArchiveReader> open(const Shard& shard) const {
        auto file = std::make_unique<InputFile>(shard.path);
        // Otherwise the arrays of two checkpoints would be mixed without a word.
        if (shard.version && *shard.version != file->version()) {
            fail(StatusCode::InvalidData,
                 "it has changed since the index was opened. Open the index again");
        }
        const Format format = format_of(*file);
        if (format == Format::Safetensors) {
            return open_safetensors(shard.path, std::move(file), options_);
        }
        if (format == Format::Unknown) explain_unknown(*file, shard.path);
        // The index of a sharded PyTorch checkpoint has the same form. Its shards say what they
        // are.
        if (format == Format::Npz) open_npz(shard.path, std::move(file));
        fail(StatusCode::InvalidData, "it is not a safetensors file");
    }

    ArchiveOptions options_;
    std::map<std::string, Shard> shards_;
    std::vector<Shard*> homes_;  // For each member.
    mutable std::mutex mutex_;   // Guards open_ and each shard's reader.
    mutable std::deque<Shard*> open_;
};

}  // namespace

std::unique_ptr<ArchiveReader> open_shards(const std::string& path, const InputFile& index,
                                           const ArchiveOptions& options) {
    return std::make_unique<ShardsReader>(path, index, options);
}

}  // namespace keel::io
