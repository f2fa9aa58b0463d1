#include "fuzz/parsers.hpp"
#include "support/catch.hpp"

#include <cstddef>

// What every build can do without libFuzzer.

namespace keel::fuzz {
namespace {

TEST_CASE("each parser takes its examples, and survives any cut of them and any byte changed") {
    for (const Parser& parser : parsers()) {
        int refused = 0;
        for (const std::string& example : parser.examples()) {
            CAPTURE(parser.name, example);
            CHECK(parser.parse(example));
            for (std::size_t place = 0; place < example.size(); ++place) {
                CAPTURE(place);
                if (!parser.parse(example.substr(0, place))) ++refused;
                for (const char byte : {'\0', '9', ',', '\xFF'}) {
                    std::string changed = example;
                    changed[place] = byte;
                    if (!parser.parse(changed)) ++refused;
                }
            }
        }
        CHECK(refused > 20);
    }
}

}  // namespace
}  // namespace keel::fuzz
