#pragma once

#include <iconv.h>

#include <string>
#include <string_view>

namespace keel::io::table {

/// Turns text of one encoding into UTF-8.
class Decoder {
public:
    /// Takes iconv's name for the encoding.
    explicit Decoder(const char* encoding);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;
    ~Decoder();

    /// Moves characters from `bytes` to the end of `text`, and leaves one that is cut short.
    /// Stops and returns false at bytes that are no character.
    bool decode(std::string& bytes, std::string& text);

private:
    iconv_t handle_;
};

/// The text itself if it is UTF-8, and otherwise what it means in Windows-1252.
std::string as_utf8(std::string_view text);

/// Of ASCII letters alone, whatever the locale.
constexpr char lower(char c) noexcept {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

bool equal_but_for_case(std::string_view a, std::string_view b) noexcept;

/// A file's text as a message shows it: short, on one line, and in quotes.
std::string shown(std::string_view text);

}  // namespace keel::io::table
