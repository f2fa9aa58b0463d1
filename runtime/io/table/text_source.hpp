#pragma once

#include "io/file.hpp"
#include "io/table/encoding.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keel::io::table {

/// A window of whole lines that moves through a text file. UTF-16 and UTF-32 become UTF-8, and a
/// byte order mark is dropped.
class TextSource {
public:
    /// Throws if the file is not text.
    explicit TextSource(InputFile& file);

    /// Each ends in "\n", "\r\n" or "\r". Valid until extend().
    std::string_view lines() const noexcept { return {text_.data() + begin_, end_ - begin_}; }
    /// The number of the first of them, from 1.
    std::int64_t line() const noexcept { return line_; }

    void consume(std::size_t bytes, std::int64_t line_count) noexcept {
        begin_ += bytes;
        line_ += line_count;
    }

    /// Adds lines to the window, or returns false at the end of the file.
    bool extend();

private:
    void read(std::string& destination, std::size_t size);
    void decode();
    void find_last_line();

    InputFile* file_;
    bool is_exhausted_ = false;
    std::optional<Decoder> decoder_;
    std::string undecoded_;
    std::string text_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::int64_t line_ = 1;
};

}  // namespace keel::io::table
