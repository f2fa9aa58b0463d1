#pragma once

#include "base/failure.hpp"

#include <new>
#include <string>
#include <string_view>

// The names of files and of their members, and how errors show them.

namespace keel::io {

bool is_utf8(std::string_view text) noexcept;

/// The text with each control character, and each byte that is not UTF-8, written as in \x1b.
std::string escaped(std::string_view text);

/// Text from a file, escaped and cut short enough for a message.
std::string abridged(std::string_view text);

/// Whatever the case of the letters in `text`. The second argument is in lower case.
bool has_start(std::string_view text, std::string_view start) noexcept;
bool has_ending(std::string_view text, std::string_view ending) noexcept;

/// Runs `work`, and begins any Error from it as in: load: "a.npy":
/// A file decides how much of the heap its text and headers take, so a lack of it is an Error too.
template <typename Work>
auto about_file(std::string_view function, const std::string& path, const Work& work) {
    Status cause;
    try {
        return work();
    } catch (const Error& error) {
        cause = error.status();
    } catch (const std::bad_alloc&) {
        cause = {StatusCode::OutOfMemory, "out of memory on the host"};
    }
    throw Error(in_context(fmt::format("{}: \"{}\"", function, escaped(path)), cause));
}

/// Likewise for a part of a file, as in: member "x":
template <typename Work>
auto about_part(std::string_view kind, std::string_view name, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw Error(in_context(fmt::format("{} \"{}\"", kind, abridged(name)), error.status()));
    }
}

}  // namespace keel::io
