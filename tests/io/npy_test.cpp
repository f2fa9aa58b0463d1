#include "io/files.hpp"

#include <complex>

namespace keel::files {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

TEST_CASE("a saved file has the bytes that NumPy writes") {
    const Folder folder;
    save(folder.file(), transpose(asarray({{1, 2}, {3, 258}}, int16)));
    std::string text = header("<i2", "(2, 2)");
    text.resize(117, ' ');
    CHECK(contents(folder.file()) == npy(text + "\n", "\1\0\3\0\2\0\2\1"s));
}

TEST_CASE("every dtype and shape comes back from a file as it went in") {
    const Folder folder;
    for (const DType dtype : {bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64,
                              float16, float32, float64, complex64, complex128}) {
        for (const Shape& shape :
             {Shape{}, Shape{0, 3}, Shape{7}, Shape{301, 2, 503}, Shape::filled(32, 1)}) {
            CAPTURE(dtype, shape);
            const Array array = astype(floor(random::uniform(1, shape) * 100), dtype);
            save(folder.file(), array);
            const Array back = load(folder.file());
            CHECK(back.dtype() == dtype);
            CHECK(back.shape() == shape);
            CHECK(all(back == array).item<bool>());
        }
    }
    CHECK(folder.entries().size() == 1);
}

TEST_CASE("files of either order, either endianness and each version are read") {
    const Folder folder;
    const auto read = [&](const std::string& bytes) {
        return load(folder.holding(bytes)).to_vector<double>();
    };
    const std::string six = "\0\1\0\2\0\3\0\4\0\5\0\6"s;
    CHECK(read(npy(header(">i2", "(2, 3)"), six)) == std::vector<double>{1, 2, 3, 4, 5, 6});
    CHECK(read(npy(header(">u2", "(2, 3)", "True"), six, 2)) ==
          std::vector<double>{1, 3, 5, 2, 4, 6});
    CHECK(read(npy(header("<i2", "(1,)"), six, 3)) == std::vector<double>{256});
    CHECK(read(npy(header(">f8", "()"), "\x3f\xf8\0\0\0\0\0\0"s)) == std::vector{1.5});
    CHECK(read(npy(header("|b1", "(3,)"), "\0\1\7"s)) == std::vector<double>{0, 1, 1});
    CHECK(read(npy(R"({"shape":(1,),"fortran_order":False,"descr":"u1"})", "\7")) ==
          std::vector{7.0});
}

TEST_CASE("halves and complex numbers are saved as NumPy saves them") {
    const Folder folder;
    const auto bytes = [](const std::string& descr, const std::string& data) {
        std::string text = header(descr, "(2,)");
        text.resize(117, ' ');
        return npy(text + "\n", data);
    };
    save(folder.file(), asarray({1.0, -0.1}, float16));
    CHECK(contents(folder.file()) == bytes("<f2", "\0\x3c\x66\xae"s));
    save(folder.file(), flip(asarray({std::complex(0.5F, 0.0F), std::complex(1.0F, -2.0F)})));
    CHECK(contents(folder.file()) == bytes("<c8", "\0\0\x80\x3f\0\0\0\xc0\0\0\0\x3f\0\0\0\0"s));
}

TEST_CASE("a big-endian complex number has its bytes swapped part by part") {
    using Values = std::vector<std::complex<double>>;
    const Folder folder;
    const auto read = [&](const std::string& descr, const std::string& data, DType dtype) {
        const Array array = load(folder.holding(npy(header(descr, "(1,)"), data)));
        CHECK(array.dtype() == dtype);
        return array.to_vector<std::complex<double>>();
    };
    CHECK(read(">f2", "\x3e\0"s, float16) == Values{{1.5, 0}});
    CHECK(read(">c8", "\x3f\x80\0\0\xc0\0\0\0"s, complex64) == Values{{1, -2}});
    CHECK(read(">c16", "\x3f\xf8\0\0\0\0\0\0\xc0\0\0\0\0\0\0\0"s, complex128) == Values{{1.5, -2}});
    CHECK(read("<c16", "\0\0\0\0\0\0\xf8\x3f\0\0\0\0\0\0\0\xc0"s, complex128) == Values{{1.5, -2}});
}

TEST_CASE("bfloat16, which the format lacks, is refused before a file is made") {
    const Folder folder;
    const Status status = failure_of([&] { save(folder.file(), ones(2, bfloat16)); });
    CHECK(status.code() == StatusCode::Unsupported);
    CHECK_THAT(status.message(), ContainsSubstring("save") && ContainsSubstring("bfloat16"));
    CHECK(folder.entries().empty());
}

TEST_CASE("a file that cannot be loaded is an error that names it and the cause") {
    const auto [bytes, cause] = GENERATE(table<std::string, const char*>({
        {"", "empty"},
        {"1,2,3\n4,5,6\n", "not a .npy file"},
        {npy("{}", "", 4), "version 4.0"},
        {"\x93NUMPY\2\0\xff\xff\xff\x7f"s, "the limit is 1.0 MiB"},
        {npy("{'descr': '<f4', 'shape': (1,)}", ""), "no 'fortran_order'"},
        {npy(header("<f4", "(1; 2)"), ""), "malformed"},
        {npy(header("<f4", "(-1,)"), ""), "negative size"},
        {npy(header("<f4", "(4294967296, 4294967296)"), ""), "too large"},
        {npy(header("<f4", "(1000000000000,)"), "1234"),
         "needs 4000000000000 bytes, and 4 are there"},
        {npy(header("<c32", "(1,)"), ""), "complex long doubles ('<c32')"},
        {npy(header("<f16", "(1,)"), ""), "long doubles"},
        {npy(header("<M8[ns]", "(1,)"), ""), "dates"},
        {npy(header("<V2", "(1,)"), ""), "bfloat16"},
        {npy(header("<f4", to_string(Shape::filled(33, 1))), "1234"), "33 axes"},
        {npy(header("<c8", "(1,)"), "1234"), "needs 8 bytes, and 4 are there"},
        {npy(header("<U3", "(1,)"), ""), "strings"},
        {npy(header("<q9", "(1,)"), ""), "unknown dtype '<q9'"},
    }));
    const Folder folder;
    CHECK_THROWS_WITH(load(folder.holding(bytes)),
                      ContainsSubstring(folder.file()) && ContainsSubstring(cause));
}

TEST_CASE("a file cut off anywhere is refused") {
    const Folder folder;
    const std::string whole = npy(header("<i2", "(2,)"), "abcd");
    for (std::size_t size = 1; size < whole.size(); ++size) {
        CHECK_THROWS_WITH(load(folder.holding(whole.substr(0, size))),
                          ContainsSubstring("truncated"));
    }
}

TEST_CASE("files that NumPy and SciPy ship are read, or refused with the reason") {
    const char* data = std::getenv("KEEL_TEST_DATA");
    if (data == nullptr) KEEL_SKIP("KEEL_TEST_DATA is not set");
    const std::string folder = data + "/numpy-files/"s;
    CHECK(load(folder + "win64python2.npy").to_vector<double>() == std::vector{1.0, 1.0});
    const Array table = load(folder + "rel_breitwigner_pdf_sample_data_ROOT.npy");
    CHECK(table.shape() == Shape{1203, 4});
    CHECK(table(1).to_vector<double>() ==
          std::vector{0.5, 0.00019095755441600227, 36.545206797050334, 2.4952});
    CHECK_THROWS_WITH(load(folder + "py3-objarr.npy"), ContainsSubstring("pickled Python objects"));
    CHECK_THROWS_WITH(load(folder + "stable-loc-scale-sample-data.npy"),
                      ContainsSubstring("structured dtype"));
}

}  // namespace
}  // namespace keel::files
