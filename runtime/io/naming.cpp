#include "io/naming.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace keel::io {
namespace {

// The bytes of the character that starts the text, or 0 if it does not start with one.
std::size_t character_bytes(std::string_view text) noexcept {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto size = static_cast<std::size_t>(std::countl_one(lead));
    if (size == 0) return 1;
    if (size == 1 || size > 4 || size > text.size()) return 0;
    std::uint32_t code = lead & (0x7FU >> size);
    for (const char next : text.substr(1, size - 1)) {
        if ((next & 0xC0) != 0x80) return 0;
        code = (code << 6) | static_cast<std::uint32_t>(next & 0x3F);
    }
    constexpr std::array<std::uint32_t, 3> lowest{0x80, 0x800, 0x10000};
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    return code >= lowest[size - 2] && code <= 0x10FFFF && !is_surrogate ? size : 0;
}

}  // namespace

bool is_utf8(std::string_view text) noexcept {
    while (!text.empty()) {
        const std::size_t size = character_bytes(text);
        if (size == 0) return false;
        text.remove_prefix(size);
    }
    return true;
}

std::string escaped(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const auto lead = static_cast<unsigned char>(text.front());
        const std::size_t size = lead < ' ' || lead == 0x7F ? 0 : character_bytes(text);
        result += size == 0 ? fmt::format("\\x{:02x}", lead) : std::string(text.substr(0, size));
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return result;
}

std::string abridged(std::string_view text) {
    constexpr std::size_t most = 200;
    return escaped(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

bool has_start(std::string_view text, std::string_view start) noexcept {
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
    return std::ranges::equal(text.substr(0, start.size()), start, {}, lower);
}

bool has_ending(std::string_view text, std::string_view ending) noexcept {
    return text.size() >= ending.size() &&
           has_start(text.substr(text.size() - ending.size()), ending);
}

}  // namespace keel::io
