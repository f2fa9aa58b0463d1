#include "io/safetensors/index.hpp"

#include "base/failure.hpp"
#include "io/naming.hpp"
#include "io/safetensors/json.hpp"

namespace keel::io {
namespace {

using Kind = JsonValue::Kind;

bool stays_in_folder(const std::string& shard) {
    return !shard.empty() && !shard.starts_with('/') && shard.find('\0') == std::string::npos &&
           ('/' + shard + '/').find("/../") == std::string::npos;
}

ShardIndex::Entry entry_of(const std::string& name, const JsonValue& value) {
    const std::string shard(value.text);
    if (value.kind != Kind::String || !stays_in_folder(shard)) {
        fail(StatusCode::InvalidData,
             R"(member "{}": its shard "{}" is not the name of a file within the index's folder)",
             abridged(name), abridged(shard));
    }
    return {name, shard};
}

}  // namespace

ShardIndex read_index(const InputFile& file) {
    const std::uint64_t size = file.version().size;
    if (size > max_json_bytes) {
        fail(StatusCode::InvalidData, "it is JSON of {} bytes, and the limit for an index is {}",
             size, max_json_bytes);
    }
    std::string text(size, '\0');
    FilePart(file, 0, size).read(std::as_writable_bytes(std::span(text)));

    ShardIndex index;
    bool has_map = false;
    bool has_metadata = false;
    walk_json("it", text, [&](JsonPath path, const JsonValue& value) {
        const bool is_container = value.kind == Kind::Object || value.kind == Kind::List;
        if (path.size() == 1) {
            if (path[0] == "weight_map") has_map = value.kind == Kind::Object;
            if (path[0] == "metadata") has_metadata = value.kind == Kind::Object;
        } else if (path[0] == "weight_map" && has_map) {
            index.entries.push_back(entry_of(path[1], value));
        } else if (path[0] == "metadata" && has_metadata && path.size() == 2 && !is_container &&
                   path[1] != total_size_key) {
            index.metadata.emplace(path[1], value.text);
        }
    });
    if (!has_map) {
        fail(StatusCode::InvalidData,
             "it is JSON, but not an index of safetensors shards: it has no object \"weight_map\"");
    }
    return index;
}

std::string format_index(const ShardIndex& index, std::uint64_t total_size) {
    std::string text =
        fmt::format("{{\n  \"metadata\": {{\n    \"{}\": {}", total_size_key, total_size);
    for (const auto& [key, value] : index.metadata) {
        text += fmt::format(",\n    {}: {}", json_string(key), json_string(value));
    }
    text += "\n  },\n  \"weight_map\": {";
    std::string_view comma;
    for (const auto& [name, shard] : index.entries) {
        text += fmt::format("{}\n    {}: {}", comma, json_string(name), json_string(shard));
        comma = ",";
    }
    text += "\n  }\n}\n";
    if (text.size() > max_json_bytes) {
        fail(StatusCode::InvalidArgument,
             "it would have {} bytes, and the limit for an index is {}", text.size(),
             max_json_bytes);
    }
    return text;
}

}  // namespace keel::io
