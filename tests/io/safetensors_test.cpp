#include "io/files.hpp"

#include <complex>
#include <optional>

namespace keel::files {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

constexpr const char* index_name = "m.safetensors.index.json";

std::string tensor(const std::string& name, const std::string& dtype, const std::string& shape,
                   const std::string& offsets) {
    return '"' + name + R"(":{"dtype":")" + dtype + R"(","shape":[)" + shape +
           R"(],"data_offsets":[)" + offsets + "]}";
}

std::string file_of(const std::string& items, const std::string& data = "") {
    return safetensors('{' + items + '}', data);
}

NamedArrays three_arrays(int value) {
    return {{"c", full({10}, value, int32)},
            {"a", full({10}, value, int32)},
            {"b", full({500}, value, int32)}};
}

TEST_CASE("a saved safetensors file has its widest elements first, and its names in order") {
    const Folder folder("a.safetensors");
    save(folder.file(), {{"b\"", asarray({1}, uint8)}, {"a", asarray({1.0, -2.0}, bfloat16)}},
         {.metadata = {{"format", "pt"}}});
    std::string json = R"({"__metadata__":{"format":"pt"},)" + tensor("b\\\"", "U8", "1", "4,5") +
                       ',' + tensor("a", "BF16", "2", "0,4") + '}';
    json.resize(184, ' ');
    CHECK(contents(folder.file()) == safetensors(json, "\x80\x3f\0\xc0\1"s));
}

TEST_CASE("every dtype and shape comes back from safetensors, whole or in shards") {
    const Folder folder(GENERATE(as<std::string>{}, "a.safetensors", index_name));
    const NamedArrays arrays = samples_without(complex128);
    const Metadata metadata{{"", "\n\"é\0"s}, {"step", "12"}};
    save(folder.file(), arrays, {.metadata = metadata, .shard_bytes = 1'000'000});
    for (const bool map : {true, false}) {
        const Archive archive(folder.file(), {.map = map});
        check_holds(archive, arrays);
        CHECK(archive.metadata() == metadata);
    }
}

TEST_CASE("tensors are read at any offset, and a bool is any byte but zero") {
    const Folder folder("a.safetensors");
    const std::string json =
        std::string(GENERATE(range(0, 4)), ' ') + R"({"__metadata__":null,)" +
        tensor("z", "C64", "", "3,11") + ',' + tensor("none", "F64", "2,0", "3,3") + ',' +
        tensor("truths", "BOOL", "3", "0,3") +
        R"(,"x":{"shape":[1],"more":[{}],"data_offsets":[11,13],"dtype":"I16"}})";
    const Archive archive(
        folder.holding(safetensors(json, "\0\1\7\0\0\x80\x3f\0\0\0\xc0\xfe\xff"s)));
    CHECK(archive.names() == Names{"z", "none", "truths", "x"});
    CHECK(archive.load("z").item<std::complex<float>>() == std::complex(1.0F, -2.0F));
    CHECK(archive.load("none").shape() == Shape{2, 0});
    CHECK(sum(archive.load("truths")).item<int>() == 2);
    CHECK(archive.load("x").item<int>() == -2);
}

TEST_CASE("a tensor that Keel cannot hold blocks no other") {
    const Folder folder("a.safetensors");
    std::string ones = "1";
    for (int axis = 0; axis < 40; ++axis) ones += ",1";
    const Archive archive(folder.holding(file_of(tensor("small", "F8_E4M3", "2", "0,2") + ',' +
                                                     tensor("deep", "U8", ones, "2,3") + ',' +
                                                     tensor("x", "U8", "", "3,4"),
                                                 "\1\2\3\4")));
    CHECK(archive.names() == Names{"small", "deep", "x"});
    CHECK_THROWS_WITH(archive.dtype("small"),
                      ContainsSubstring(R"(member "small": it holds F8_E4M3)"));
    CHECK_THROWS_WITH(archive.load("deep"), ContainsSubstring("more than the 32 axes"));
    CHECK(archive.load("x").item<int>() == 4);
}

TEST_CASE("an inconsistent safetensors file is refused with the cause") {
    const std::string x = tensor("x", "U8", "2", "0,2");
    const auto [bytes, cause] = GENERATE_COPY(table<std::string, const char*>({
        {little_endian(100'000'001, 8) + "{}", "the limit is 100000000"},
        {little_endian(std::uint64_t{1} << 40, 8) + "{}", "its start is damaged"},
        {safetensors("{} x"), "malformed JSON at byte 4"},
        {file_of("\"\xff\":{}"), "ill-formed UTF-8"},
        {file_of(R"("x":{"y":)" + std::string(100'000, '[')), "nested more than 64"},
        {file_of(x + ',' + x, "12"), R"(the key "x" twice)"},
        {file_of(R"("x":[])"), R"(member "x": it is not a JSON object)"},
        {file_of(R"("x":{"shape":[],"data_offsets":[0,1]})", "1"), R"(no "dtype")"},
        {file_of(R"("x":{"dtype":"U8","data_offsets":[0,1]})", "1"), R"(no "shape")"},
        {file_of(R"("x":{"dtype":"U8","shape":[]})", "1"), R"(no "data_offsets")"},
        {file_of(R"("x":{"dtype":8})"), "not a string"},
        {file_of(R"("x":{"shape":{"a":1}})"), "not a list"},
        {file_of(R"("__metadata__":{"a":1})"), "not an object of strings"},
        {file_of(tensor("x", "U8", "-1", "0,1"), "1"), R"("shape" is not a list of whole)"},
        {file_of(tensor("x", "U8", "[1]", "0,1"), "1"), R"("shape" is not a list of whole)"},
        {file_of(tensor("x", "U8", "1", "0,18446744073709551615")), "from 0 to 2^63 - 1"},
        {file_of(tensor("x", "U8", "4294967296,4294967296", "0,0")), "too large"},
        {file_of(tensor("x", "U8", "1", "1,0"), "1"), "not a start and an end"},
        {file_of(tensor("x", "U8", "1", "0,1,2"), "1"), "not a start and an end"},
        {file_of(tensor("x", "F32", "2", "0,4"), "1234"),
         "needs 8 bytes, and its offsets give it 4"},
        {file_of(x + ',' + tensor("y", "U8", "2", "1,3"), "123"), R"("x" and "y" overlap)"},
        {file_of(x + ',' + tensor("y", "U8", "1", "3,4"), "1234"), "a gap of 1 B"},
        {file_of(x, "123"), "too long"},
        {file_of(tensor("x", "U8", "1000000000000", "0,1000000000000")), "truncated"},
    }));
    const Folder folder("a.safetensors");
    const std::string path = folder.holding(bytes);
    const Status status = failure_of([&] { const Archive archive(path); });
    CHECK(status.code() == StatusCode::InvalidData);
    CHECK_THAT(status.message(), ContainsSubstring(path) && ContainsSubstring(cause));
}

TEST_CASE("on the CPU a mapped tensor takes no memory, and an unmapped one its size") {
    const Folder folder(GENERATE(as<std::string>{}, "a.safetensors", index_name));
    save(folder.file(), {{"odd", ones({3}, uint8)}, {"x", arange(4096, float32)}});
    const Session session({.device = "cpu"});
    const std::int64_t before = session.stats().bytes_in_use;
    const Array mapped = eval(Archive(folder.file()).load("x", session));
    CHECK(session.stats().bytes_in_use == before);
    const Array copied = Archive(folder.file(), {.map = false}).load("x", session);
    CHECK(session.stats().bytes_in_use == before + (4096 * 4));
    CHECK(sum(mapped).item<int>() == 4095 * 2048);
    CHECK(same(mapped, copied));
}

TEST_CASE("writing to a mapped array leaves the file alone") {
    const Folder folder("a.safetensors");
    save(folder.file(), arange(4));
    const std::string before = contents(folder.file());
    Array x = load(folder.file());
    x.at(1) = 7;
    CHECK(x.to_vector<int>() == std::vector{0, 7, 2, 3});
    x = load(folder.file());
    x += 1;
    CHECK(x.to_vector<int>() == std::vector{1, 2, 3, 4});
    CHECK(contents(folder.file()) == before);
}

TEST_CASE("saving over a mapped file changes no array that came from it") {
    const Folder folder(GENERATE(as<std::string>{}, "a.safetensors", index_name));
    save(folder.file(), arange(100'000));
    const Archive archive(folder.file());
    const Array old = archive.load("arr_0");
    save(folder.file(), old(slice(5, 7)) * 2);
    CHECK(load(folder.file()).to_vector<int>() == std::vector{10, 12});
    CHECK(same(old, arange(100'000)));
    CHECK(same(archive.load("arr_0"), arange(100'000)));
}

TEST_CASE("a file that is cut short while it is open is an error at the next load") {
    const Folder folder(GENERATE("a.safetensors", "a.npz"));
    save(folder.file(), arange(100'000));
    const Archive archive(folder.file());
    fs::resize_file(folder.file(), 5000);
    CHECK_THROWS_WITH(archive.load("arr_0"), ContainsSubstring("truncated"));
}

TEST_CASE("shards are filled in order, and named and listed as Hugging Face's are") {
    const Folder folder(index_name);
    save(folder.file(), three_arrays(1), {.metadata = {{"format", "pt"}}, .shard_bytes = 80});
    CHECK(contents(folder.file()) == R"({
  "metadata": {
    "total_size": 2080,
    "format": "pt"
  },
  "weight_map": {
    "c": "m-00001-of-00002.safetensors",
    "a": "m-00001-of-00002.safetensors",
    "b": "m-00002-of-00002.safetensors"
  }
}
)");
    const Archive shard(folder.file("m-00001-of-00002.safetensors"));
    CHECK(shard.names() == Names{"c", "a"});
    CHECK(shard.metadata() == Metadata{{"format", "pt"}});
}

TEST_CASE("saving over shards keeps their usual names, and removes only those left over") {
    const Folder folder(index_name);
    folder.holding("", "m-notes.safetensors");
    folder.holding(R"({"weight_map": {"x": "m-notes.safetensors"}})");
    for (const int value : {1, 2}) {
        save(folder.file(), three_arrays(value), {.shard_bytes = 80});
        check_holds(Archive(folder.file()), three_arrays(value));
        CHECK(folder.entries() == std::set<std::string>{index_name, "m-notes.safetensors",
                                                        "m-00001-of-00002.safetensors",
                                                        "m-00002-of-00002.safetensors"});
    }
    save(folder.file(), three_arrays(3));
    CHECK(folder.entries() ==
          std::set<std::string>{index_name, "m-notes.safetensors", "m-00001-of-00001.safetensors"});
}

TEST_CASE("a save that fails at its last shard leaves the old checkpoint whole") {
    const Folder folder(index_name);
    save(folder.file(), three_arrays(1), {.shard_bytes = 80});
    const std::set<std::string> before = folder.entries();
    const Status status = failure_of([&] {
        const SizeLimit limit(1000);
        save(folder.file(), three_arrays(2), {.shard_bytes = 80});
    });
    CHECK_THAT(status.message(),
               ContainsSubstring("m-00002-of-00002.safetensors\": File too large"));
    check_holds(Archive(folder.file()), three_arrays(1));
    CHECK(folder.entries() == before);
}

TEST_CASE("an open index does not mix its arrays with those of a later save") {
    const Folder folder(index_name);
    save(folder.file(), three_arrays(1), {.shard_bytes = 80});
    const Archive archive(folder.file());
    save(folder.file(), three_arrays(2), {.shard_bytes = 80});
    CHECK_THROWS_WITH(archive.load("b"), ContainsSubstring("changed since the index was opened"));
}

TEST_CASE("an index and its shards may be links, which a save replaces") {
    const Folder folder(index_name);
    const Folder blobs;
    const std::string index = R"({"metadata": {"total_size": 1, "rate": 0.5, "more": [1]},
                                  "weight_map": {"x": "m-00001-of-00001.safetensors"}})";
    const std::string shard = file_of(tensor("x", "U8", "", "0,1"), "\7");
    fs::create_symlink(blobs.holding(index, "1"), folder.file());
    fs::create_symlink(blobs.holding(shard, "2"), folder.file("m-00001-of-00001.safetensors"));
    CHECK(load(folder.file()).item<int>() == 7);
    CHECK(Archive(folder.file()).metadata() == Metadata{{"rate", "0.5"}});

    save(folder.file(), asarray(8));
    CHECK(load(folder.file()).item<int>() == 8);
    CHECK(contents(blobs.file("1")) == index);
    CHECK(contents(blobs.file("2")) == shard);
}

TEST_CASE("a shard that is missing or wrong blocks only its own members") {
    const auto [bytes, cause] = GENERATE(table<std::optional<std::string>, const char*>({
        {std::optional<std::string>(), "No such file"},
        {"version https://git-lfs.github.com/spec/v1\n"s, "Git LFS pointer"},
        {R"({"weight_map": {"y": "bad"}})"s, "not a safetensors file"},
        {file_of(""), "the index places it there, but it is not"},
    }));
    const Folder folder(index_name);
    if (bytes) folder.holding(*bytes, "bad");
    folder.holding(file_of(tensor("x", "U8", "", "0,1"), "\7"), "good");
    const Archive archive(folder.holding(R"({"weight_map": {"y": "bad", "x": "good"}})"));
    CHECK_THROWS_WITH(archive.load("y"), ContainsSubstring(R"(member "y": shard "bad": )") &&
                                             ContainsSubstring(cause));
    CHECK(archive.load("x").item<int>() == 7);
}

TEST_CASE("an index may not name a file outside its folder") {
    const Folder folder(index_name);
    const std::string shard =
        GENERATE_REF('"' + folder.file("x") + '"', R"("../x")"s, R"("a/../../x")"s,
                     R"("..\u0000")"s, R"("")"s, "1"s, "[]"s);
    CHECK_THROWS_WITH(Archive(folder.holding(R"({"weight_map": {"x": )" + shard + "}}")),
                      ContainsSubstring("within the index's folder"));
}

}  // namespace
}  // namespace keel::files
