// Finding the rows, the cells and the header of a table of text.

#include "io/table_files.hpp"

#include <sys/stat.h>

#include <initializer_list>
#include <thread>
#include <utility>

namespace keel::tables {
namespace {

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;

void check_all(std::initializer_list<std::string> files, const std::string& expected,
               const LoadTableOptions& options = {}) {
    for (const std::string& file : files) {
        CAPTURE(file);
        CHECK(outcome(file, options) == expected);
    }
}

using Faults = std::initializer_list<std::pair<std::string, std::string>>;

void check_errors(Faults faults, const LoadTableOptions& options = {}) {
    for (const auto& [file, message] : faults) {
        CAPTURE(file);
        CHECK_THAT(outcome(file, options), ContainsSubstring(message));
    }
}

std::string repeated(const std::string& text, int count) {
    std::string result;
    for (int i = 0; i < count; ++i) result += text;
    return result;
}

template <typename Unit>
std::string encoded(std::basic_string_view<Unit> text, bool is_big_endian) {
    std::string bytes;
    for (const Unit unit : text) {
        for (std::size_t i = 0; i < sizeof(Unit); ++i) {
            bytes += static_cast<char>(unit >> 8 * (is_big_endian ? sizeof(Unit) - 1 - i : i));
        }
    }
    return bytes;
}

TEST_CASE("a table's delimiter is found, whatever else the rows hold") {
    check_all({"1.5,2\n3,4\n", "1.5;2\n3;4", "1.5\t2\n3\t4\n", "1.5|2\n3|4\n", "1.5 2\n3 4\n",
               "  1.5    2  \n    3 \t 4\n", "1.5, 2\n3 ,4\n", "1.5,\t2\n3,\t4\n",
               "1.5\t\t2\n3\t4\n", "1,5;2\n3;4\n", "1,5\t2\n3\t4\n", "1,5 2,0\n3,0 4,0\n",
               "\"1,5\",2\n3,4\n", "\"1.5\",\"2\"\n\" 3 \",\"4\"\n", "1.5,2,\n3,4,\n",
               "1.5;2;;\n3;4\n", "sep=:\n1.5:2\n3:4\n", "\"sep=;\"\r\n1,5;2\r\n3;4\r\n"},
              "1.5 2 / 3 4");
    CHECK(outcome("1.5:2\n", {.delimiter = ':'}) == "1.5 2");
    CHECK(outcome("1\t\t3\n\t5\t6\n") == "1 nan 3 / nan 5 6");
    CHECK(outcome("1\t\t3\n", {.delimiter = ' '}) == "1 3");
    CHECK(outcome("255,128,100\n100,200,300\n") == "255 128 100 / 100 200 300");
    CHECK(outcome("Air temperature, mean\n1.5\n2\n") == "[Air temperature, mean] 1.5 / 2");
}

TEST_CASE("a table's line endings, blank rows and comments change nothing") {
    check_all({"x,y\r\n1,2\r\n3,4\r\n", "x,y\r1,2\r3,4\r", "x,y\r\r\n1,2\n3,4\r\n\x1A",
               "\n\nx,y\n\n1,2\n \t\n,\n\"\",\"\"\n3,4\n,,,\n\n",
               "# by hand\nx,y\n  # 9,9\n1,2 # checked\n3,4#\n# end", "# x,y\n1,2\n3,4\n",
               "# made today\n# x y\n1 2 # checked\n3 4\n", "# x, y\n1 2\n3 4\n",
               "x  y\n---  ---\n1  2\n3  4\n", "x,y\n[s],[m/s]\n1,2\n3,4\n",
               repeated("# a long preamble\n", 9000) + "x,y\n1,2\n3,4\n"},
              "[x][y] 1 2 / 3 4");
    CHECK(outcome("#N/A,2\n3,4\n#N/A,6\n") == "nan 2 / 3 4 / nan 6");
    CHECK(outcome("#,Item #\n1,2\n") == "[#][Item #] 1 2");
    CHECK(outcome("x\n1\n\"\"\n\n3\n") == "[x] 1 / nan / 3");
}

TEST_CASE("a row whose first cell is a spreadsheet's error, in any language, is no comment") {
    for (const std::string cell :
         {"#NV", "#WERT!", "#VALEUR!", "#N/D", "#\u00A1NUM!", "########"}) {
        const std::string fault = '"' + cell + "\" is not a number";
        const std::string late = "a;b\n" + repeated("1;2\n", 30'000) + cell + ";5\n";
        check_errors(
            {{"a;b;c\n1,5;2;3\n" + cell + ";5;6\n7;8;9\n", "line 3, column 1 (\"a\"): " + fault},
             {"a;b\n" + cell + ";5\n7;8\n", "line 2, column 1 (\"a\"): " + fault},
             {cell + ";5\n7;8\n", "line 1, column 1: " + fault},
             {"1;2\n" + (cell + ";").append(cell) + "\n7;8\n", "line 2, column 1: " + fault},
             {"1 2\n" + (cell + " ").append(cell) + "\n7 8\n", "line 2, column 1: " + fault},
             {"1;2\n" + cell + ";\n7;8\n", "line 2, column 1: " + fault},
             {"1\n" + cell + "\n7\n", "line 2, column 1: " + fault},
             {"a\n" + cell + "\n7\n", "line 2, column 1 (\"a\"): " + fault},
             {late, "line 30002, column 1 (\"a\"): " + fault}});
        CHECK(outcome("a;b\n" + cell + ";5\n7;8\n", {.missing = {cell}}) == "[a][b] nan 5 / 7 8");
        CHECK(outcome("1\n" + cell + "\n7\n", {.missing = {cell}}) == "1 / nan / 7");
    }
}

TEST_CASE("a row whose label starts with # is no comment") {
    check_all({"color,a,b\n#ff0000,2,3\n#00ff00,5,6\nred,8,9\n",
               "color,a,b\n#000000,2,3\n#ffffff,5,6\n# red,0,0\n#123456,8,9\n",
               "#rate,1,2\ntag a b\nred 2 3\n#see the notes\n#12 5 6\n#cpp 8 9\n",
               "#color,a,b\n#ff0000,2,3\nred,5,6\n#00ff00,8,9\n",
               "color,name,a,b\n#ff0000,red,2,3\n#00ff00,lime,5,6\n#0000ff,blue,8,9\n",
               "day,a,b\n2024-01-01,2,3\n#2024-01-02,0,0\n2024-01-03,5,6\n########,8,9\n"},
              "[a][b] 2 3 / 5 6 / 8 9", {.columns = {"a", "b"}});
    check_all({"#ffffff,2\n#00ff00,5\n", "#ff0000,2\nred,5\n"}, "2 / 5", {.columns = {1}});
    CHECK(table_of("c,a\n" + repeated("#ff0000,2\n", 120'000), {.columns = {1}}).values.shape() ==
          Shape{120'000, 1});
}

TEST_CASE("a comment needs no space after its #") {
    check_all({"#x,y\n1,2\n3,4\n", "#rate,100\nx,y\n1,2\n3,4\n", "#rate,100\n#x,y\n1,2\n3,4\n",
               "#version 2\n#x y\n1 2\n#next block\n3 4\n",
               "x,y\n#9,9\n1,2\n#-1.5,9\n#nan,9\n#,9\n#note,\n#x,y\n#a,1,2\n########\n3,4\n"},
              "[x][y] 1 2 / 3 4");
    check_all({"########\n#note\n########\n1\n#TODO\n#5\n###\n2\n", "1\n#well!\n2\n"}, "1 / 2");
}

TEST_CASE("a table's names come back as UTF-8 from any encoding") {
    const std::u16string_view wide = u"\uFEFFt\t\u00B5\u20AC\r\n1\t2\r\n";
    check_all(
        {"t,\u00B5\u20AC\n1,2\n", "\uFEFFt,\u00B5\u20AC\n1,2\n", "t,\xB5\x80\n1,2\n",
         encoded(wide, false), encoded(wide, true), encoded(wide.substr(1), false),
         encoded(wide.substr(1), true), encoded<char32_t>(U"\uFEFFt,\u00B5\u20AC\n1,2\n", false)},
        "[t][\u00B5\u20AC] 1 2");
    CHECK(outcome("t,a\x81\n1,2\n") == "[t][a\uFFFD] 1 2");
    check_errors({{encoded(wide, false) + '3', "line 3: a character is damaged or cut short"}});
}

TEST_CASE("titles above a table are passed over") {
    check_all({"Results\nx,y,z\n1,2,3\n", "Results,,\n,,\nx,y,z\n1,2,3\n",
               "Run 3 of 5; see \"notes\", page 2\n\nx,y,z\n1,2,3\n",
               "Samples,100\nDate,2024-01-05\nx,y,z\n1,2,3\n", "Results, by month\nx;y;z\n1;2;3\n",
               "Taken in the year 2024\nx y z\n1 2 3\n", "My own data\n\nx y z\n1 2 3\n",
               "Results, May, north\nx,y,z\n1,2,3\n"},
              "[x][y][z] 1 2 3");
    check_all({"Results\n1,2,3\n", "2024 results,,\n1,2,3\n", "Results, May\n1,2,3\n",
               "Some results\n\n1 2 3\n", "Some more results, all new\n1 2 3\n"},
              "1 2 3");
    check_all({"Report\n\nx\n1\n2\n", "Report\n\"\"\nx\n1\n2\n"}, "[x] 1 / 2");
    CHECK(outcome("9,9\n9\nx,y\n1,2\n", {.skip_lines = 2}) == "[x][y] 1 2");
}

TEST_CASE("a row that may be data is never taken for a title or a header") {
    check_errors({
        {"1,oops,3\n4,5,6\n", "line 1, column 2: with \"oops\" in it, the line may be a header"},
        {"x,2024\n4,5\n", "line 1, column 1: with \"x\""},
        {"date,1,2\n2024-01-05,3,4\n", "line 1, column 1: with \"date\""},
        {"1.5x\n2\n3\n", "line 1, column 1: with \"1.5x\""},
        {"400nm,500nm\n1,2\n", "line 1, column 1: with \"400nm\""},
        {"#DIV/0!,2\n3,4\n", "line 1, column 1: \"#DIV/0!\" is not a number"},
        {"1,2\n3,4,5\n6,7,8\n", "line 1, column 3: \"1,2\" has 2 cells, but line 2 has 3"},
        {"1 2 3\n4,5,6\n7,8,9\n", "line 1, column 2: \"1 2 3\" has 1 cell"},
        {"1,2\nx,y,z\n4,5,6\n", "line 1, column 1: \"1,2\" does not fit the table"},
        {"x,y\n1,oops\n3,4\n", R"(line 2, column 2 ("y"): "oops" is not a number)"},
        {"x,y\nERR,ERR\n3,4\n", "line 2, column 1: \"ERR,ERR\" may be the header"},
        {"x y\nlow high\n3 4\n", "line 2, column 1: \"low high\" may be the header"},
        {"x\n\noops\n\n3\n", "line 3, column 1: \"oops\" may be the header"},
        {"x,y\n1,5,2,5\n", "line 1, column 3: \"x,y\" has 2 cells, but line 2 has 4"},
        {"x,y\n7,8,9\n4,5,6\n", "line 1, column 3: \"x,y\" has 2 cells"},
        {",10,20\n0,1,2\n1,3,4\n", "line 1, column 2: with \"10\""},
    });
    CHECK_THAT(outcome("who,x\nAnn,ERR\nBob,2\n", {.columns = {"x"}}),
               ContainsSubstring("line 2, column 2 (\"x\"): \"ERR\" is not a number"));
    CHECK_THAT(outcome("Results\n1,2,3\n", {.skip_lines = 0}),
               ContainsSubstring("line 1, column 2: \"Results\" has 1 cell"));
    CHECK(outcome("NA,NA\n,2\n3,4\n") == "nan nan / nan 2 / 3 4");
}

TEST_CASE("the options settle what a table's first row is") {
    CHECK(outcome("x,2024\n4,5\n", {.header = true}) == "[x][2024] 4 5");
    CHECK(outcome("Results\n1,2,3\n4,5,6\n", {.header = true}) == "[1][2][3] 4 5 6");
    CHECK(outcome("# x,y\n1,2\n", {.header = true}) == "[x][y] 1 2");
    CHECK(outcome("# x,y\n1.5,2\n", {.header = false}) == "1.5 2");
    CHECK(outcome("x,y\ns,m\n1.5,2\n", {.skip_lines = 2}) == "1.5 2");
    CHECK(outcome("land,2023,2024\nPeru,1,2\n", {.columns = {"2024"}}) == "[2024] 2");
    CHECK(outcome("\"2023\",\"2024\"\n1,2\n") == "[2023][2024] 1 2");
    CHECK(outcome("\"1,5\",\"2,5\"\n1,2\n") == "1.5 2.5 / 1 2");
    check_errors({{"x,y\n1.5,2\n", "\"x\" is not a number"}}, {.header = false});
}

TEST_CASE("row labels from pandas and R, and spacer columns, are left out") {
    check_all({",x,y\n0,5,6\n1,7,8\n", "\"\",\"x\",\"y\"\n\"1\",5,6\n\"2\",7,8\n",
               "\"x\" \"y\"\n\"1\" 5 6\n\"2\" 7 8\n", "x\ty\nAnn\t5\t6\nBob\t7\t8\n",
               "x,y\n1,5,6\n2,7,8\n", ",,x,,y,\n,,5,,6,\n,,7,,8,\n"},
              "[x][y] 5 6 / 7 8");
    CHECK(outcome(",0,1\n0,5,6\n1,7,8\n") == "[0][1] 5 6 / 7 8");
    CHECK(outcome(",0\n0,5\n1,7\n") == "[0] 5 / 7");
    CHECK(outcome("x,y\n9,5,6\n4,7,8\n", {.header = true}) == "[x][y] 5 6 / 7 8");
    CHECK(outcome(",x\n4,5\n", {.columns = {0, 1}}) == "[][x] 4 5");
    CHECK(outcome("x,y\n1,\n2,\n") == "[x][y] 1 nan / 2 nan");

    const std::string late = repeated("1,2,\n", 2000) + "1,2,3\n";
    check_errors({{late, "line 2001, column 3: \"3\" is in a column that starts out empty"},
                  {"x,,y\n" + repeated("1,,2\n", 2000) + "1,9,2\n", "line 2002, column 2: \"9\""}});
    CHECK(table_of(late, {.columns = {2}}).values.to_vector<double>().back() == 3);
}

TEST_CASE("a header that lacks a cell above row labels is told from a title, or is an error") {
    const std::string labelled = "[a][b] 1.5 2 / 3.5 4";
    check_all({"a b\n1 1.5 2\n2 3.5 4\n", "     a  b\n0  1.5  2\n1  3.5  4\n",
               "Results\na b\nAnn 1.5 2\nBob 3.5 4\n", "a b\n2024-01-01 1.5 2\n2024-01-02 3.5 4\n",
               "      a  b\nid\n7   1.5  2\n9   3.5  4\n", "a,b\n0,1.5,2\n1,3.5,4\n"},
              labelled);

    const std::string doubtful = "a b\n7 1.5 2\n9 3.5 4\n";
    const std::string advice = "option header to true if it is the header, or skip_lines to 1";
    check_errors({{doubtful, advice},
                  {"Some results\n1 2 3\n", advice},
                  {"a 2024\n1 1.5 2\n2 3.5 4\n", advice},
                  {"a\n1 1.5\n2 3.5\n", advice},
                  {"a\n1\t1.5\n2\t3.5\n", advice}});
    CHECK(outcome(doubtful, {.header = true}) == labelled);
    CHECK(outcome(doubtful, {.columns = {"a", "b"}}) == labelled);
    CHECK(outcome("a 2024\n1 1.5 2\n2 3.5 4\n", {.header = true}) == "[a][2024] 1.5 2 / 3.5 4");
    CHECK(outcome(doubtful, {.header = false}) == "7 1.5 2 / 9 3.5 4");
    CHECK(outcome(doubtful, {.skip_lines = 1}) == "7 1.5 2 / 9 3.5 4");
    CHECK(outcome("a\n1 1.5\n2 3.5\n", {.header = true}) == "[a] 1.5 / 3.5");
    CHECK(outcome("My data\n1 1.5 2\n2 3.5 4\n", {.header = false}) == "1 1.5 2 / 2 3.5 4");
}

TEST_CASE("columns are chosen by name or number, and the others may hold anything") {
    const std::string file =
        "day,\"the \"\"place\"\"\",price,n\n"
        "5 May 2024,\"Paris,\nTexas\",1.5,3\n"
        "2024-05-06 12:00,Room #4; 5\" wide,2.5,4\n";
    CHECK(outcome(file, {.columns = {"n", "price"}}) == "[n][price] 3 1.5 / 4 2.5");
    CHECK(outcome(file, {.columns = {-1, 2, "N"}}) == "[n][price][n] 3 1.5 3 / 4 2.5 4");
    CHECK(outcome("x,X\n1,2\n", {.columns = {"X"}}) == "[X] 2");
    CHECK(outcome("New York,1\nSan Jose,2\n", {.columns = {1}}) == "1 / 2");
    check_errors({{file, R"(line 2, column 1 ("day"): "5 May 2024" is not a number)"}});
    check_errors(
        {{file + "x,y,z,5\n", "line 5, column 3 (\"price\")"},
         {"x,y\n1,2\n", R"(there is no column "price"; the header has "x", "y")"},
         {"1.5,2\n", "there is no header"},
         {"price,price\n1,2\n", "two columns are called \"price\"; choose by number, 0 or 1"}},
        {.columns = {"price"}});
    check_errors({{"1.5,2\n", "there is no column 2; the table has 2"}}, {.columns = {2}});
    check_errors({{"1.5,2\n", "there is no column -3"}}, {.columns = {-3}});
}

TEST_CASE("what follows a table is an error, unless max_rows stops before it") {
    const std::string table = "who,x\nAnn,1\nBob,2\n";
    check_errors(
        {{table + "Total,3\n", "line 4: the last row is labelled as a total"},
         {table + "The end\n", R"(line 4, column 2 ("x"): "The end" has 1 cell)"},
         {table + "Eve,3,4\n", "line 4, column 3: \"Eve,3,4\" has 3 cells"},
         {table + "\"Eve,3\nTom,4\n", "line 4, column 1 (\"who\"): the quote that opens"},
         {table + "\"Eve,3\n\"Tom\",4\n", "line 4, column 1 (\"who\"): the quote that opens"}},
        {.columns = {"x"}});
    CHECK(outcome(table + "Total,3\n", {.columns = {1}, .max_rows = 2}) == "[x] 1 / 2");
    CHECK(outcome(table + "Total,3\n", {.columns = {1}, .max_rows = 3}) == "[x] 1 / 2 / 3");
    CHECK(outcome("1 2\n3 4\n\n" + repeated("5 6 7\n", 3), {.max_rows = 2}) == "1 2 / 3 4");
    CHECK(table_of("x,y\n1,2\n", {.max_rows = 0}).values.shape() == Shape{0, 2});
}

TEST_CASE("rows survive the seams between the pieces in which a file is read") {
    // The row's length is odd, so a seam falls on each of its bytes, as between "\r" and "\n".
    const std::string row = "\"a\r\nb\",12.5\r\n";
    const int count = 70'000;
    const std::string file = "s,x\r\n" + repeated(row, count);
    const LoadTableOptions options{.columns = {"x"}};
    CHECK(table_of(file, options).values.to_vector<double>() == std::vector(count, 12.5));
    check_errors({{file + "a,b\r\n", "line 140002, column 2"}}, options);

    std::u16string wide = u"\uFEFFs,x\n";
    for (int i = 0; i < 20'000; ++i) wide += u"\U0001F600,7\n";
    CHECK(table_of(encoded<char16_t>(wide, false), options).values.to_vector<int>() ==
          std::vector(20'000, 7));
    CHECK(table_of(repeated(repeated("1,", 40'000) + "2\n", 2)).values.shape() == Shape{2, 40'001});
}

TEST_CASE("a table is read from a pipe") {
    const TextFile file;
    const std::string pipe = file.path() + ".fifo";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    const std::jthread writer([&] {
        std::ofstream(pipe) << "x;y\n" << repeated("1,5;2\n", 30'000);
    });
    const Table table = load_table(pipe);
    CHECK(table.values.shape() == Shape{30'000, 2});
    CHECK(table.values.to_vector<double>()[59'998] == 1.5);
}

TEST_CASE("a file that is no table, and options that make no sense, are errors") {
    check_errors({{"", "x.csv\": it is empty"},
                  {"# nothing\n\n", "only comments and blank lines"},
                  {"\x93NUMPY\1\0v\0"s, "it is a .npy file"},
                  {"\1\2\3", "it is binary"},
                  {"PK\3\4", "if it is a spreadsheet, save it as CSV"},
                  {"\x1F\x8B\x08", "gzip"},
                  {"Dear reader\nof this letter\n", "it is not a table of numbers: line 2"},
                  {"x,y\n$1,$2\n", "line 2 is \"$1,$2\""}});
    CHECK(table_of("x,y\n").values.shape() == Shape{0, 2});
    CHECK_THROWS_WITH(load_table("/nowhere/x.csv"),
                      ContainsSubstring("load_table: \"/nowhere/x.csv\": "));
    check_errors({{"1\n", "not complex64"}}, {.dtype = complex64});
    check_errors({{"1\n", "the delimiter cannot be \"e\""}}, {.delimiter = 'e'});
    check_errors({{"1\n", "decimal must be '.' or ','"}}, {.decimal = ';'});
    check_errors({{"1\n", "cannot both be \",\""}}, {.decimal = ',', .thousands = ','});
    check_errors({{"1\n", "thousands must be one of"}}, {.thousands = '0'});
    check_errors({{"1\n", "skip_lines is 5, but it has only 1"}}, {.skip_lines = 5});
    check_errors({{"1\n", "max_rows cannot be -1"}}, {.max_rows = -1});
}

}  // namespace
}  // namespace keel::tables
