#include "io/safetensors/header.hpp"

#include "base/failure.hpp"
#include "io/naming.hpp"
#include "io/safetensors/json.hpp"
#include "io/safetensors/vocabulary.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace keel::io {
namespace {

using Kind = JsonValue::Kind;

// A tensor as the header has it, unchecked.
struct Entry {
    std::string name;
    std::optional<std::string> dtype{};
    std::optional<Dims> shape{};
    std::optional<Dims> offsets{};
};

// Takes a list, or one of its items.
void read_counts(JsonPath path, const JsonValue& value, std::optional<Dims>& counts) {
    const bool is_list = path.size() == 2;
    if (value.kind != (is_list ? Kind::List : Kind::Count) ||
        !std::in_range<std::int64_t>(value.count)) {
        fail(StatusCode::InvalidData,
             "its \"{}\" is not a list of whole numbers from 0 to 2^63 - 1", path[1]);
    }
    if (is_list) {
        counts.emplace();
    } else if (counts->size() <= max_ndim) {  // One more shows that there are too many.
        counts->push_back(static_cast<std::int64_t>(value.count));
    }
}

// Fields of other names are skipped, as the format's own library skips them.
void read_tensor_part(JsonPath path, const JsonValue& value, std::vector<Entry>& entries) {
    if (path.size() == 1) {
        if (value.kind != Kind::Object) fail(StatusCode::InvalidData, "it is not a JSON object");
        entries.push_back({path[0]});
    } else if (path[1] == "dtype") {
        if (value.kind != Kind::String)
            fail(StatusCode::InvalidData, "its \"dtype\" is not a string");
        entries.back().dtype = value.text;
    } else if (path[1] == "shape") {
        read_counts(path, value, entries.back().shape);
    } else if (path[1] == "data_offsets") {
        read_counts(path, value, entries.back().offsets);
    }
}

void read_metadata_part(JsonPath path, const JsonValue& value, Metadata& metadata) {
    if (path.size() == 1 && (value.kind == Kind::Object || value.kind == Kind::Null)) return;
    if (path.size() == 1 || value.kind != Kind::String) {
        fail(StatusCode::InvalidData, "its {} is not an object of strings", metadata_key);
    }
    metadata.emplace(path[1], value.text);
}

Result<StoredArray> stored_array_of(const Entry& entry, std::uint64_t bytes) {
    const std::optional<DType> dtype = dtype_of_code(*entry.dtype);
    if (!dtype) {
        return failure(StatusCode::Unsupported, "it holds {}, for which Keel has no dtype",
                       abridged(*entry.dtype));
    }
    const Shape& shape = *entry.shape;
    if (shape.size() > max_ndim) {
        return failure(StatusCode::Unsupported,
                       "it has more than the {} axes that an array can have", max_ndim);
    }
    check_stored_shape(shape);
    if (stored_bytes(*dtype, shape) != bytes) {
        fail(StatusCode::InvalidData, "shape {} of {} needs {} bytes, and its offsets give it {}",
             shape, *dtype, stored_bytes(*dtype, shape), bytes);
    }
    return StoredArray{*dtype, shape};
}

Tensor tensor_of(const Entry& entry, std::uint64_t data_start) {
    if (!entry.dtype) fail(StatusCode::InvalidData, "it has no \"dtype\"");
    if (!entry.shape) fail(StatusCode::InvalidData, "it has no \"shape\"");
    if (!entry.offsets) fail(StatusCode::InvalidData, "it has no \"data_offsets\"");
    const Dims& offsets = *entry.offsets;
    if (offsets.size() != 2 || offsets[0] > offsets[1]) {
        fail(StatusCode::InvalidData, "its \"data_offsets\" {} are not a start and an end",
             offsets);
    }
    const auto bytes = static_cast<std::uint64_t>(offsets[1] - offsets[0]);
    return {entry.name, stored_array_of(entry, bytes),
            data_start + static_cast<std::uint64_t>(offsets[0]), bytes};
}

void check_coverage(const SafetensorsHeader& header, std::uint64_t data_start) {
    std::vector<const Tensor*> in_order;
    in_order.reserve(header.tensors.size());
    for (const Tensor& tensor : header.tensors) in_order.push_back(&tensor);
    std::ranges::sort(in_order, {}, [](const Tensor* t) { return std::pair(t->offset, t->bytes); });

    std::uint64_t end = data_start;
    std::string_view previous;
    for (const Tensor* tensor : in_order) {
        if (tensor->offset < end) {
            fail(StatusCode::InvalidData, R"(its members "{}" and "{}" overlap)",
                 abridged(previous), abridged(tensor->name));
        }
        if (tensor->offset > end) {
            fail(StatusCode::InvalidData, "it has a gap of {} before its member \"{}\"",
                 format_bytes(tensor->offset - end), abridged(tensor->name));
        }
        end += tensor->bytes;
        previous = tensor->name;
    }
    if (end != header.file_bytes) {
        fail(StatusCode::InvalidData, "it is {}: its header describes {} bytes, and {} are there",
             end > header.file_bytes ? "truncated" : "too long", end, header.file_bytes);
    }
}

std::string read_json(const InputFile& file, std::uint64_t file_bytes) {
    FilePart source(file, 0, file_bytes);
    std::uint64_t size = 0;
    const std::size_t count = source.read(std::as_writable_bytes(std::span(&size, 1)));
    if (size > max_json_bytes) {
        fail(StatusCode::InvalidData, "its header claims {} bytes, and the limit is {}", size,
             max_json_bytes);
    }
    if (count < sizeof size || size > source.remaining()) {
        fail(StatusCode::InvalidData, "it is truncated within its header");
    }
    std::string text(size, '\0');
    source.read(std::as_writable_bytes(std::span(text)));
    return text;
}

}  // namespace

SafetensorsHeader read_safetensors_header(const InputFile& file) {
    SafetensorsHeader header;
    header.file_bytes = file.version().size;
    const std::string text = read_json(file, header.file_bytes);
    std::vector<Entry> entries;
    walk_json("its header", text, [&](JsonPath path, const JsonValue& value) {
        if (path[0] == metadata_key) {
            read_metadata_part(path, value, header.metadata);
        } else {
            about_part("member", path[0], [&] { read_tensor_part(path, value, entries); });
        }
    });

    const std::uint64_t data_start = sizeof(std::uint64_t) + text.size();
    for (const Entry& entry : entries) {
        header.tensors.push_back(
            about_part("member", entry.name, [&] { return tensor_of(entry, data_start); }));
    }
    check_coverage(header, data_start);
    return header;
}

}  // namespace keel::io
