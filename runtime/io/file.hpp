#pragma once

#include "io/source.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// All of it throws Error with the system's words for the cause; the caller adds the file's name.

namespace keel::io {

/// An open file descriptor.
class Descriptor {
public:
    Descriptor() noexcept = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { reset(-1); }

    /// Closes the one that it had.
    void reset(int number) noexcept;
    int get() const noexcept { return number_; }

private:
    int number_ = -1;
};

/// Tells a file from one that has since taken its name, or from itself after a write.
struct FileVersion {
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t seconds = 0;
    std::int64_t nanoseconds = 0;

    bool operator==(const FileVersion&) const = default;
};

/// None unless the path leads to a regular file. It opens nothing, so a pipe is not disturbed.
std::optional<FileVersion> version_of(const std::string& path) noexcept;

class InputFile final : public Source {
public:
    explicit InputFile(const std::string& path);

    std::optional<std::uint64_t> remaining() const noexcept override { return remaining_; }
    std::size_t read(std::span<std::byte> destination) override;

    /// The next bytes, or as many as there are, which read() will still give.
    std::string_view peek(std::size_t size);

    /// Replaces an unread pipe by a copy in memory of all that comes through it.
    void make_seekable();

    // These need a file that is seekable. They ignore what read() has taken, and are thread-safe.

    FileVersion version() const;
    /// Returns how much it read, which is less than asked only at the end of the file.
    std::size_t read_at(std::uint64_t offset, std::span<std::byte> destination) const;
    /// The file's own first pages, read-only. They outlive this; null if they cannot be mapped.
    std::shared_ptr<const std::byte> map(std::uint64_t size) const;

private:
    Descriptor descriptor_;
    std::optional<std::uint64_t> remaining_;
    std::string peeked_;
};

/// A range of a seekable file, which must outlive it. Throws if the file ends before it does.
class FilePart final : public Source {
public:
    FilePart(const InputFile& file, std::uint64_t offset, std::uint64_t size) noexcept
        : file_(&file), offset_(offset), remaining_(size) {}

    std::optional<std::uint64_t> remaining() const noexcept override { return remaining_; }
    std::size_t read(std::span<std::byte> destination) override;

private:
    const InputFile* file_;
    std::uint64_t offset_;
    std::uint64_t remaining_;
};

/// Writes beside the path, and takes its place only in commit(), so a failure loses nothing. A pipe
/// or a device is written to directly.
class OutputFile {
public:
    enum class Role : std::uint8_t {
        /// Replaces the file behind a link. Waits for the disk only if it replaces a file.
        Alone,
        /// One of several that refer to each other by name. It replaces a link itself, and is on
        /// the disk, with its name, before the next is committed.
        InSet,
    };

    explicit OutputFile(const std::string& path, Role role = Role::Alone);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::span<const std::byte> source);

    /// Gives it the permissions of the file at this path, if there is one. It starts with those of
    /// the file that it replaces.
    void take_mode_of(const std::string& path) noexcept;

    bool is_seekable() const noexcept;
    /// Sets where the next write goes.
    void seek(std::uint64_t offset);

    void commit();

private:
    Descriptor descriptor_;
    Role role_;
    bool replaces_ = false;
    std::string target_;
    std::string folder_;  // Made early, since nothing may fail once the draft has been renamed.
    std::string draft_;   // Empty when there is nothing to rename or remove.
};

}  // namespace keel::io
