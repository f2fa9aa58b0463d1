// The least that gives a result on the CPU, for the driver to time from outside.

#include <keel/keel.hpp>

#include <exception>
#include <iostream>

int main() {
    try {
        const keel::Session session({.device = "cpu"});
        const keel::Array x = keel::ones({16}, keel::float64, session);
        std::cout << keel::sum(x + x).item<double>() << '\n' << std::flush;
    } catch (const std::exception& error) {
        std::cerr << "keel_compare_first_result: " << error.what() << '\n';
        return 1;
    }
}
