#pragma once

#include <keel/keel.hpp>

#include <CLI/CLI.hpp>

#include <chrono>
#include <exception>
#include <iostream>
#include <string>

namespace models {

/// A main() for `Program`, which declares its flags and then runs on the device that --device
/// names.
template <typename Program>
int run(const char* name, int argc, char** argv) {
    try {
        Program program;
        CLI::App flags(Program::purpose, name);
        std::string device = "auto";
        flags.add_option("--device", device, "Such as cpu, cuda or opencl; by default the best");
        program.declare(flags);
        CLI11_PARSE(flags, argc, argv);

        const keel::Session session({.device = device});
        const keel::Session::Scope scope(session);
        std::cerr << name << ": on " << session.device().id << ", " << session.device().name
                  << '\n';
        program.run(session);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << name << ": " << error.what() << '\n';
        return 1;
    }
}

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace models
