#pragma once

#include "io/table/columns.hpp"
#include "io/table/row.hpp"
#include "io/table/sample.hpp"

#include <keel/io.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keel::io::table {

/// Turns cells into elements of the options' dtype, and holds the table to one decimal mark.
class CellReader {
public:
    /// Learns what it can of the decimal mark from the sample's rows after the first `skipped`.
    /// The columns and the options must outlive it.
    CellReader(const Sample& sample, std::size_t skipped, const Columns& columns,
               const LoadTableOptions& options);

    /// Writes the chosen cells of a row that fits the table, or throws and names the one at fault.
    void read(const Row& row, std::byte* destination);

private:
    void learn(const SampleRow& row, std::size_t column, bool is_chosen);
    void settle(char decimal, const Row& row, std::size_t column);
    char meaning_of(char doubtful_mark, const Row& row, std::size_t column);
    std::string plain_numeral(const Row& row, std::size_t column);
    bool may_be_missing(std::string_view cell) const;
    bool stands_for_missing(double number) const noexcept;

    template <typename T>
    bool read_quickly(std::string_view cell, T& value) const;
    template <typename T>
    T read_carefully(const Row& row, std::size_t column);

    [[noreturn]] void reject(const Row& row, std::size_t column, std::string_view fault) const;

    const Columns* columns_;
    const LoadTableOptions* options_;
    char delimiter_;
    char decimal_ = '\0';         // Until something shows it.
    std::string evidence_;        // What did.
    char thousands_ = '\0';       // A point or comma that is known to group digits.
    char likely_decimal_ = '\0';  // What columns show that are not chosen.
    bool may_group_with_points_ = false;
    bool may_group_with_commas_ = false;
    std::vector<double> missing_numbers_;
};

}  // namespace keel::io::table
