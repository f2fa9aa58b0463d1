#pragma once

#include "io/table/sample.hpp"

#include <keel/io.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace keel::io::table {

/// What lies above a table's data.
struct Heading {
    std::vector<std::string> names;  ///< For each column of the file; none without a header.
    std::size_t rows = 0;            ///< How many of the sample's rows are not data.
    bool has_row_labels = false;     ///< Whether the header leaves the first column unnamed.
};

/// Tells titles and the header from data. Throws rather than pass over a row that may be data.
Heading find_heading(const Sample& sample, const LoadTableOptions& options);

}  // namespace keel::io::table
