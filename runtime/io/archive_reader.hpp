#pragma once

#include "io/file.hpp"
#include "io/stored_array.hpp"

#include <keel/io.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::io {

/// An open file of named arrays, which are numbered as in names(). Thread-safe. Its errors name
/// neither the file nor the member that was asked for.
class ArchiveReader {
public:
    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;
    virtual ~ArchiveReader() = default;

    const std::string& path() const noexcept { return path_; }
    const std::vector<std::string>& names() const noexcept { return names_; }
    const Metadata& metadata() const noexcept { return metadata_; }

    std::optional<std::size_t> find(std::string_view name) const noexcept {
        const auto found = numbers_.find(name);
        return found == numbers_.end() ? std::nullopt : std::optional(found->second);
    }

    virtual StoredArray describe(std::size_t member) const = 0;
    virtual Array load(std::size_t member, const Session& session) const = 0;

protected:
    explicit ArchiveReader(std::string path) noexcept : path_(std::move(path)) {}

    /// Gives the next number to a name that is new.
    void add_name(const std::string& name) {
        numbers_.emplace(name, names_.size());
        names_.push_back(name);
    }
    void set_metadata(Metadata metadata) noexcept { metadata_ = std::move(metadata); }

private:
    std::string path_;
    std::vector<std::string> names_;
    std::map<std::string, std::size_t, std::less<>> numbers_;
    Metadata metadata_;
};

// Each takes a seekable file that starts as its format does.

std::unique_ptr<ArchiveReader> open_npz(const std::string& path, std::unique_ptr<InputFile> file);
std::unique_ptr<ArchiveReader> open_safetensors(const std::string& path,
                                                std::unique_ptr<InputFile> file,
                                                const ArchiveOptions& options);
std::unique_ptr<ArchiveReader> open_shards(const std::string& path, const InputFile& index,
                                           const ArchiveOptions& options);

}  // namespace keel::io
