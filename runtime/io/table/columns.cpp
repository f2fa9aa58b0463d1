#include "io/table/columns.hpp"

#include "base/failure.hpp"
#include "io/table/encoding.hpp"

#include <algorithm>
#include <span>

namespace keel::io::table {
namespace {

std::string listed(std::span<const std::string> names) {
    constexpr std::size_t most = 12;
    std::string list;
    for (const std::string& name : names.first(std::min(most, names.size()))) {
        list += (list.empty() ? "" : ", ") + shown(name);
    }
    return names.size() > most ? fmt::format("{} and {} more", list, names.size() - most) : list;
}

std::size_t column_named(const std::string& name, std::span<const std::string> names) {
    if (names.empty()) {
        fail(StatusCode::InvalidArgument,
             "there is no header in which to find column {}; choose it by number", shown(name));
    }
    const bool is_exact = std::ranges::find(names, name) != names.end();
    const auto matches = [&](const std::string& other) {
        return is_exact ? other == name : equal_but_for_case(other, name);
    };
    const auto found = std::ranges::find_if(names, matches);
    if (found == names.end()) {
        fail(StatusCode::InvalidArgument, "there is no column {}; the header has {}", shown(name),
             listed(names));
    }
    if (const auto again = std::find_if(found + 1, names.end(), matches); again != names.end()) {
        fail(StatusCode::InvalidArgument, "two columns are called {}; choose by number, {} or {}",
             shown(name), found - names.begin(), again - names.begin());
    }
    return static_cast<std::size_t>(found - names.begin());
}

std::size_t column_numbered(std::int64_t number, const Columns& columns) {
    const auto width = static_cast<std::int64_t>(columns.width);
    if (number < -width || number >= static_cast<std::int64_t>(columns.padded_width)) {
        fail(StatusCode::OutOfRange, "there is no column {}; the table has {}, numbered from 0",
             number, width);
    }
    return static_cast<std::size_t>(number < 0 ? number + width : number);
}

}  // namespace

Columns choose_columns(const Sample& sample, const Heading& heading,
                       const std::vector<TableColumn>& wanted) {
    Columns columns{.width = std::max(sample.width, heading.names.size()),
                    .padded_width = sample.padded_width,
                    .names = heading.names,
                    .chosen = {},
                    .spacers = {}};
    for (const TableColumn& column : wanted) {
        columns.chosen.push_back(column.name ? column_named(*column.name, columns.names)
                                             : column_numbered(column.number, columns));
    }
    if (!wanted.empty()) {
        columns.width = std::max(columns.width, std::ranges::max(columns.chosen) + 1);
        if (!columns.names.empty()) columns.names.resize(columns.width);
        return columns;
    }
    for (std::size_t column = heading.has_row_labels ? 1 : 0; column < columns.width; ++column) {
        const bool is_unnamed = !columns.names.empty() && columns.names[column].empty();
        (is_unnamed && sample.is_empty[column] ? columns.spacers : columns.chosen)
            .push_back(column);
    }
    return columns;
}

}  // namespace keel::io::table
