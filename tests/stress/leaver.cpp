// Returns from main() with work pending, while another thread and its helpers still compute.

#include "stress/job.hpp"

#include <atomic>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace {

constexpr int size = 1 << 20;

keel::Array shared_sum(const keel::Session& session) {
    return keel::sum(keel::eval(keel::ones(size, keel::float32, session)) * 2);
}

}  // namespace

int main() try {
    static const keel::Session session({.device = "cpu", .threads = 2});
    static const keel::Array pending = shared_sum(session);
    static std::atomic<int> rounds{0};
    std::thread([own = session] {
        while (shared_sum(own).item<int>() == 2 * size && keel::testing::small_job_is_right(own)) {
            ++rounds;
        }
        std::_Exit(3);
    }).detach();
    while (rounds < 2) std::this_thread::yield();
    return 0;
} catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
}
