#include "cli/check.hpp"

#include "cli/check/groups.hpp"
#include "cli/exit_status.hpp"

#include <keel/session.hpp>

#include <fmt/format.h>

#include <array>
#include <exception>
#include <iostream>
#include <string_view>

namespace keel::cli {
namespace {

struct Group {
    std::string_view name;
    void (*run)();
};

// Each group relies on those above it, so the first to fail is nearest to the cause.
constexpr auto groups = std::to_array<Group>({
    {"transfers", check_transfers},
    {"floats", check_floats},
    {"integers", check_integers},
    {"casts", check_casts},
    {"layouts", check_layouts},
    {"slice writes", check_slice_writes},
    {"maths", check_maths},
    {"random", check_random},
    {"reductions", check_reductions},
    {"scans", check_scans},
    {"sorts", check_sorts},
    {"indexing", check_indexing},
    {"matmul", check_matmul},
});

std::string describe_work(const Stats& before, const Stats& after) {
    return fmt::format("{} launches, {} fallbacks", after.launches - before.launches,
                       after.fallbacks - before.fallbacks);
}

void describe_device(const DeviceInfo& device) {
    std::cout << "Checking " << device.id << " (" << device.name << ")\n";
    if (!device.has_float64) std::cout << "It has no float64, which is left to the CPU.\n";
    if (device.flushes_subnormals) std::cout << "It flushes subnormal numbers, which is allowed.\n";
    if (!device.rounds_division_correctly) {
        std::cout << "It does not round division and sqrt correctly, which is allowed.\n";
    }
}

bool passes(const Group& group, const Session& session) {
    // The name comes first, to show where a driver crashes or hangs.
    std::cout << fmt::format("  {:<14}", group.name) << std::flush;
    const Stats before = session.stats();
    try {
        group.run();
    } catch (const std::exception& error) {
        std::cout << "FAILED  " << error.what() << '\n';
        return false;
    }
    std::cout << "ok      " << describe_work(before, session.stats()) << '\n';
    return true;
}

}  // namespace

int check_device(const std::string& device) {
    const Result<Session> session = Session::create({.device = device});
    if (!session) {
        std::cerr << "keel: " << session.status() << '\n';
        const bool unreadable = session.status().code() == StatusCode::InvalidArgument;
        return unreadable ? exit_bad_usage : exit_no_device;
    }
    const Session::Scope scope(*session);
    describe_device(session->device());

    int failures = 0;
    for (const Group& group : groups) failures += passes(group, *session) ? 0 : 1;

    const std::string verdict =
        failures == 0 ? "passed" : fmt::format("FAILED {} of {} groups", failures, groups.size());
    std::cout << fmt::format("{} {}: {}\n", session->device().id, verdict,
                             describe_work({}, session->stats()));
    return failures == 0 ? exit_ok : exit_check_failed;
}

}  // namespace keel::cli
