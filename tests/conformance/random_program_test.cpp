#include "conformance/programs/random_program.hpp"

#include "conformance/reference/samples.hpp"
#include "support/catch.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <system_error>

// KEEL_TEST_SEED sets the first seed, and KEEL_TEST_PROGRAMS how many programs each test runs.

namespace keel::reference {
namespace {

std::uint64_t number_from(const char* variable, std::uint64_t otherwise) {
    const char* value = std::getenv(variable);
    const std::string_view text = value != nullptr ? value : "";
    if (text.empty()) return otherwise;
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size()) {
        FAIL(variable << " must be a whole number, but is \"" << text << '"');
    }
    return number;
}

void run_programs(ProgramKind kind, std::uint64_t usual_first_seed, std::uint64_t usual_count,
                  std::uint64_t limit = UINT64_MAX) {
    const std::uint64_t first_seed = number_from("KEEL_TEST_SEED", usual_first_seed);
    const std::uint64_t count = std::min(number_from("KEEL_TEST_PROGRAMS", usual_count), limit);
    REQUIRE(count > 0);
    for (std::uint64_t i = 0; i < count; ++i) {
        // In scope while the program runs, so that even a crash is reported with its seed.
        INFO("To run this program alone: KEEL_TEST_SEED=" << first_seed + i
                                                          << " KEEL_TEST_PROGRAMS=1");
        const std::string failed_program = run_random_program(kind, first_seed + i);
        INFO(failed_program);
        REQUIRE(failed_program.empty());
    }
}

TEST_CASE("a few random programs match the eager reference", "[programs][quick]") {
    run_programs(ProgramKind::Tiny, 0, 25);
}

TEST_CASE("random programs on tiny arrays match the eager reference", "[programs]") {
    run_programs(ProgramKind::Tiny, 1'000, 3'000);
}

TEST_CASE("random programs on several tiles match the eager reference", "[programs]") {
    run_programs(ProgramKind::Tiled, 10'000, 500);
}

TEST_CASE("random programs on halves and complex numbers match the eager reference",
          "[programs][sampled]") {
    run_programs(ProgramKind::Lowered, 40'000, 1'000, is_sampling() ? 3 : UINT64_MAX);
}

TEST_CASE("long random programs without a read match the eager reference", "[programs][large]") {
    run_programs(ProgramKind::Long, 20'000, 20);
}

TEST_CASE("random programs that use threads match the eager reference", "[programs][large]") {
    run_programs(ProgramKind::Shared, 30'000, 20);
}

TEST_CASE("many random programs match the eager reference", "[programs][.full]") {
    run_programs(ProgramKind::Tiny, 100'000, 80'000);
    run_programs(ProgramKind::Tiled, 200'000, 5'000);
    run_programs(ProgramKind::Long, 300'000, 100);
    run_programs(ProgramKind::Shared, 400'000, 100);
    run_programs(ProgramKind::Lowered, 500'000, 15'000);
}

}  // namespace
}  // namespace keel::reference
