#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keel::fuzz {

/// Code that reads what comes from outside.
struct Parser {
    std::string_view name;
    /// Gives whether the input was accepted. Any exception is a fault: a refusal must be a
    /// keel::Error that says why, and those are caught.
    bool (*parse)(std::string_view input);
    /// Good inputs to start from.
    std::vector<std::string> (*examples)();
};

std::span<const Parser> parsers();

}  // namespace keel::fuzz
