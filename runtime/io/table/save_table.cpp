#include "array/element_format.hpp"
#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/visit_dtype.hpp"
#include "dispatch/transfer.hpp"
#include "io/file.hpp"
#include "io/format.hpp"
#include "io/naming.hpp"
#include "io/table/delimiter.hpp"
#include "io/table/encoding.hpp"
#include "io/table/sample.hpp"

#include <keel/io.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace keel::io::table {
namespace {

constexpr std::size_t written_piece_bytes = std::size_t{64} << 10;

char delimiter_for(std::string path, char decimal) {
    for (char& c : path) c = lower(c);
    if (path.ends_with(".tsv")) return '\t';
    if (path.ends_with(".txt")) return ' ';
    return decimal == ',' ? ';' : ',';
}

template <typename T>
void append_number(T value, std::string& text) {
    std::array<char, 32> buffer{};
    char* const begin = buffer.data();
    char* end = std::to_chars(begin, begin + buffer.size(), value).ptr;
    if constexpr (std::is_floating_point_v<T>) {
        if (std::isnan(value)) {
            text += "nan";
            return;
        }
        // Most readers round twice, by way of a double, which a rare float does not survive.
        if (double wide = 0; std::is_same_v<T, float> &&
                             std::from_chars(begin, end, wide).ptr == end &&
                             static_cast<T>(wide) != value) {
            end = std::to_chars(begin, begin + buffer.size(), static_cast<double>(value)).ptr;
        }
        // Readers then take the column as floating, keep the sign of -0, and see where cells end.
        if (std::none_of(begin, end, [](char c) { return c == '.' || c >= 'a'; }))
            end = std::copy_n(".0", 2, end);
    }
    text.append(begin, static_cast<std::size_t>(end - begin));
}

void append_element(DType dtype, const std::byte* element, std::string& text) {
    if (is_half(dtype)) {
        std::uint16_t bits = 0;
        std::memcpy(&bits, element, sizeof bits);
        text += format_single(Value{.dtype = dtype, .bits = bits});
        return;
    }
    visit_dtype(dtype, [&]<typename T>() {
        T value{};
        std::memcpy(&value, element, sizeof value);
        append_number(+value, text);
    });
}

std::string header_line(const std::vector<std::string>& names, char delimiter, bool quotes_all) {
    const std::string special = std::string("\"#,;| \t\r\n") + delimiter;
    std::string line;
    for (const std::string& name : names) {
        const bool is_quoted = quotes_all || name.find_first_of(special) != std::string::npos;
        if (is_quoted) line += '"';
        for (const char c : name) line.append(c == '"' ? 2 : 1, c);
        if (is_quoted) line += '"';
        line += &name == &names.back() ? '\n' : delimiter;
    }
    return line;
}

void check_names(const std::vector<std::string>& names, std::int64_t columns, bool has_rows) {
    if (!names.empty() && std::ssize(names) != columns) {
        fail(StatusCode::InvalidArgument, "the number of names is {}, but that of columns is {}",
             names.size(), columns);
    }
    for (std::size_t column = 0; column < names.size(); ++column) {
        if (trimmed(names[column]).empty()) {
            fail(StatusCode::InvalidArgument,
                 "name {} is blank, and readers would leave its column out or rename it", column);
        }
    }
    const auto is_number = [](const std::string& name) {
        return kind_of_cell(trimmed(name), ';', {}) == CellKind::Number;
    };
    const auto has_comma = [](const std::string& name) {
        return name.find(',') != std::string::npos;
    };
    if (std::ranges::any_of(names, is_number) &&
        (!has_rows || std::ranges::all_of(names, has_comma))) {
        fail(StatusCode::InvalidArgument,
             "these names would read back as numbers; start each with a letter");
    }
}

void write(const std::string& path, Node& node, const SaveTableOptions& options) {
    const DType dtype = node.dtype();
    const Shape& shape = node.shape();
    if (is_complex(dtype)) {
        fail(StatusCode::InvalidType,
             "a table holds real numbers, not {}; save the two parts, or use .npy", dtype);
    }
    if (shape.size() > 2) {
        fail(StatusCode::InvalidArgument,
             "a table has at most two axes, and the shape is {}; reshape it, or use .npy", shape);
    }
    const std::int64_t columns = shape.size() == 2 ? shape[1] : 1;
    check_names(options.names, columns, node.bytes() > 0);
    check_marks(options.delimiter, options.decimal);
    const char delimiter = options.delimiter.value_or(delimiter_for(path, options.decimal));
    if (delimiter == options.decimal) {
        fail(StatusCode::InvalidArgument, "the delimiter and the decimal mark cannot both be ','");
    }
    // "1,5" alone on a line could be one and a half, and "1, 5" cannot.
    const bool needs_space =
        delimiter == ',' && columns == 2 && !is_float(dtype) && options.names.empty();

    const graph::Reader reader(node);
    OutputFile file(path);
    // Quotes mark a header whose names could be numbers, or that has no numbers below it.
    const auto is_word = [&](const std::string& name) {
        return kind_of_cell(name, delimiter, {}) == CellKind::Word &&
               !declared_delimiter(name + '\n');
    };
    const bool needs_quotes = node.bytes() == 0 || !std::ranges::all_of(options.names, is_word);
    file.write(
        std::as_bytes(std::span<const char>(header_line(options.names, delimiter, needs_quotes))));
    std::vector<std::byte> buffer(std::min(node.bytes(), written_piece_bytes));
    std::string text;
    std::int64_t column = 0;
    for (std::size_t done = 0; done < node.bytes(); done += written_piece_bytes) {
        const std::span piece =
            std::span(buffer).first(std::min(written_piece_bytes, node.bytes() - done));
        reader.read(done, piece);
        text.clear();
        for (std::size_t offset = 0; offset < piece.size(); offset += traits(dtype).bytes) {
            append_element(dtype, &piece[offset], text);
            if (++column == columns) column = 0;
            text += column == 0 ? '\n' : delimiter;
            if (needs_space && column != 0) text += ' ';
        }
        if (options.decimal != '.') std::ranges::replace(text, '.', options.decimal);
        file.write(std::as_bytes(std::span(text)));
    }
    file.commit();
}

}  // namespace
}  // namespace keel::io::table

namespace keel {

void save_table(const std::string& path, const Array& array, const SaveTableOptions& options) {
    Node& node = node_of("save_table", array);
    io::about_file("save_table", path, [&] {
        io::check_ending(path, io::Format::Table);
        io::table::write(path, node, options);
    });
}

}  // namespace keel
