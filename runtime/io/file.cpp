#include "io/file.hpp"

#include "base/failure.hpp"
#include "base/folder.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <vector>

namespace keel::io {
namespace {

[[noreturn]] void fail_with_errno() {
    throw Error(io_failure(errno));
}

// Repeats a system call that a signal interrupted.
template <typename Call>
auto checked(const Call& call) {
    while (true) {
        const auto result = call();
        if (result >= 0) return result;
        if (errno != EINTR) fail_with_errno();
    }
}

// Repeats a read, which is told how much is done, until there is enough or the file ends.
template <typename Read>
std::size_t read_fully(std::size_t size, const Read& read) {
    std::size_t done = 0;
    while (done < size) {
        const auto count = static_cast<std::size_t>(checked([&] { return read(done); }));
        if (count == 0) break;
        done += count;
    }
    return done;
}

std::size_t read_next(const Descriptor& file, std::span<std::byte> destination) {
    return read_fully(destination.size(), [&](std::size_t done) {
        return read(file.get(), &destination[done], destination.size() - done);
    });
}

void write_fully(const Descriptor& file, std::span<const std::byte> source) {
    while (!source.empty()) {
        source = source.subspan(static_cast<std::size_t>(
            checked([&] { return write(file.get(), source.data(), source.size()); })));
    }
}

int duplicate(const Descriptor& file) {
    return checked([&] { return fcntl(file.get(), F_DUPFD_CLOEXEC, 0); });
}

// The system would take the part before the null for the whole.
void check_path(const std::string& path) {
    if (path.find('\0') != std::string::npos) {
        fail(StatusCode::InvalidArgument, "the path has a null character in it");
    }
}

FileVersion version_from(const struct stat& status) noexcept {
    return {status.st_ino, static_cast<std::uint64_t>(status.st_size), status.st_mtim.tv_sec,
            status.st_mtim.tv_nsec};
}

// Where a file would be made that is opened at this path, which may be a link to nothing yet.
std::filesystem::path end_of_links(std::filesystem::path path) {
    constexpr int most_links = 40;  // As in Linux.
    for (int i = 0; i <= most_links; ++i) {
        std::error_code is_no_link;
        const std::filesystem::path next = std::filesystem::read_symlink(path, is_no_link);
        if (is_no_link) return path;
        path = path.parent_path() / next;
    }
    errno = ELOOP;
    fail_with_errno();
}

// The file is in place by now, so a failure here is not a failure to save.
void sync_folder(const std::string& path) noexcept {
    Descriptor folder;
    folder.reset(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder.get() >= 0) fsync(folder.get());
}

}  // namespace

void Descriptor::reset(int number) noexcept {
    if (number_ >= 0) close(number_);
    number_ = number;
}

std::optional<FileVersion> version_of(const std::string& path) noexcept {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return version_from(status);
}

InputFile::InputFile(const std::string& path) {
    check_path(path);
    descriptor_.reset(checked([&] { return open(path.c_str(), O_RDONLY | O_CLOEXEC); }));
    struct stat status{};
    checked([&] { return fstat(descriptor_.get(), &status); });
    if (S_ISREG(status.st_mode)) remaining_ = static_cast<std::uint64_t>(status.st_size);
}

std::size_t InputFile::read(std::span<std::byte> destination) {
    std::size_t done = std::min(peeked_.size(), destination.size());
    if (done > 0) std::memcpy(destination.data(), peeked_.data(), done);
    peeked_.erase(0, done);
    done += read_next(descriptor_, destination.subspan(done));
    if (remaining_) *remaining_ -= std::min<std::uint64_t>(*remaining_, done);
    return done;
}

std::string_view InputFile::peek(std::size_t size) {
    if (peeked_.size() < size) {
        std::string more(size - peeked_.size(), '\0');
        peeked_.append(more, 0, read_next(descriptor_, std::as_writable_bytes(std::span(more))));
    }
    return std::string_view(peeked_).substr(0, size);
}

void InputFile::make_seekable() {
    if (remaining_) return;
    Descriptor copy;
    copy.reset(checked([] { return memfd_create("keel", MFD_CLOEXEC); }));
    std::vector<std::byte> piece(piece_bytes);
    while (const std::size_t count = read(piece)) write_fully(copy, std::span(piece).first(count));
    checked([&] { return lseek(copy.get(), 0, SEEK_SET); });
    descriptor_.reset(duplicate(copy));
    remaining_ = version().size;
}

FileVersion InputFile::version() const {
    struct stat status{};
    checked([&] { return fstat(descriptor_.get(), &status); });
    return version_from(status);
}

std::size_t InputFile::read_at(std::uint64_t offset, std::span<std::byte> destination) const {
    return read_fully(destination.size(), [&](std::size_t done) {
        return pread(descriptor_.get(), &destination[done], destination.size() - done,
                     static_cast<off_t>(offset + done));
    });
}

std::shared_ptr<const std::byte> InputFile::map(std::uint64_t size) const {
    void* const pages = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_.get(), 0);
    if (pages == MAP_FAILED) return nullptr;
    return {static_cast<const std::byte*>(pages),
            [pages, size](const std::byte*) { munmap(pages, size); }};
}

std::size_t FilePart::read(std::span<std::byte> destination) {
    const std::size_t size = std::min<std::uint64_t>(destination.size(), remaining_);
    if (file_->read_at(offset_, destination.first(size)) < size) {
        fail(StatusCode::InvalidData, "the file has been truncated since it was opened");
    }
    offset_ += size;
    remaining_ -= size;
    return size;
}

OutputFile::OutputFile(const std::string& path, Role role) : role_(role), target_(path) {
    check_path(path);
    struct stat old{};
    replaces_ = stat(path.c_str(), &old) == 0;
    if (replaces_) {
        // Renaming would replace a pipe or a device, and get round a file's write protection.
        if (!S_ISREG(old.st_mode)) {
            descriptor_.reset(checked([&] { return open(path.c_str(), O_WRONLY | O_CLOEXEC); }));
            return;
        }
        checked([&] { return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS); });
        std::error_code error;
        const std::filesystem::path behind_links = std::filesystem::canonical(path, error);
        if (!error && role == Role::Alone) target_ = behind_links;
    } else if (role == Role::Alone) {
        // Links that the system will not follow, as in a loop, are neither followed nor replaced.
        if (errno != ENOENT) fail_with_errno();
        target_ = end_of_links(path);
    }

    static std::atomic<unsigned> drafts{0};
    folder_ = in_folder(std::filesystem::path(target_).parent_path(), ".");
    std::string draft;
    int number = -1;
    do {
        draft = in_folder(folder_, fmt::format(".keel-{}-{}.tmp", getpid(), drafts++));
        number = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (number < 0 && (errno == EEXIST || errno == EINTR));
    if (number < 0) fail_with_errno();
    descriptor_.reset(number);
    draft_ = std::move(draft);
    if (replaces_) take_mode_of(path);
}

OutputFile::~OutputFile() {
    if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::span<const std::byte> source) {
    write_fully(descriptor_, source);
}

void OutputFile::take_mode_of(const std::string& path) noexcept {
    struct stat model{};
    if (draft_.empty() || stat(path.c_str(), &model) != 0) return;
    fchmod(descriptor_.get(), model.st_mode & 0777);  // Some file systems have no modes.
}

bool OutputFile::is_seekable() const noexcept {
    return lseek(descriptor_.get(), 0, SEEK_CUR) >= 0;
}

void OutputFile::seek(std::uint64_t offset) {
    checked([&] { return lseek(descriptor_.get(), static_cast<off_t>(offset), SEEK_SET); });
}

void OutputFile::commit() {
    if (draft_.empty()) return;
    // If the name reached the disk before the data, a power cut would lose both files.
    if (replaces_ || role_ == Role::InSet) {
        // EINVAL is from a file system that has no such thing.
        checked([&] { return fdatasync(descriptor_.get()) == 0 || errno == EINVAL ? 0 : -1; });
    }
    // A network file system reports a failed write only when a descriptor is closed.
    if (close(duplicate(descriptor_)) != 0) fail_with_errno();
    checked([&] { return std::rename(draft_.c_str(), target_.c_str()); });
    draft_.clear();
    if (role_ == Role::InSet) sync_folder(folder_);
}

}  // namespace keel::io
