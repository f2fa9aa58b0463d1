// Runs the manual's code, and compares what it prints with what the pages show.

#include "docs/blocks.hpp"

#include <exception>
#include <iostream>
#include <sstream>
#include <string>

namespace {

/// What is wrong with the block, or nothing.
std::string fault_of(const keel::docs::Block& block) {
    std::ostringstream printed;
    std::cout.copyfmt(printed);
    std::streambuf* const terminal = std::cout.rdbuf(printed.rdbuf());
    std::string fault;
    try {
        block.run();
        if (block.output && printed.str() != *block.output) {
            fault.append("it printed\n").append(printed.str());
            fault.append("and the page shows\n").append(*block.output);
        }
    } catch (const std::exception& error) {
        fault.append("it threw ").append(error.what());
    }
    std::cout.rdbuf(terminal);
    return fault;
}

}  // namespace

int main() {
    int status = 0;
    for (const keel::docs::Block& block : keel::docs::blocks()) {
        const std::string fault = fault_of(block);
        std::cout << block.place << ": " << (fault.empty() ? "passed" : fault) << '\n';
        if (!fault.empty()) status = 1;
    }
    return status;
}
