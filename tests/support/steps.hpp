#pragma once

#include <keel/status.hpp>

#include <iostream>
#include <string>
#include <vector>

namespace keel::testing {

/// The main() of an application for scripts. Each argument is a step, and prints "STEP: ok" or
/// "STEP: CODE: MESSAGE". Gives 1 if any step failed.
template <typename Application>
int run_steps(int argc, char** argv) {
    Application application;
    int status = 0;
    for (const std::string& step : std::vector<std::string>(argv + 1, argv + argc)) {
        try {
            application.run(step);
            std::cout << step << ": ok\n";
        } catch (const Error& error) {
            std::cout << step << ": " << error.code() << ": " << error.status() << '\n';
            status = 1;
        }
    }
    return status;
}

}  // namespace keel::testing
