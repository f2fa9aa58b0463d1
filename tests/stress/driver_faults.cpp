// Runs the small job on a driver that fails one call, and prints how it ended: "right", "recovered"
// or "lost". "opened" comes before the job. Anything else is a fault, and exits with 1.

#include "stress/job.hpp"

#include <iostream>

namespace {

int finish(const std::string& fault) {
    std::cout << fault << '\n';
    return 1;
}

int run(const keel::Session& session, bool opens_only) {
    std::cout << "opened " << session.device().id << '\n';
    if (opens_only) return 0;
    int errors = 0;
    const keel::testing::Attempt attempt = [&](const std::function<void()>& statement) {
        try {
            statement();
        } catch (const keel::Error& error) {
            std::cout << error.code() << ": " << error.what() << '\n';
            ++errors;
            statement();
        }
    };
    try {
        const char* const wrong = keel::testing::run_small_job(session, attempt);
        if (wrong != nullptr) return finish(std::string("wrong: ") + wrong);
    } catch (const keel::Error& error) {
        if (error.code() != keel::StatusCode::DeviceLost) return finish(error.what());
        std::cout << "lost\n";
        return 0;
    }
    std::cout << (errors == 0 ? "right\n" : "recovered\n");
    return 0;
}

}  // namespace

int main(int argc, char** /*argv*/) try {
    return run(keel::Session({.probe_in_process = true}), argc > 1);
} catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
}
