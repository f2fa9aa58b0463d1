// The numbers in a table of text, read and written.

#include "io/table_files.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace keel::tables {
namespace {

using Catch::Matchers::ContainsSubstring;

template <typename T>
T number_in(const std::string& cell) {
    return table_of("x\n" + cell, {.dtype = dtype_of<T>}).values.template item<T>();
}

std::string saved(const Array& array, const SaveTableOptions& options = {},
                  const std::string& name = "x.csv") {
    const TextFile file("", name);
    save_table(file.path(), array, options);
    return file.contents();
}

// Takes each pattern that is not a NaN through a file.
template <typename T, typename Bits>
void check_round_trip(const std::vector<Bits>& patterns) {
    std::vector<T> values;
    std::vector<Bits> expected;
    for (const Bits bits : patterns) {
        if (std::isnan(static_cast<double>(std::bit_cast<T>(bits)))) continue;
        values.push_back(std::bit_cast<T>(bits));
        expected.push_back(bits);
    }
    const Table table = table_of(saved(asarray(values)), {.dtype = dtype_of<T>});
    std::vector<Bits> found;
    for (const T value : table.values.to_vector<T>()) found.push_back(std::bit_cast<Bits>(value));
    CHECK((found == expected));
}

TEST_CASE("a table's numbers may be spelt in many ways") {
    CHECK(outcome("+1.5,.5,5.,1E3,1.5D+02,\u22122,\u00A07\u00A0,007\n") ==
          "1.5 0.5 5 1000 150 -2 7 7");
    CHECK(outcome("inf,-Infinity,NaN,TRUE,false,-1.#INF\n") == "inf -inf nan 1 0 -inf");
    CHECK(outcome("1,,NA,n/a,#N/A,NULL,None,?,2\n") == "1 nan nan nan nan nan nan nan 2");
    CHECK(outcome("1e999,-1e999,1e-999,-1e-999\n") == "inf -inf 0 -0");
    CHECK(outcome("-999,-999.0,-,5\n", {.missing = {"-999", "-"}}) == "nan nan nan 5");
    for (const std::string cell :
         {"1.5.2", "1e", "--1", "+-1", "0x10", "12%", "(20)", "1_0", "1 2"}) {
        CHECK_THAT(outcome("x;y\n1;2\n3;" + cell),
                   ContainsSubstring("line 3, column 2 (\"y\"): \"" + cell + "\" is not a number"));
    }
}

TEST_CASE("decimal commas and grouped digits are read where the table proves them") {
    CHECK(outcome("1,234;2,5e3\n") == "1.234 2500");
    CHECK(outcome("1,234;2,345\n") == "1.234 2.345");
    CHECK(outcome("1.234;2.345\n") == "1.234 2.345");
    CHECK(outcome("1.234;2.345,5\n") == "1234 2345.5");
    CHECK(outcome("\"1,234\",\"2,345.5\"\n") == "1234 2345.5");
    CHECK(outcome("1 234,5;1\u202F000;1'000\n") == "1234.5 1000 1000");
    CHECK(outcome("x,y\n1,5\n") == "[x][y] 1 5");
    CHECK(outcome("1,5\n2,-5\n") == "1 5 / 2 -5");
    CHECK(outcome("1,5\n2,7\n", {.dtype = int32}) == "1 5 / 2 7");

    std::string late;
    for (int i = 0; i < 2000; ++i) late += "1;2\n";
    CHECK(table_of(late + "3;4,5\n").values.to_vector<double>().back() == 4.5);
}

TEST_CASE("a mark that may mean two things is an error, which an option settles") {
    CHECK_THAT(outcome("1,5\n2,5\n"), ContainsSubstring("line 1, column 1: the comma in \"1,5\""));
    CHECK_THAT(outcome("x\n1\n2,5\n3\n"),
               ContainsSubstring("line 3, column 1: the comma in \"2,5\""));
    CHECK_THAT(outcome("1,5\n2\n3\n4\n"), ContainsSubstring("the comma in \"1,5\""));
    CHECK_THAT(outcome("May 5, 2024\nx\n1,5\n2,5\n"), ContainsSubstring("the comma in \"1,5\""));
    CHECK(outcome("1,5\n2,5\n", {.delimiter = ','}) == "1 5 / 2 5");
    CHECK(outcome("x\n1,5\n2\n", {.decimal = ','}) == "[x] 1.5 / 2");
    CHECK(outcome("1,500\n2,000\n", {.thousands = ','}) == "1500 / 2000");

    CHECK_THAT(outcome("Ann 1,5\nBob 2,5\n", {.columns = {1}}), ContainsSubstring("the comma in"));
    CHECK(outcome("Ann 1,5\nBob 2,5\n", {.columns = {1}, .decimal = ','}) == "1.5 / 2.5");

    CHECK_THAT(outcome("x\n1 000\n2 500\n"), ContainsSubstring("the space in \"1 000\""));
    CHECK(outcome("x\n1 000\n2 500\n", {.thousands = ' '}) == "[x] 1000 / 2500");

    const std::string points = "may have a decimal point or a point between thousands";
    CHECK_THAT(outcome("1.234;2,5\n"), ContainsSubstring("line 1, column 1: \"1.234\" " + points));
    CHECK_THAT(outcome("1.234;2,5\n", {.columns = {0}}), ContainsSubstring(points));
    CHECK_THAT(outcome("1;950\n2;1.234\n"), ContainsSubstring(points));
    CHECK_THAT(outcome("1\t950\n2\t4.000\n"), ContainsSubstring(points));
    CHECK_THAT(outcome("950\n4.000\n"), ContainsSubstring(points));
    CHECK(outcome("1.234;2,5\n", {.thousands = '.'}) == "1234 2.5");
    CHECK(outcome("1;950\n2;1.234\n", {.decimal = '.'}) == "1 950 / 2 1.234");

    const std::string commas = "may have a decimal comma or a comma between thousands";
    CHECK_THAT(outcome("1\t1,234\n"), ContainsSubstring(commas));
    CHECK_THAT(outcome("1;950\n2;4,000\n"), ContainsSubstring(commas));
    CHECK_THAT(outcome("1.5;2\n3;4,5\n"),
               ContainsSubstring("\"4,5\" is written for decimal commas, but \"1.5\" in line 1"));
}

TEST_CASE("a table's integers are exact, or an error") {
    CHECK(number_in<std::int64_t>("9007199254740993") == 9'007'199'254'740'993);
    CHECK(number_in<std::int64_t>("9.007199254740993e15") == 9'007'199'254'740'993);
    CHECK(number_in<std::int64_t>("-9223372036854775808.0") ==
          std::numeric_limits<std::int64_t>::min());
    CHECK(number_in<std::uint64_t>("18446744073709551615") ==
          std::numeric_limits<std::uint64_t>::max());
    CHECK(number_in<std::uint8_t>("-0") == 0);
    CHECK(number_in<std::int8_t>("1200e-2") == 12);
    CHECK(number_in<bool>("True"));
    CHECK_FALSE(number_in<bool>("0.0"));

    CHECK_THROWS_WITH(number_in<std::int8_t>("128"),
                      ContainsSubstring("\"128\" is out of range, so int8"));
    CHECK_THROWS_WITH(number_in<std::uint8_t>("-1"), ContainsSubstring("out of range"));
    CHECK_THROWS_WITH(number_in<std::uint64_t>("18446744073709551616"),
                      ContainsSubstring("out of range"));
    CHECK_THROWS_WITH(number_in<int>("1e99999999999999999999"), ContainsSubstring("out of range"));
    CHECK_THROWS_WITH(number_in<bool>("2"), ContainsSubstring("out of range"));
    CHECK_THROWS_WITH(number_in<int>("1.00000000000000000001"),
                      ContainsSubstring("not a whole number"));
    CHECK_THROWS_WITH(number_in<int>("inf"), ContainsSubstring("not a whole number"));
    CHECK_THROWS_WITH(number_in<int>("NA"), ContainsSubstring("is a missing value"));
    CHECK_THAT(outcome("5\n-9\n", {.dtype = int32, .missing = {"-9"}}),
               ContainsSubstring("is a missing value"));
}

TEST_CASE("a table's floats are rounded once") {
    // Each lies so near a tie that its double is that tie.
    CHECK(number_in<float>("1.0000000596046447753906251") == 1 + 0x1p-23F);
    CHECK(number_in<Float16>("1.0004882812500000000001").bits() == 0x3C01);
    CHECK(number_in<Float16>("-1.0014648437499999999999").bits() == 0xBC01);
    CHECK(number_in<Float16>("65519.9999999999999999").bits() == 0x7BFF);
    CHECK(number_in<BFloat16>("1.0039062500000000000001").bits() == 0x3F81);
    CHECK(number_in<Float16>("1.00048828125").bits() == 0x3C00);
    CHECK(number_in<double>("4.9e-324") == 0x1p-1074);
    CHECK(std::isinf(number_in<float>("1e39")));
}

TEST_CASE("short decimals are read as the C library reads them") {
    std::mt19937_64 random(1);  // NOLINT(*-random-generator-seed): a test must repeat.
    std::string text;
    std::vector<double> doubles;
    std::vector<float> floats;
    for (int i = 0; i < 20'000; ++i) {
        std::string cell = std::to_string(random() >> random() % 64);
        if (const std::size_t point = random() % cell.size(); point > 0) cell.insert(point, 1, '.');
        if (i % 2 == 1) cell.insert(0, 1, '-');
        doubles.push_back(std::strtod(cell.c_str(), nullptr));
        floats.push_back(std::strtof(cell.c_str(), nullptr));
        text += cell + '\n';
    }
    CHECK((table_of(text).values.to_vector<double>() == doubles));
    CHECK((table_of(text, {.dtype = float32}).values.to_vector<float>() == floats));
    std::ranges::replace(text, '.', ',');
    CHECK((table_of(text, {.decimal = ','}).values.to_vector<double>() == doubles));
}

TEST_CASE("save_table writes short numbers, with the delimiter that the ending names") {
    const Array x = asarray(std::vector{0.1, -0.0, 1e300, std::nan("")}, {2, 2});
    CHECK(saved(x) == "0.1,-0.0\n1e+300,nan\n");
    CHECK(saved(matrix_transpose(x), {}, "x.TSV") == "0.1\t1e+300\n-0.0\tnan\n");
    CHECK(saved(x, {.names = {"a b", "c"}}, "x.txt") == "\"a b\" c\n0.1 -0.0\n1e+300 nan\n");
    CHECK(saved(x, {.decimal = ','}) == "0,1;-0,0\n1e+300;nan\n");
    CHECK(saved(asarray(std::vector{true, false})) == "1\n0\n");
    CHECK(saved(asarray(std::vector<std::int8_t>{-1, 65}, {1, 2})) == "-1, 65\n");
    CHECK(saved(asarray(std::vector{0.1F}, Shape{})) == "0.1\n");
    // Its shortest form, 7.038531e-26, gives its neighbour when it is read by way of a double.
    const float rare = 7.038531e-26F;
    CHECK(static_cast<float>(std::stod(saved(asarray(std::vector{rare})))) == rare);
}

TEST_CASE("a saved table reads back bit for bit") {
    std::mt19937_64 random(2);  // NOLINT(*-random-generator-seed): a test must repeat.
    std::vector<std::uint64_t> wide{0, 1, 1ULL << 63, 0x7FFULL << 52, ~0ULL};
    std::vector<std::uint32_t> narrow{0, 1, 1U << 31, 0xFFU << 23, ~0U};
    std::vector<std::uint16_t> halves;
    for (int i = 0; i < 1 << 16; ++i) {
        wide.push_back(random());
        narrow.push_back(static_cast<std::uint32_t>(random()));
        halves.push_back(static_cast<std::uint16_t>(i));
    }
    check_round_trip<double>(wide);
    check_round_trip<std::int64_t>(wide);
    check_round_trip<std::uint64_t>(wide);
    check_round_trip<float>(narrow);
    check_round_trip<Float16>(halves);
    check_round_trip<BFloat16>(halves);
}

TEST_CASE("a saved table is never ambiguous") {
    using Names = std::vector<std::string>;
    const std::vector<Names> headers{{},
                                     {"x", "y"},
                                     {"2023", "2024"},
                                     {"nan", "NA"},
                                     {"#", "a,\"b\"\nc"},
                                     {"[s]", "(m)"},
                                     {"sep=:", "---"},
                                     {"1,5", "10%"}};
    for (const std::vector<double>& values : {std::vector{1.0, 234.0, 5.0, 678.0},
                                              {1.234, 5.0, 950.0, 4.5},
                                              {1.234, 5.678, 1.2, 1.125}}) {
        for (const char delimiter : {',', ';', '\t', ' ', '|'}) {
            for (const Names& names : headers) {
                Array array = asarray(values, {2, 2});
                if (values[0] == 1) array = asarray(array.to_vector<int>(), {2, 2});
                const std::string text = saved(array, {.names = names, .delimiter = delimiter});
                CAPTURE(text);
                const Table table = table_of(text);
                CHECK(table.names == names);
                CHECK(table.values.shape() == Shape{2, 2});
                CHECK(table.values.to_vector<double>() == values);
            }
        }
    }
    CHECK(outcome(saved(asarray(std::vector<int>{}), {.names = {"x"}})) == "[x]");
}

TEST_CASE("save_table refuses what a table cannot hold, and leaves the old file") {
    const TextFile file("old");
    const Array x = asarray(std::vector{1.0, 2.0}, {1, 2});
    const auto refuses = [&](const Array& array, const SaveTableOptions& options, const char* why) {
        CHECK_THROWS_WITH(
            save_table(file.path(), array, options),
            ContainsSubstring("save_table: \"" + file.path()) && ContainsSubstring(why));
    };
    refuses(reshape(x, {1, 1, 2}), {}, "at most two axes");
    refuses(astype(x, complex64), {}, "not complex64");
    refuses(x, {.names = {"x"}}, "the number of names is 1, but that of columns is 2");
    refuses(x, {.names = {" ", "y"}}, "name 0 is blank");
    refuses(x, {.names = {"1,5", "2,5"}}, "would read back as numbers");
    refuses(x, {.delimiter = ',', .decimal = ','}, "cannot both be");
    refuses(x, {.delimiter = '-'}, "the delimiter cannot be");
    CHECK(file.contents() == "old");
}

}  // namespace
}  // namespace keel::tables
