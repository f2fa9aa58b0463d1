#include "io/table/text_source.hpp"

#include "base/failure.hpp"

#include <algorithm>
#include <span>

namespace keel::io::table {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t piece_bytes = std::size_t{64} << 10;

// Null for the encodings that extend ASCII.
const char* wide_encoding(std::string_view start) noexcept {
    if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) return "UTF-16";
    // Without a mark, UTF-16 shows in the zero halves of its first two characters.
    if (start.size() < 4) return nullptr;
    const auto is_ascii = [](unsigned char c) { return c >= '\t' && c < 0x7F; };
    const auto has_ascii_at = [&](std::size_t i) {
        return is_ascii(start[i]) && is_ascii(start[i + 2]) && start[1 - i] == 0 &&
               start[3 - i] == 0;
    };
    if (has_ascii_at(0)) return "UTF-16LE";
    if (has_ascii_at(1)) return "UTF-16BE";
    return nullptr;
}

void require_text(std::string_view start) {
    const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < '\x1A'); };
    if (std::ranges::none_of(start.substr(0, 1024), is_control)) return;
    fail(StatusCode::InvalidData, "it is binary, not a table of text");
}

}  // namespace

TextSource::TextSource(InputFile& file) : file_(&file) {
    read(text_, piece_bytes);
    if (const char* encoding = wide_encoding(text_)) {
        decoder_.emplace(encoding);
        undecoded_.swap(text_);
        decode();
    }
    while (text_.starts_with("\uFEFF")) text_.erase(0, 3);
    require_text(text_);
    find_last_line();
    if (end_ == 0) extend();
}

bool TextSource::extend() {
    text_.erase(0, begin_);
    end_ -= begin_;
    begin_ = 0;
    const std::size_t old_end = end_;
    while (end_ == old_end && !is_exhausted_) {
        // Doubling keeps the time linear, however long a line is.
        read(decoder_ ? undecoded_ : text_, std::max(piece_bytes, text_.size()));
        if (decoder_) decode();
        find_last_line();
    }
    return end_ > old_end;
}

void TextSource::read(std::string& destination, std::size_t size) {
    const std::size_t held = destination.size();
    destination.resize(held + size);
    const std::size_t count =
        file_->read(std::as_writable_bytes(std::span(destination)).last(size));
    destination.resize(held + count);
    is_exhausted_ = count < size;
}

void TextSource::decode() {
    if (!decoder_->decode(undecoded_, text_) || (is_exhausted_ && !undecoded_.empty())) {
        fail(StatusCode::InvalidData,
             "line {}: a character is damaged or cut short; save the file again, as UTF-8",
             line_ + std::ranges::count(text_, '\n'));
    }
}

void TextSource::find_last_line() {
    if (is_exhausted_ && !text_.empty() && !text_.ends_with('\n')) text_ += '\n';
    // A last "\r" may be half of "\r\n".
    const std::size_t certain = text_.size() - (text_.ends_with('\r') ? 1 : 0);
    end_ = std::string_view(text_).substr(0, certain).find_last_of("\r\n") + 1;
}

}  // namespace keel::io::table
