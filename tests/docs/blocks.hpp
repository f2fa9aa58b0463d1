#pragma once

#include "docs/read_result.hpp"

#include <keel/keel.hpp>

#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

// What the manual's examples take for granted.
#include <array>
#include <cmath>
#include <complex>
#include <fstream>
#include <iostream>
#include <numbers>
#include <sstream>

namespace keel::docs {

struct Block {
    const char* place;  ///< As FILE:LINE.
    void (*run)();
    std::optional<std::string_view> output{};  ///< What the page says that it prints.
};

/// Defined in the source that extract_blocks.awk writes.
std::vector<Block> blocks();

/// Runs an expression from a table of translations.
template <typename Cell>
void run_cell(Cell cell) {
    if constexpr (std::is_void_v<decltype(cell())>) {
        cell();
    } else {
        read_result(cell());
    }
}

}  // namespace keel::docs
