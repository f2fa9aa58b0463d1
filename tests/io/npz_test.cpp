#include "io/files.hpp"

#include <optional>
#include <vector>

namespace keel::files {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

std::uint32_t crc_of(const std::string& bytes) {
    std::uint32_t crc = ~0U;
    for (const char byte : bytes) {
        crc ^= static_cast<unsigned char>(byte);
        for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xEDB88320);
    }
    return ~crc;
}

struct Member {
    std::string name;
    std::string bytes;
    int method = 0;  // Deflating is done with one block that is left as it is.
    int flags = 0;
    std::optional<std::uint64_t> claimed_size{};
};

// With `zip64`, every size and offset is in an extra field, as they are beyond 4 GiB.
std::string zip(const std::vector<Member>& members, bool zip64 = false) {
    const auto put = little_endian;
    const auto narrow = [&](std::uint64_t value) { return put(zip64 ? ~0U : value, 4); };
    std::string body;
    std::string directory;
    for (const auto& [name, bytes, method, flags, claimed_size] : members) {
        const std::string packed =
            method == 8 ? '\1' + put(bytes.size(), 2) + put(~bytes.size(), 2) + bytes : bytes;
        const std::uint64_t size = claimed_size.value_or(bytes.size());
        const std::string extra = zip64 ? put(1, 2) + put(24, 2) + put(size, 8) +
                                              put(packed.size(), 8) + put(body.size(), 8)
                                        : "";
        const std::string shared = put(45, 2) + put(flags, 2) + put(method, 2) + put(0, 4) +
                                   put(crc_of(bytes), 4) + narrow(packed.size()) + narrow(size) +
                                   put(name.size(), 2) + put(extra.size(), 2);
        for (const std::string& part :
             {"PK\1\2\0\0"s, shared, std::string(10, '\0'), narrow(body.size()), name, extra}) {
            directory += part;
        }
        for (const std::string& part : {"PK\3\4"s, shared, name, extra, packed}) body += part;
    }
    const std::uint64_t count = members.size();
    std::string end;
    if (zip64) {
        end = "PK\6\6" + put(44, 8) + put(45, 2) + put(45, 2) + put(0, 8) + put(count, 8) +
              put(count, 8) + put(directory.size(), 8) + put(body.size(), 8) + "PK\6\7" +
              put(0, 4) + put(body.size() + directory.size(), 8) + put(1, 4);
    }
    return body + directory + end + "PK\5\6" + put(0, 4) + put(count, 2) + put(count, 2) +
           narrow(directory.size()) + narrow(body.size()) + put(0, 2);
}

std::string byte_array(const std::string& bytes) {
    return npy(header("|u1", "(" + std::to_string(bytes.size()) + ",)"), bytes);
}

TEST_CASE("every dtype and shape comes back from a .npz, stored or deflated") {
    const Folder folder("a.npz");
    const NamedArrays arrays = samples_without(bfloat16);
    save(folder.file(), arrays);
    check_holds(Archive(folder.file()), arrays);
    const std::string stored = contents(folder.file());
    save(folder.file(), arrays);
    CHECK((contents(folder.file()) == stored));
    save(folder.file(), arrays, {.compress = true});
    check_holds(Archive(folder.file()), arrays);
    CHECK(fs::file_size(folder.file()) < stored.size() / 2);
}

TEST_CASE("members are read whether stored or deflated, with zip64 or without") {
    const Folder folder("a.npz");
    const Archive archive(folder.holding(
        zip({{"b.npy", byte_array("\1\2")},
             {"folder/", ""},
             {"folder/a.npy", npy(header(">i2", "(2, 2)", "True"), "\0\1\0\2\0\3\0\4"s), 8},
             {"caf\xe9.npy", byte_array("\5")}},
            GENERATE(false, true))));
    CHECK(archive.names() == Names{"b", "folder/a", R"(caf\xe9)"});
    CHECK(archive.load("b").to_vector<int>() == std::vector{1, 2});
    CHECK(archive.load("folder/a").to_vector<int>() == std::vector{1, 3, 2, 4});
}

TEST_CASE("data that deflates as well as any can is not taken for an impossible size") {
    const Folder folder("a.npz");
    save(folder.file(), {{"x", zeros({8'000'000}, uint8)}}, {.compress = true});
    CHECK(fs::file_size(folder.file()) < 8'200);
    CHECK(same(load(folder.file()), zeros({8'000'000}, uint8)));
}

TEST_CASE("of members with one name the last array counts") {
    const Folder folder("a.npz");
    const Archive archive(folder.holding(
        zip({{"x.npy", byte_array("\1")}, {"x.npy", byte_array("\2")}, {"x", "notes"}})));
    CHECK(archive.names() == Names{"x"});
    CHECK(archive.load("x").item<int>() == 2);
}

TEST_CASE("a member that cannot be loaded allocates nothing, and blocks no other") {
    const std::string huge = npy(header("|u1", "(4000000000,)"), "");
    const auto [bad, cause] = GENERATE_COPY(table<Member, const char*>({
        {{"bad.npy", npy(header("|O", "()"), "")}, "pickled Python objects"},
        {{"bad", "some notes"}, "not a .npy file"},
        {{"bad.npy", ""}, "it is empty"},
        {{"bad.npy", byte_array("\1"), 0, 1}, "encrypted"},
        {{"bad.npy", byte_array("\1"), 12}, "bzip2"},
        {{"bad.npy", byte_array("\1"), 14}, "LZMA"},
        {{"bad.npy", huge, 8}, "needs 4000000000 bytes, and 0 are there"},
        {{"bad.npy", huge, 8, 0, 4'000'000'100}, "deflated bytes cannot hold"},
        {{"bad.npy", huge, 0, 0, 4'000'000'100}, "stored bytes cannot hold"},
    }));
    const Folder folder("a.npz");
    const Session session;
    const Archive archive(folder.holding(zip({bad, {"good.npy", byte_array("\7")}})));
    const std::int64_t allocations = session.stats().allocations;
    CHECK(archive.names() == Names{"bad", "good"});
    CHECK_THROWS_WITH(
        archive.load("bad", session),
        ContainsSubstring(folder.file() + R"(": member "bad": )") && ContainsSubstring(cause));
    CHECK(session.stats().allocations == allocations);
    CHECK(archive.load("good").item<int>() == 7);
}

TEST_CASE("deflated data that is shorter than it claims is an error") {
    const Folder folder("a.npz");
    folder.holding(zip({{"x.npy", npy(header("|u1", "(500,)"), "12"), 8, 0, 1000}}));
    CHECK_THROWS_WITH(load(folder.file()), ContainsSubstring("ends too soon"));
}

TEST_CASE("a .npz with any byte changed gives the right values or an error") {
    const Folder folder("a.npz");
    const Array array = arange(20, int16);
    save(folder.file(), {{"x", array}}, {.compress = GENERATE(false, true)});
    const std::string whole = contents(folder.file());
    int wrong_crcs = 0;
    for (std::size_t at = 0; at < whole.size(); ++at) {
        for (const int change : {0x01, 0xFF}) {
            std::string bytes = whole;
            bytes[at] = static_cast<char>(bytes[at] ^ change);
            CAPTURE(at, change);
            Array loaded;
            const Status status = failure_of([&] { loaded = load(folder.holding(bytes)); });
            if (status.ok()) {
                CHECK(same(loaded, array));
                continue;
            }
            CHECK(status.code() != StatusCode::IoError);
            CHECK_THAT(status.message(), ContainsSubstring(folder.file()));
            wrong_crcs += status.message().find("CRC") != std::string::npos ? 1 : 0;
        }
    }
    CHECK(wrong_crcs > 0);
}

TEST_CASE("a zip archive of another kind is called what it is") {
    const auto [name, cause] = GENERATE(table<const char*, const char*>({
        {"model/data.pkl", "PyTorch checkpoint"},
        {"[Content_Types].xml", "spreadsheet"},
        {"table.csv", "no .npy file in it"},
    }));
    const Folder folder("a.npz");
    CHECK_THROWS_WITH(Archive(folder.holding(zip({{"first", ""}, {name, ""}}))),
                      ContainsSubstring(cause));
}

TEST_CASE("the archives that SciPy ships are read as NumPy reads them") {
    const char* data = std::getenv("KEEL_TEST_DATA");
    if (data == nullptr) KEEL_SKIP("KEEL_TEST_DATA is not set");
    // The last column is NumPy's sum of each element times its row-major place, counted from 1.
    const auto [file, name, shape, digest] =
        GENERATE(table<const char*, const char*, Shape, double>({
            {"carex_20_data", "A", Shape{421, 421}, 931131728624.0},
            {"carex_20_data", "B", Shape{421, 211}, -9370.57784559},
            {"carex_20_data", "Q", Shape{421, 421}, 27959821.0257},
            {"carex_20_data", "R", Shape{211, 211}, 4697071.0},
            {"fftpack-test", "__globals__", Shape{0}, 0.0},
            {"fftpack-test", "x0", Shape{11}, 440.0},
            {"fftpack-test", "x1", Shape{15}, 800.0},
            {"fftpack-test", "x2", Shape{16}, 906.666666667},
            {"fftpack-test", "x3", Shape{17}, 1020.0},
            {"fftpack-test", "x4", Shape{32}, 53.4368042412},
            {"fftpack-test", "x5", Shape{64}, 1.47533712332},
            {"fftpack-test", "x6", Shape{128}, -988.464347187},
            {"fftpack-test", "x7", Shape{256}, -1776.80606665},
            {"fftpack-test", "y0", Shape{11}, -12.9607559338},
            {"fftpack-test", "y1", Shape{15}, -16.3434598056},
            {"fftpack-test", "y2", Shape{16}, -17.2039606641},
            {"fftpack-test", "y3", Shape{17}, -17.9542692053},
            {"fftpack-test", "y4", Shape{32}, 43.4835976255},
            {"fftpack-test", "y5", Shape{64}, 62.3123744747},
            {"fftpack-test", "y6", Shape{128}, 192.377330412},
            {"fftpack-test", "y7", Shape{256}, 3965.4544174},
            {"gcvspl", "x", Shape{100}, 3548.19580827},
            {"gcvspl", "y", Shape{100}, 2363.96629065},
            {"gcvspl", "y_GCVSPL", Shape{100}, 2355.05878877},
        }));
    CAPTURE(file, name);
    const Archive archive(data + "/numpy-files/"s + file + ".npz");
    const Array array = archive.load(name);
    CHECK(array.dtype() == (name == "R"s ? uint8 : float64));
    CHECK(array.shape() == shape);
    double total = 0;
    double place = 0;
    for (const double value : array.to_vector<double>()) total += value * ++place;
    CHECK_THAT(total, Catch::Matchers::WithinRel(digest, 1e-9));

    if (name != "__globals__"s) return;
    CHECK(archive.names().size() == 19);
    CHECK_THROWS_WITH(archive.load("__version__"), ContainsSubstring("strings"));
    CHECK_THROWS_WITH(archive.shape("__header__"), ContainsSubstring("strings"));
}

TEST_CASE("a .npz holds more members than 16 bits can count", "[.full]") {
    const Folder folder("a.npz");
    const int count = GENERATE(65'535, 65'537);
    NamedArrays arrays;
    const Array seven = asarray(7);
    for (int i = 1; i <= count; ++i) arrays.emplace_back(std::to_string(i), seven);
    save(folder.file(), arrays);
    const Archive archive(folder.file());
    CHECK(std::ssize(archive.names()) == count);
    CHECK(archive.load(std::to_string(count)).item<int>() == 7);
}

TEST_CASE("a .npz holds a member of more than 4 GiB, and one beyond that", "[.full]") {
    const Folder folder("a.npz");
    constexpr std::int64_t rows = (std::int64_t{1} << 22) + 1;
    const Array row = astype(arange(1024), uint8);
    save(folder.file(), {{"large", broadcast_to(row, {rows, 1024})}, {"after", asarray(7)}});
    const Archive archive(folder.file());
    CHECK(archive.load("after").item<int>() == 7);
    const Array large = archive.load("large");
    CHECK(large.shape() == Shape{rows, 1024});
    CHECK(same(large(-1), row));
}

}  // namespace
}  // namespace keel::files
