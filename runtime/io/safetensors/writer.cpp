#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "io/archive_writers.hpp"
#include "io/naming.hpp"
#include "io/safetensors/json.hpp"
#include "io/safetensors/vocabulary.hpp"
#include "io/stored_array.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace keel::io {
namespace {

// The format allows no padding, but with the widest elements first, all are aligned.
std::vector<std::size_t> storage_order(Members arrays) {
    std::vector<std::size_t> order(arrays.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, {}, [&](std::size_t i) {
        return std::pair(-width_of(arrays[i].second.dtype()), i);
    });
    return order;
}

void append_item(std::string& items, const std::string& item) {
    if (!items.empty()) items += ',';
    items += item;
}

std::string metadata_item(const Metadata& metadata) {
    std::string items;
    for (const auto& [key, value] : metadata) {
        append_item(items, json_string(key) + ':' + json_string(value));
    }
    return fmt::format("\"{}\":{{{}}}", metadata_key, items);
}

std::string tensor_item(const std::string& name, const Array& array, std::uint64_t offset) {
    std::string sizes;
    for (const std::int64_t size : array.shape()) append_item(sizes, std::to_string(size));
    return fmt::format(R"({}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                       json_string(name), *code_of_dtype(array.dtype()), sizes, offset,
                       offset + stored_bytes(array.dtype(), array.shape()));
}

// It lists the arrays in the order given, whatever the order of their elements.
std::string header_of(Members arrays, const std::vector<std::size_t>& order,
                      const Metadata& metadata) {
    std::vector<std::uint64_t> offsets(arrays.size());
    std::uint64_t end = 0;
    for (const std::size_t i : order) {
        offsets[i] = end;
        end += stored_bytes(arrays[i].second.dtype(), arrays[i].second.shape());
    }
    std::string items = metadata.empty() ? "" : metadata_item(metadata);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        append_item(items, tensor_item(arrays[i].first, arrays[i].second, offsets[i]));
    }
    std::string text = '{' + items + '}';
    // The elements then start at a cache line.
    text.append((64 - ((sizeof(std::uint64_t) + text.size()) % 64)) % 64, ' ');
    if (text.size() > max_json_bytes) {
        fail(StatusCode::InvalidArgument, "its header would have {} bytes, and the limit is {}",
             text.size(), max_json_bytes);
    }
    return text;
}

}  // namespace

void check_safetensors_members(Members arrays) {
    for (const auto& [name, array] : arrays) {
        if (name == metadata_key) {
            fail(StatusCode::InvalidArgument, "safetensors keeps the name \"{}\" for itself", name);
        }
        if (!code_of_dtype(array.dtype())) {
            fail(StatusCode::Unsupported,
                 "member \"{}\": safetensors has no {}. Save it as .npz, or its parts one by one",
                 abridged(name), array.dtype());
        }
    }
}

void write_safetensors(OutputFile& file, Members arrays, const Metadata& metadata) {
    check_safetensors_members(arrays);
    const std::vector<std::size_t> order = storage_order(arrays);
    const std::string header = header_of(arrays, order, metadata);
    const std::uint64_t size = header.size();
    file.write(std::as_bytes(std::span(&size, 1)));
    file.write(std::as_bytes(std::span(header)));
    for (const std::size_t i : order) {
        write_elements(arrays[i].second,
                       [&](std::span<const std::byte> piece) { file.write(piece); });
    }
}

}  // namespace keel::io
