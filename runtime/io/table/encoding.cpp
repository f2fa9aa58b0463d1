#include "io/table/encoding.hpp"

#include "base/failure.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdint>

namespace keel::io::table {

Decoder::Decoder(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
    if (std::bit_cast<std::intptr_t>(handle_) == -1) {
        fail(StatusCode::Unsupported, "this system's iconv cannot read {}; save the file as UTF-8",
             encoding);
    }
}

Decoder::~Decoder() {
    iconv_close(handle_);
}

bool Decoder::decode(std::string& bytes, std::string& text) {
    std::size_t unread = bytes.size();
    std::size_t room = 3 * unread;  // The most that UTF-8 needs for a byte of any encoding.
    text.resize(text.size() + room);
    char* from = bytes.data();
    char* to = text.data() + text.size() - room;
    iconv(handle_, &from, &unread, &to, &room);
    const bool is_valid = unread == 0 || errno == EINVAL;
    text.resize(text.size() - room);
    bytes.erase(0, bytes.size() - unread);
    return is_valid;
}

std::string as_utf8(std::string_view text) {
    std::string bytes(text);
    if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return bytes;
    // iconv lets through what lies beyond U+10FFFF.
    const bool is_in_range = std::ranges::all_of(text, [](unsigned char c) { return c < 0xF4; });
    std::string result;
    if (is_in_range && Decoder("UTF-8").decode(bytes, result) && bytes.empty()) return result;

    bytes = text;
    result.clear();
    for (Decoder windows("CP1252"); !windows.decode(bytes, result); bytes.erase(0, 1)) {
        result += "\uFFFD";
    }
    return result;
}

bool equal_but_for_case(std::string_view a, std::string_view b) noexcept {
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::string shown(std::string_view text) {
    constexpr std::size_t most = 40;
    std::string result = "\"";
    for (const char c : as_utf8(text)) {
        const auto byte = static_cast<unsigned char>(c);
        const bool starts_character = (byte & 0xC0) != 0x80;
        if (result.size() > most && starts_character) return result + "...\"";
        if (byte >= ' ') {
            result += c;
        } else {
            result += c == '\t' ? "\\t" : fmt::format("\\x{:02x}", byte);
        }
    }
    return result + '"';
}

}  // namespace keel::io::table
