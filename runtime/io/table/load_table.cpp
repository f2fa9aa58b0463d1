#include "io/table/load_table.hpp"

#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/transfer.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/table/cell_reader.hpp"
#include "io/table/columns.hpp"
#include "io/table/delimiter.hpp"
#include "io/table/heading.hpp"
#include "io/table/numeral.hpp"
#include "io/table/text_source.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <new>
#include <utility>
#include <vector>

namespace keel::io::table {
namespace {

// Beyond this, a quote is taken to be unclosed, so that a stray one does not pull in the whole
// file.
constexpr std::size_t max_quoted_bytes = std::size_t{16} << 20;

constexpr auto total_labels =
    std::to_array<std::string_view>({"total", "totals", "grand total", "sum"});

/// Rows whose number is not known beforehand. Unlike a vector, it never holds them twice.
class RowStore {
public:
    RowStore(DType dtype, std::size_t columns)
        : dtype_(dtype), columns_(columns), row_bytes_(columns * traits(dtype).bytes) {}

    std::int64_t rows() const noexcept { return rows_; }

    std::byte* add_row() {
        if (blocks_.empty() || used_ + row_bytes_ > blocks_.back().size()) add_block();
        ++rows_;
        return blocks_.back().data() + std::exchange(used_, used_ + row_bytes_);
    }

    /// Frees each block once it is copied: the last first, so that the heap can shrink.
    Array take(const std::shared_ptr<graph::Engine>& engine) {
        NodeRef data =
            graph::allocate_data(engine, dtype_, {rows_, static_cast<std::int64_t>(columns_)});
        if (!blocks_.empty()) blocks_.back().resize(used_);
        for (std::size_t offset = total_bytes(); !blocks_.empty(); blocks_.pop_back()) {
            offset -= blocks_.back().size();
            graph::write_data(*data, offset, blocks_.back());
        }
        return to_array(std::move(data));
    }

private:
    void add_block() {
        if (!blocks_.empty()) blocks_.back().resize(used_);
        used_ = 0;
        const std::size_t bytes =
            std::max(std::min(total_bytes(), std::size_t{1} << 20), row_bytes_);
        try {
            blocks_.emplace_back(bytes);
        } catch (const std::bad_alloc&) {
            blocks_.clear();  // The message needs room.
            fail(StatusCode::OutOfMemory,
                 "out of memory: the host cannot allocate {} with {} in use for {} rows; choose "
                 "fewer columns or rows, or a narrower dtype",
                 format_bytes(bytes), format_bytes(total_bytes()), rows_);
        }
    }

    std::size_t total_bytes() const noexcept {
        return static_cast<std::size_t>(rows_) * row_bytes_;
    }

    DType dtype_;
    std::size_t columns_;
    std::size_t row_bytes_;
    std::int64_t rows_ = 0;
    std::vector<std::vector<std::byte>> blocks_;
    std::size_t used_ = 0;  // Of the last block.
};

void check_options(const LoadTableOptions& options) {
    if (is_complex(options.dtype)) {
        fail(StatusCode::InvalidType,
             "a table holds real numbers, not {}; read the two parts as columns", options.dtype);
    }
    check_marks(options.delimiter, options.decimal);
    if (options.thousands) {
        const std::string mark = shown({&*options.thousands, 1});
        if (std::string_view(".,' _").find(*options.thousands) == std::string_view::npos) {
            fail(StatusCode::InvalidArgument, "thousands must be one of . , ' _ or a space, not {}",
                 mark);
        }
        if (options.thousands == options.decimal) {
            fail(StatusCode::InvalidArgument, "decimal and thousands cannot both be {}", mark);
        }
    }
    for (const auto& [name, count] :
         {std::pair("skip_lines", options.skip_lines), {"max_rows", options.max_rows}}) {
        if (count.value_or(0) < 0)
            fail(StatusCode::InvalidArgument, "{} cannot be {}", name, *count);
    }
}

void skip_lines(TextSource& source, std::int64_t count) {
    while (source.line() <= count) {
        if (source.lines().empty() && !source.extend()) {
            fail(StatusCode::InvalidData, "skip_lines is {}, but it has only {}", count,
                 source.line() - 1);
        }
        source.consume(first_line(source.lines()).size(), 1);
    }
}

// However wide the rows are, and however long the comments above them.
void gather_first_rows(TextSource& source) {
    const auto has_enough = [&] {
        int rows = 0;
        int hash_rows = 0;
        for (std::string_view lines = source.lines(); !lines.empty() && rows < 8;) {
            const std::string_view line = trimmed(first_line(lines));
            if (!line.empty() && !line.starts_with('#')) ++rows;
            if (may_be_hash_row(line)) ++hash_rows;
            lines.remove_prefix(first_line(lines).size());
        }
        // Every row may start with '#', as colours do.
        return rows == 8 || hash_rows > 100'000;
    };
    while (!has_enough() && source.extend()) {
    }
}

void check_row(const Row& row, const Columns& columns) {
    if (row.has_open_quote) {
        fail(StatusCode::InvalidData,
             "{}: the quote that opens {} is not closed where a cell ends; close or remove it",
             place(row.line, row.cells.size() - 1, columns.names), shown(row.cells.back().text));
    }
    const auto fail_on_unexpected = [&](std::size_t column) {
        fail(StatusCode::InvalidData,
             "{}: {} is in a column that starts out empty and has no name; list the columns in "
             "load_table's option columns",
             place(row.line, column), shown(row.cells[column].text));
    };
    if (!row.fits(columns.width)) {
        const std::size_t count =
            row.cells.size() < columns.width ? row.cells.size() : row.extent();
        if (count > columns.width && count <= columns.padded_width) fail_on_unexpected(count - 1);
        fail(StatusCode::InvalidData,
             "{}: {} has {} cell{}, but the table has {} column{}; mend it, or if the table ends "
             "above it, set load_table's option max_rows",
             place(row.line, std::min(count, columns.width), columns.names),
             shown(trimmed(row.text)), count, count == 1 ? "" : "s", columns.width,
             columns.width == 1 ? "" : "s");
    }
    for (const std::size_t column : columns.spacers) {
        if (!row.cells[column].text.empty()) fail_on_unexpected(column);
    }
}

// With its label in a column that is not read, a row of totals would pass for data.
bool is_total(const Row& row) noexcept {
    const auto label =
        std::ranges::find_if(row.cells, [](const Cell& cell) { return !cell.text.empty(); });
    if (label == row.cells.end() || is_digit(label->text[0])) return false;
    const std::string_view word = label->text.substr(0, label->text.find(':'));
    return std::ranges::any_of(total_labels,
                               [&](auto total) { return equal_but_for_case(word, total); });
}

RowStore read_rows(TextSource& source, char delimiter, const HashRows& hash_rows,
                   const Columns& columns, CellReader& reader, const LoadTableOptions& options) {
    RowStore store(options.dtype, columns.chosen.size());
    const std::int64_t max_rows =
        options.max_rows.value_or(std::numeric_limits<std::int64_t>::max());
    const bool may_have_labels = columns.chosen.size() < columns.width && !options.max_rows;
    std::int64_t total_line = 0;  // Of the first row that is labelled so.
    std::int64_t last_line = 0;
    Row row;
    const auto split = [&] {
        hash_rows.split(source.lines(), source.line(), delimiter, options, row);
    };
    while (store.rows() < max_rows && (!source.lines().empty() || source.extend())) {
        split();
        if (row.has_open_quote && source.lines().size() < max_quoted_bytes) {
            if (source.extend()) continue;
            split();  // The text has moved.
        }
        if (!row.is_blank(columns.width)) {
            check_row(row, columns);
            reader.read(row, store.add_row());
            if (may_have_labels && total_line == 0 && is_total(row)) total_line = row.line;
            last_line = row.line;
        }
        source.consume(row.text.size(), row.lines);
    }
    if (total_line == last_line && store.rows() > 1) {
        fail(StatusCode::InvalidData,
             "line {}: the last row is labelled as a total; set load_table's option max_rows to {} "
             "to leave it out, or to {} to keep it",
             total_line, store.rows() - 1, store.rows());
    }
    return store;
}

// A single column is still cut at commas, so that a late "1,5" is not taken for a number unasked.
char delimiter_of_rows(const Sample& sample, const LoadTableOptions& options) noexcept {
    const bool may_have_commas = options.decimal == ',' || options.thousands == ',';
    return sample.delimiter == no_delimiter && !may_have_commas ? ',' : sample.delimiter;
}

Table read(TextSource& source, LoadTableOptions& options,
           const std::shared_ptr<graph::Engine>& engine) {
    if (source.lines().empty()) fail(StatusCode::InvalidData, "it is empty");
    if (const std::optional<char> declared = declared_delimiter(first_line(source.lines()))) {
        if (!options.delimiter) options.delimiter = declared;
        skip_lines(source, 1);
    }
    skip_lines(source, options.skip_lines.value_or(0));
    gather_first_rows(source);

    const Sample sample = best_sample(source.lines(), source.line(), options);
    const Heading heading = find_heading(sample, options);
    const Columns columns = choose_columns(sample, heading, options.columns);
    CellReader reader(sample, heading.rows, columns, options);
    if (heading.rows > 0) {
        const Row& last = sample.rows[heading.rows - 1];
        skip_lines(source, last.line + last.lines - 1);
    }

    Table table{.values = read_rows(source, delimiter_of_rows(sample, options), sample.hash_rows,
                                    columns, reader, options)
                              .take(engine),
                .names = {}};
    if (!columns.names.empty()) {
        for (const std::size_t column : columns.chosen)
            table.names.push_back(columns.names[column]);
    }
    return table;
}

}  // namespace
}  // namespace keel::io::table

namespace keel {

Table io::read_table(InputFile& file, LoadTableOptions options,
                     const std::shared_ptr<graph::Engine>& engine) {
    table::check_options(options);
    table::TextSource source(file);
    return table::read(source, options, engine);
}

Table load_table(const std::string& path, const LoadTableOptions& options,
                 OptionalSession session) {
    checked_dtype("load_table", options.dtype);
    const std::shared_ptr<graph::Engine> engine = engine_of(session);
    return io::about_file("load_table", path, [&] {
        io::InputFile file(path);
        io::require_table(file);
        return io::read_table(file, options, engine);
    });
}

}  // namespace keel
