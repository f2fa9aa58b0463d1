// Keeps arrays until memory runs out, prints the error, and checks that all is well afterwards.

#include "stress/job.hpp"

#include <iostream>

int main() try {
    constexpr std::int64_t size = 1 << 20;
    const keel::Session session({.device = "cpu"});
    std::vector<keel::Array> hoard;
    hoard.reserve(4096);
    try {
        while (hoard.size() < hoard.capacity()) {
            const auto x = keel::full(size, hoard.size(), keel::float64, session);
            hoard.push_back(keel::eval(keel::sort(x + 1)));
        }
    } catch (const keel::Error& error) {
        std::cout << error.code() << " after " << hoard.size() << ": " << error.what() << '\n';
    }
    for (; !hoard.empty(); hoard.pop_back()) {
        if (hoard.back()(-1).item<std::size_t>() != hoard.size()) return 2;
    }
    const auto once = [](const auto& statement) { statement(); };
    return keel::testing::run_small_job(session, once) == nullptr ? 0 : 3;
} catch (const keel::Error& error) {
    std::cout << "no session: " << error.code() << ": " << error.what() << '\n';
    return 0;
} catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
}
