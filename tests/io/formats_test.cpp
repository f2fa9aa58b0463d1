// What all the binary formats share: how they are told apart, and how a save replaces a file.

#include "io/files.hpp"

#include <atomic>
#include <thread>

namespace keel::files {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

constexpr std::array binary_names{"a.npy", "a.npz", "a.safetensors", "a.safetensors.index.json"};

// A pipe that holds these few bytes.
class Pipe {
public:
    explicit Pipe(const std::string& bytes) {
        REQUIRE(pipe(ends_.data()) == 0);
        REQUIRE(write(ends_[1], bytes.data(), bytes.size()) == std::ssize(bytes));
        close(ends_[1]);
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() { close(ends_[0]); }

    std::string path() const { return "/dev/fd/" + std::to_string(ends_[0]); }

private:
    std::array<int, 2> ends_{};
};

TEST_CASE("the ending chooses the format that is saved, and the contents the one that is loaded") {
    const auto [name, start, is_archive] = GENERATE(table<const char*, std::string, bool>({
        {"a.npy", "\x93NUMPY", false},
        {"a.bin", "\x93NUMPY", false},
        {"a.NPZ", "PK\3\4", true},
        {"a.safetensors", "x\0\0\0\0\0\0\0{"s, true},
        {"a.safetensors.index.json", "{", true},
        {"a.csv", "1.5,2.5\n", false},
        {"a.tsv", "1.5\t2.5\n", false},
        {"a.txt", "1.5 2.5\n", false},
    }));
    CAPTURE(name);
    const Folder folder(name);
    const Array array = asarray({{1.5, 2.5}, {3.0, 4.5}});
    save(folder.file(), array);
    CHECK(contents(folder.file()).substr(0, start.size()) == start);
    fs::rename(folder.file(), folder.file("other"));
    CHECK(same(load(folder.file("other")), array));
    CHECK(Archive::recognizes(folder.file("other")) == is_archive);
    if (is_archive) CHECK(Archive(folder.file("other")).names() == Names{"arr_0"});
}

TEST_CASE("a file is loaded from a pipe, from which recognizes takes nothing") {
    const Folder folder(GENERATE("a.npy", "a.npz", "a.safetensors", "a.csv"));
    CAPTURE(folder.file());
    const Array array = reshape(arange(600, float64), {200, 3});
    save(folder.file(), array);
    const Pipe pipe(contents(folder.file()));
    CHECK_FALSE(Archive::recognizes(pipe.path()));
    CHECK(same(load(pipe.path()), array));
}

TEST_CASE("arrays that follow each other in a pipe are loaded one by one") {
    const std::string start = header("|u1", "()");
    const Pipe pipe(npy(start, "\1") + npy(start, "\2") + npy(start, ""));
    CHECK(load(pipe.path()).item<int>() == 1);
    CHECK(load(pipe.path()).item<int>() == 2);
    CHECK_THROWS_WITH(load(pipe.path()), ContainsSubstring("truncated"));
}

TEST_CASE("files of other kinds are called what they are") {
    const auto [bytes, cause] = GENERATE(table<std::string, const char*>({
        {"version https://git-lfs.github.com/spec/v1\noid sha256:12\nsize 5\n", "git lfs pull"},
        {"\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.", "PyTorch checkpoint"},
        {"\x80\x04\x95\x05\0\0\0\0\0\0\0]\x94K\1a."s, "Python pickle"},
        {"(lp0\nI1\na.", "Python pickle"},
        {"\n<!DOCTYPE html><html>", "HTML page"},
        {"\x1f\x8b\x08\0\0\0\0\0\0\3"s, "gzip"},
        {"\x89HDF\r\n\x1a\n\0\0\0\0"s, "HDF5"},
        {"GGUF\3\0\0\0\0\0\0\0"s, "GGUF"},
        {"PAR1\x15\4\x15", "Parquet"},
        {R"({"layers": 12})", "it is JSON, but not an index"},
        {"", "it is empty"},
    }));
    const Folder folder(GENERATE("a.safetensors", "a"));
    folder.holding(bytes);
    CHECK_THROWS_WITH(load(folder.file()),
                      ContainsSubstring(folder.file()) && ContainsSubstring(cause));
    CHECK_THROWS_WITH(Archive(folder.file()),
                      ContainsSubstring(folder.file()) && ContainsSubstring(cause));
    CHECK_THROWS_WITH(load_table(folder.file()),
                      ContainsSubstring(folder.file()) &&
                          ContainsSubstring(bytes.starts_with('{') ? "it is JSON" : cause));
}

TEST_CASE("load_table says what reads a binary format, and takes a table of any name") {
    const Folder folder(GENERATE(from_range(binary_names)));
    save(folder.file(), ones(2));
    CHECK_THROWS_WITH(
        load_table(folder.file()),
        ContainsSubstring(folder.file().ends_with(".npy") ? "with load" : "as an Archive"));
    CHECK(load_table(folder.holding("1.5,2\n")).values.shape() == Shape{1, 2});
}

TEST_CASE("an ending that promises another format is refused, and the file there is kept") {
    const Folder folder(GENERATE("z.csv.gz", "z.npy.XZ", "z.zip", "z.pt", "z.Pkl", "z.h5", "z.mat",
                                 "z.parquet", "z.xlsx", "z.json", "z.index.json"));
    folder.holding("old");
    CHECK_THROWS_WITH(save(folder.file(), ones(2)),
                      ContainsSubstring("does not write") && ContainsSubstring("Use .npy, .npz"));
    CHECK_THROWS_WITH(save_table(folder.file(), ones(2)),
                      ContainsSubstring("does not write") && ContainsSubstring("Use .csv"));
    CHECK_THROWS_WITH(save(folder.file(), {{"x", ones(2)}}), ContainsSubstring("ends in .npz"));
    CHECK_THROWS_WITH(save_table(folder.file("z.npy"), ones(2)), ContainsSubstring("with save"));
    CHECK(contents(folder.file()) == "old");
    CHECK(folder.entries().size() == 1);
}

TEST_CASE("a file that only starts like another kind is loaded") {
    const Folder folder("a");
    CHECK(load(folder.holding("PAR1,PAR2\n1,2\n3,4\n")).shape() == Shape{2, 2});
    // These lengths start as a pickle does, and as gzip does.
    for (const std::size_t length : {0x0280, 0x8b1f}) {
        std::string json = R"({"x":{"dtype":"U8","shape":[],"data_offsets":[0,1]}})";
        json.resize(length, ' ');
        CHECK(load(folder.holding(safetensors(json, "\7"))).item<int>() == 7);
    }
}

TEST_CASE("a file of any format that is cut off anywhere is refused") {
    const Folder folder(GENERATE(from_range(binary_names)));
    save(folder.file(), asarray({1, 2, 3}));
    const std::string whole = contents(folder.file());
    const bool is_json = whole.starts_with('{');
    for (std::size_t size = 1; size < whole.size() - (is_json ? 1 : 0); ++size) {
        const Status status = failure_of([&] { load(folder.holding(whole.substr(0, size))); });
        CAPTURE(size);
        CHECK(status.code() == StatusCode::InvalidData);
        CHECK_THAT(status.message(),
                   ContainsSubstring(folder.file()) &&
                       ContainsSubstring(is_json ? "malformed JSON" : "truncated"));
    }
}

TEST_CASE("paths that cannot be used give the system's reason") {
    const Folder folder(GENERATE(from_range(binary_names)));
    CHECK_FALSE(Archive::recognizes(folder.file()));
    CHECK_THROWS_WITH(load(folder.file()), ContainsSubstring("No such file"));
    CHECK_THROWS_WITH(Archive(folder.file()), ContainsSubstring("No such file"));
    CHECK_THROWS_WITH(save("/no" + folder.file(), zeros({})), ContainsSubstring("No such file"));
    CHECK_THROWS_WITH(save(folder.file() + '\0', zeros({})), ContainsSubstring("null character"));
    fs::create_directory(folder.file());
    CHECK_THROWS_WITH(load(folder.file()), ContainsSubstring("Is a directory"));
    CHECK_THROWS_WITH(save(folder.file(), zeros({})), ContainsSubstring("Is a directory"));
    CHECK(folder.entries().size() == 1);
}

TEST_CASE("a save that fails leaves the old file whole, and no other") {
    const Folder folder(GENERATE(from_range(binary_names)));
    save(folder.file(), asarray({1, 2}));
    const std::set<std::string> before = folder.entries();

    const Array large = asarray(std::vector<double>(100'000));
    const Status full = failure_of([&] {
        const SizeLimit limit(1000);
        save(folder.file(), large);
    });
    CHECK_THAT(full.message(), ContainsSubstring("File too large"));
    const Array spoilt = take(arange(3), asarray({1, 5}) + arange(2));
    CHECK(failure_of([&] { save(folder.file(), spoilt); }).code() == StatusCode::OutOfRange);

    CHECK(load(folder.file()).to_vector<int>() == std::vector{1, 2});
    CHECK(folder.entries() == before);
}

TEST_CASE("saving through a link replaces the file behind it, and keeps its permissions") {
    const Folder folder;
    save(folder.file(), asarray(1));
    fs::permissions(folder.file(), fs::perms::owner_read | fs::perms::owner_write);
    fs::create_symlink(folder.file(), folder.file("link"));
    save(folder.file("link"), asarray(2));
    CHECK(load(folder.file()).item<int>() == 2);
    CHECK(fs::status(folder.file()).permissions() ==
          (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("saving through links to nothing makes the file behind them") {
    const Folder folder(GENERATE("a.npy", "a.npz", "a.safetensors", "a.csv"));
    fs::create_directory(folder.file("sub"));
    fs::create_symlink("sub/next", folder.file());
    fs::create_symlink("target", folder.file("sub/next"));
    save(folder.file(), asarray(2));
    CHECK(fs::is_symlink(folder.file()));
    CHECK(fs::is_symlink(folder.file("sub/next")));
    CHECK(load(folder.file("sub/target")).to_vector<int>() == std::vector{2});
}

TEST_CASE("a link that cannot be followed is an error, and is kept") {
    const auto [target, cause] = GENERATE(table<const char*, const char*>(
        {{"a.npy", "symbolic links"}, {"nowhere/b.npy", "No such file"}}));
    const Folder folder;
    fs::create_symlink(target, folder.file());
    CHECK_THROWS_WITH(save(folder.file(), asarray(2)), ContainsSubstring(cause));
    CHECK(fs::read_symlink(folder.file()) == target);
    CHECK(folder.entries().size() == 1);
}

TEST_CASE("what a format cannot keep is refused, and no file is made") {
    const Folder folder;
    const auto refusal = [&](const char* name, const NamedArrays& arrays,
                             const SaveOptions& options = {}) {
        return failure_of([&] { save(folder.file(name), arrays, options); }).message();
    };
    const Array x = ones(2);
    CHECK_THAT(refusal("a.npy", {{"x", x}}), ContainsSubstring("ends in .npz"));
    CHECK_THAT(refusal("a.npz", {{"x", x}, {"x", x}}), ContainsSubstring("two arrays are called"));
    CHECK_THAT(refusal("a.npz", {{"x\xed\xa0\x80", x}}),
               ContainsSubstring(R"("x\xed\xa0\x80" is not UTF-8)"));
    CHECK_THAT(refusal("a.npz", {{"x\0"s, x}}), ContainsSubstring("no null character"));
    CHECK_THAT(refusal("a.npz", {{std::string(65'532, 'x'), x}}),
               ContainsSubstring("at most 65531"));
    CHECK_THAT(refusal("a.npz", {{"x", Array()}}), ContainsSubstring(R"(member "x")"));
    CHECK_THAT(refusal("a.npz", {{"x", x}, {"y", ones(2, bfloat16)}}),
               ContainsSubstring(R"(member "y")") && ContainsSubstring("no bfloat16"));
    CHECK_THAT(refusal("a.npz", {}, {.metadata = {{"a", "b"}}}), ContainsSubstring("metadata"));
    CHECK_THAT(refusal("a.safetensors", {}, {.compress = true}), ContainsSubstring("compressed"));
    CHECK_THAT(refusal("a.safetensors", {}, {.metadata = {{"a", "\xc0\x80"}}}),
               ContainsSubstring("UTF-8"));
    CHECK_THAT(refusal("a.safetensors", {{"__metadata__", x}}), ContainsSubstring("for itself"));
    CHECK_THAT(refusal("a.safetensors", {{"z", ones(2, complex128)}}),
               ContainsSubstring("no complex128"));
    CHECK_THAT(refusal("a.safetensors.index.json", {}, {.metadata = {{"total_size", "1"}}}),
               ContainsSubstring("for itself"));
    CHECK(folder.entries().empty());
}

TEST_CASE("an archive with other than one member lists them when it is asked for another") {
    const Folder folder(GENERATE("a.npz", "a.safetensors", "a.safetensors.index.json"));
    save(folder.file(), {{"b", ones(1)}, {"a", ones(2)}});
    const Archive archive(folder.file());
    CHECK(archive.contains("a"));
    CHECK_FALSE(archive.contains("c"));
    CHECK_THROWS_WITH(archive.load("c"),
                      ContainsSubstring(R"(no member "c": it has 2 members ("b", "a"))"));
    CHECK_THROWS_WITH(load(folder.file()), ContainsSubstring(R"(("b", "a"), and load takes one)"));

    save(folder.file(), NamedArrays{});
    CHECK(Archive(folder.file()).names().empty());
    CHECK_THROWS_WITH(load(folder.file()), ContainsSubstring("no members"));
}

TEST_CASE("threads load from one archive at once") {
    const Folder folder(GENERATE("a.npz", "a.safetensors", "a.safetensors.index.json"));
    NamedArrays arrays;
    for (int i = 0; i < 70; ++i) arrays.emplace_back(std::to_string(i), arange(100) + i);
    save(folder.file(), arrays, {.compress = folder.file().ends_with(".npz"), .shard_bytes = 1});
    const Archive archive(folder.file());
    std::atomic<int> right = 0;
    const auto load_all = [&] {
        for (const auto& [name, array] : arrays) right += same(archive.load(name), array) ? 1 : 0;
    };
    std::array threads{std::thread(load_all), std::thread(load_all), std::thread(load_all)};
    for (std::thread& thread : threads) thread.join();
    CHECK(right == 210);
}

}  // namespace
}  // namespace keel::files
