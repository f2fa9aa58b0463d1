#pragma once

#include "conformance/reference/samples.hpp"

#include <keel/dtype.hpp>

#include <cstddef>
#include <iosfwd>
#include <span>
#include <string_view>
#include <vector>

// Which combinations a test tries. On a slow device each costs a compilation.

namespace keel::reference {

struct Trial {
    DType dtype;
    Layout layout;
};

std::ostream& operator<<(std::ostream& out, const Trial& trial);

/// Each dtype dense, and each other layout in two of the dtypes. When sampling, one pair that
/// depends on the salt.
std::vector<Trial> trials(std::span<const DType> dtypes, std::string_view salt);

/// 0 to `count - 1`. When sampling, `kept` of them, evenly spaced from one that the salt chooses.
std::vector<std::size_t> thinned_places(std::size_t count, std::string_view salt,
                                        std::size_t kept = 1);

/// The options at those places.
template <typename T>
std::vector<T> thinned(const std::vector<T>& options, std::string_view salt, std::size_t kept = 1) {
    std::vector<T> chosen;
    chosen.reserve(options.size());
    for (const std::size_t place : thinned_places(options.size(), salt, kept)) {
        chosen.push_back(options[place]);
    }
    return chosen;
}

}  // namespace keel::reference
