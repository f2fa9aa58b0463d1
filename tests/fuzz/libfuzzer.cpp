// libFuzzer's entry points. KEEL_FUZZ_PARSER names the parser, and its examples are written to the
// folder that is the last argument.

#include "fuzz/parsers.hpp"

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>

namespace {

const keel::fuzz::Parser* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): they are
// libFuzzer's.

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
    const char* const name = std::getenv("KEEL_FUZZ_PARSER");
    for (const keel::fuzz::Parser& parser : keel::fuzz::parsers()) {
        if (name != nullptr && parser.name == name) chosen = &parser;
    }
    if (chosen == nullptr) {
        std::cerr << "KEEL_FUZZ_PARSER must be one of:";
        for (const keel::fuzz::Parser& parser : keel::fuzz::parsers())
            std::cerr << ' ' << parser.name;
        std::cerr << '\n';
        std::exit(2);
    }
    const std::string prefix = std::string((*argv)[*argc - 1]) + "/example-";
    int number = 0;
    for (const std::string& example : chosen->examples()) {
        std::ofstream(prefix + std::to_string(number++), std::ios::binary) << example;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    chosen->parse({reinterpret_cast<const char*>(data), size});
    return 0;
}

// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
