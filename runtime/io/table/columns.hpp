#pragma once

#include "io/table/heading.hpp"
#include "io/table/sample.hpp"

#include <keel/io.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace keel::io::table {

struct Columns {
    std::size_t width = 0;            ///< The cells in each row, apart from empty ones after them.
    std::size_t padded_width = 0;     ///< With those that the first rows end in.
    std::vector<std::string> names;   ///< For all of the file's; none without a header.
    std::vector<std::size_t> chosen;  ///< In the result's order.
    std::vector<std::size_t>
        spacers;  ///< Left out because they seem empty, which rows must bear out.
};

/// The columns that are asked for. If none are, all but row labels and spacers.
Columns choose_columns(const Sample& sample, const Heading& heading,
                       const std::vector<TableColumn>& wanted);

}  // namespace keel::io::table
