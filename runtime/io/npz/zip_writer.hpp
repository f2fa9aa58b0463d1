#pragma once

#include "io/file.hpp"

#include <cstddef>
#include <cstdint>
#include <exception>
#include <span>
#include <string>

namespace keel::io {

/// Writes a zip archive through minizip, into a seekable file that outlives it.
class ZipWriter {
public:
    static constexpr std::size_t max_name_bytes = 0xFFFF;

    explicit ZipWriter(OutputFile& file);
    ZipWriter(const ZipWriter&) = delete;
    ZipWriter& operator=(const ZipWriter&) = delete;
    ~ZipWriter();

    /// The name is UTF-8 with no null character. The size need only be roughly right.
    void open_member(const std::string& name, std::uint64_t size, bool compress);
    /// Takes less than 4 GiB at a time.
    void append(std::span<const std::byte> piece);
    void close_member();

    /// Writes the directory.
    void finish();

private:
    template <typename Step>
    bool attempt(const Step& step) noexcept;
    bool write(std::span<const std::byte> bytes) noexcept;
    bool seek(std::uint64_t offset) noexcept;
    void check(int status) const;

    OutputFile* file_;
    std::uint64_t position_ = 0;
    std::exception_ptr failure_;  // Kept here, since it may not pass through minizip's C.
    void* zip_ = nullptr;
};

}  // namespace keel::io
