#pragma once

#include "io/file.hpp"
#include "io/npz/zip_directory.hpp"
#include "io/source.hpp"

#include <cstdint>
#include <memory>

namespace keel::io {

/// A member's contents. The file must outlive it, and may serve others at the same time.
class ZipMember final : public Source {
public:
    /// Throws if the member is encrypted, is neither stored nor deflated, or cannot have its size.
    ZipMember(const InputFile& file, const ZipEntry& entry);
    ~ZipMember() override;

    std::optional<std::uint64_t> remaining() const noexcept override { return remaining_; }
    std::size_t read(std::span<std::byte> destination) override;

    /// Reads what is left, and throws unless the whole has the CRC that the directory gives.
    void verify();

private:
    class Inflater;

    FilePart packed_;
    std::unique_ptr<Inflater> inflater_;  // None if the member is stored.
    std::uint64_t remaining_;
    std::uint32_t expected_crc_;
    std::uint32_t crc_ = 0;
};

}  // namespace keel::io
