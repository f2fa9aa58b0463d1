#include "io/npy/header.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "io/naming.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <set>
#include <utility>

namespace keel::io {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

// NumPy's letter for each DTypeKind.
constexpr std::string_view kind_letters = "buifc";

// By the start of NumPy's code for them.
constexpr auto foreign_kinds = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"O", "pickled Python objects"},
    {"S", "strings"},
    {"U", "strings"},
    {"V", "raw records"},
    {"M", "dates"},
    {"m", "time spans"},
    {"f12", "long doubles"},
    {"f16", "long doubles"},
    {"c24", "complex long doubles"},
    {"c32", "complex long doubles"},
});

void read_dtype(std::string_view descr, StoredArray& header) {
    std::string_view code = descr;
    if (!code.empty() && std::string_view("<>|=").find(code.front()) != std::string_view::npos) {
        header.swapped =
            (code.front() == '<' || code.front() == '>') && code.front() != native_order;
        code.remove_prefix(1);
    }
    for (const DTypeTraits& entry : dtype_table) {
        if (code ==
            fmt::format("{}{}", kind_letters[static_cast<std::size_t>(entry.kind)], entry.bytes)) {
            header.dtype = entry.dtype;
            return;
        }
    }
    if (code == "V2") {
        fail(StatusCode::Unsupported,
             "it holds raw records ('{}'), which is all that NumPy keeps of bfloat16. Save that as "
             "safetensors",
             descr);
    }
    for (const auto& [start, contents] : foreign_kinds) {
        if (code.starts_with(start)) {
            fail(StatusCode::Unsupported, "it holds {} ('{}'), for which Keel has no dtype",
                 contents, abridged(descr));
        }
    }
    fail(StatusCode::InvalidData, "its header names an unknown dtype '{}'", abridged(descr));
}

class Parser {
public:
    explicit Parser(std::string_view text) noexcept : text_(text), size_(text.size()) {}

    StoredArray parse() {
        StoredArray header;
        std::set<std::string_view> keys;
        expect("{");
        while (!accept("}")) {
            const std::string_view key = quoted();
            expect(":");
            read_value(key, header);
            keys.insert(key);
            if (!accept(",") && !text_.starts_with('}')) reject("',' or '}'");
        }
        skip_space();
        if (!text_.empty()) reject("the end");
        for (const char* key : {"descr", "fortran_order", "shape"}) {
            if (!keys.contains(key)) fail(StatusCode::InvalidData, "its header has no '{}'", key);
        }
        return header;
    }

private:
    void read_value(std::string_view key, StoredArray& header) {
        if (key == "descr") {
            if (accept("[")) {
                fail(StatusCode::Unsupported,
                     "it holds records (a structured dtype). Save each field as an array of its "
                     "own");
            }
            read_dtype(quoted(), header);
        } else if (key == "fortran_order") {
            header.fortran_order = accept("True");
            if (!header.fortran_order && !accept("False")) reject("True or False");
        } else if (key == "shape") {
            header.shape = tuple();
        } else {
            fail(StatusCode::InvalidData, "its header has an unknown key '{}'", abridged(key));
        }
    }

    Shape tuple() {
        Shape shape;
        expect("(");
        while (!accept(")")) {
            std::int64_t size = 0;
            const auto [end, error] =
                std::from_chars(text_.data(), text_.data() + text_.size(), size);
            if (error != std::errc()) reject("a size of at most 63 bits");
            text_.remove_prefix(static_cast<std::size_t>(end - text_.data()));
            accept("L");  // Python 2 marked long integers.
            shape.push_back(size);
            if (!accept(",") && !text_.starts_with(')')) reject("',' or ')'");
        }
        check_stored_shape(shape);
        return shape;
    }

    std::string_view quoted() {
        skip_space();
        const bool opens = text_.starts_with('\'') || text_.starts_with('"');
        const std::size_t end = opens ? text_.find(text_.front(), 1) : std::string_view::npos;
        if (end == std::string_view::npos) reject("a string");
        const std::string_view content = text_.substr(1, end - 1);
        if (std::ranges::any_of(content, [](char c) { return c < ' ' || c > '~'; }))
            reject("plain text");
        text_.remove_prefix(end + 1);
        return content;
    }

    void skip_space() noexcept {
        text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    }

    bool accept(std::string_view token) noexcept {
        skip_space();
        if (!text_.starts_with(token)) return false;
        text_.remove_prefix(token.size());
        return true;
    }

    void expect(std::string_view token) {
        if (!accept(token)) reject(fmt::format("'{}'", token));
    }

    [[noreturn]] void reject(std::string_view wanted) const {
        fail(StatusCode::InvalidData, "its header is malformed: expected {} at character {}",
             wanted, size_ - text_.size() + 1);
    }

    std::string_view text_;
    std::size_t size_;
};

}  // namespace

StoredArray parse_npy_header(std::string_view text) {
    return Parser(text).parse();
}

std::string format_npy_header(DType dtype, const Shape& shape) {
    if (dtype == bfloat16) {
        fail(StatusCode::Unsupported,
             "NumPy's formats have no bfloat16. Save it as .safetensors, or convert it to float32, "
             "which loses nothing");
    }
    const DTypeTraits& entry = traits(dtype);
    return fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                       entry.bytes == 1 ? '|' : native_order,
                       kind_letters[static_cast<std::size_t>(entry.kind)], entry.bytes, shape);
}

}  // namespace keel::io
