#pragma once

#include "base/function_ref.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

// As much JSON as safetensors needs. No tree is built, which would take many times the text's size.

namespace keel::io {

/// The limit of the format's own library.
inline constexpr std::uint64_t max_json_bytes = 100'000'000;

struct JsonValue {
    enum class Kind : std::uint8_t { Object, List, String, Count, Null, Other };

    Kind kind = Kind::Null;
    std::string_view text{};  ///< A string's contents, or another scalar as it is written.
    std::uint64_t count = 0;  ///< A Count is a whole number that is not negative.
};

/// The keys that lead from the outermost object to a value. An item of a list has an empty one.
using JsonPath = std::span<const std::string>;

/// Shows `visit` every value within the object that `text` holds, in order, and each container
/// before its contents. Throws, calling the text `what`, if it is malformed, is not UTF-8, is
/// nested too deeply or has a key twice in one object.
void walk_json(std::string_view what, std::string_view text,
               FunctionRef<void(JsonPath, const JsonValue&)> visit);

/// UTF-8 text as a JSON string.
std::string json_string(std::string_view text);

}  // namespace keel::io
