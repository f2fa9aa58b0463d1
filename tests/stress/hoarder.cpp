// Runs out of memory, prints the error, and checks that all is well afterwards. It keeps arrays,
// or else loads the table that its argument names.

#include "stress/job.hpp"

#include <iostream>

namespace {

void print(const keel::Error& error, std::size_t arrays) {
    std::cout << error.code() << " after " << arrays << ": " << error.what() << '\n';
}

bool hoards_and_keeps_all(const keel::Session& session) {
    constexpr std::int64_t size = 1 << 20;
    std::vector<keel::Array> hoard;
    hoard.reserve(4096);
    try {
        while (hoard.size() < hoard.capacity()) {
            const auto x = keel::full(size, hoard.size(), keel::float64, session);
            hoard.push_back(keel::eval(keel::sort(x + 1)));
        }
    } catch (const keel::Error& error) {
        print(error, hoard.size());
    }
    for (; !hoard.empty(); hoard.pop_back()) {
        if (hoard.back()(-1).item<std::size_t>() != hoard.size()) return false;
    }
    return true;
}

bool fails_to_load(const std::string& path, const keel::Session& session) {
    try {
        keel::load_table(path, {}, session);
        return false;
    } catch (const keel::Error& error) {
        print(error, 0);
        return true;
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const keel::Result<keel::Session> session = keel::Session::create({.device = "cpu"});
    if (!session) {
        std::cout << "no session: " << session.status() << '\n';
        return 0;
    }
    if (!(argc > 1 ? fails_to_load(argv[1], *session) : hoards_and_keeps_all(*session))) return 2;
    return keel::testing::small_job_is_right(*session) ? 0 : 3;
} catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
}
