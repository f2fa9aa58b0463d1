#include "device/simulated_gpu.hpp"
#include "dispatch/meter.hpp"
#include "session/profile/table.hpp"
#include "session/surroundings.hpp"
#include "support/catch.hpp"

#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

// python/tests/test_profiler.py parses traces, and runs programs under KEEL_PROFILE.

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Bytes = std::pair<std::int64_t, std::int64_t>;

std::vector<std::string> lines_of(const Profile& profile) {
    std::stringstream text;
    text << profile;
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

TEST_CASE("a profile numbers kernels as it meets them, and keeps compilation apart") {
    const Meter meter;
    const Array x = ramp({100});
    eval(sin(x));
    const Profiler profiler;
    for (const Array& y : {exp(x), sin(x), exp(x(slice(10)))}) eval(y);

    const Profile profile = profiler.profile();
    REQUIRE(profile.events.size() == 3);
    double end = 0;
    for (std::size_t i = 0; i < 3; ++i) {
        const ProfileEvent& event = profile.events[i];
        CHECK(event.kernel == (i == 1 ? 2 : 1));
        CHECK((event.compile_seconds > 0) == (i == 0));
        CHECK(event.start - event.compile_seconds >= end);
        end = event.start + event.seconds;
    }
    CHECK(profile.seconds >= end);
    CHECK(profile.events[2].extents == Dims{10});
    REQUIRE(profile.listings.size() == 2);
    CHECK_THAT(explain(sin(x)), ContainsSubstring(profile.listings[1]));
}

TEST_CASE("a profile counts each element once") {
    const Meter meter;
    const Array a = ramp({10, 20});
    const Array b = ramp({20, 5});
    const auto bytes_of = [](const Array& result) {
        const Profiler profiler;
        eval(result);
        const ProfileEvent last = profiler.profile().events.back();
        return Bytes(last.bytes_read, last.bytes_written);
    };
    CHECK(bytes_of(a * a + 1) == Bytes(800, 800));
    CHECK(bytes_of(a + ramp({20})) == Bytes(880, 800));
    CHECK(bytes_of(-a(slice(), 3)) == Bytes(40, 40));
    CHECK(bytes_of(a(slice(1, {})) - a(slice(-1))) == Bytes(800, 720));
    CHECK(bytes_of(a(0) + flip(a(9))) == Bytes(160, 80));
    CHECK(bytes_of(sum(a, 1)) == Bytes(800, 40));
    CHECK(bytes_of(matmul(a, b)) == Bytes(1200, 200));
    CHECK(bytes_of(a(asarray({1, 2}, int64))) == Bytes(176, 160));
    CHECK(bytes_of(arange(7) * 2) == Bytes(0, 56));
}

TEST_CASE("a profile of a device with queues has its copies and its fallbacks") {
    const auto gpu = SimulatedGpu::make({.has_float64 = false});
    const Session session = session_on(gpu);
    const Profiler profiler(session);
    CHECK((asarray({1.0F, 2.0F}, session) * 2).to_vector<float>() == std::vector<float>{2, 4});
    eval(-asarray({1.0}, session));

    std::string events;
    for (const ProfileEvent& event : profiler.profile().events) {
        events += event.device + " " + event.name + "; ";
    }
    CHECK(events ==
          "sim:0 upload; sim:0 map: multiply; sim:0 download; "
          "sim:0 upload; sim:0 download; cpu:0 map: negative; sim:0 upload; ");
    CHECK_THAT((std::ostringstream() << profiler.profile()).str(),
               ContainsSubstring("[cpu:0] map: negative"));
    CHECK(gpu->violations == 0);
}

TEST_CASE("profilers overlap in any order, and see all threads") {
    const Meter meter;
    const Array x = ramp({4});
    std::optional<Profiler> first(std::in_place);
    eval(x + 1);
    const Profiler second;
    std::thread other([&] {
        for (int i = 0; i < 100; ++i) eval(x * 2);
    });
    CHECK_FALSE(first->profile().events.empty());
    first.reset();
    other.join();
    CHECK(second.profile().events.size() == 100);
}

Profile two_kernels() {
    const ProfileEvent quick{"quick", 1, "cpu:0", {4}, 0.5, 1.5e-6, 0.25, 1000, 2000};
    ProfileEvent slow{"\"slow\"\n" + std::string(200, 'w'), 2, "cpu:0", {}, 1, 0.002, 0, 1 << 20};
    return {.events = {quick, slow, slow}, .listings = {"a\\b"}, .seconds = 2};
}

TEST_CASE("the table sums each kernel, slowest first, in 100 columns") {
    const std::vector<std::string> lines = lines_of(two_kernels());
    REQUIRE(lines.size() == 4);
    CHECK(
        lines[1].starts_with("     2        2    4.00 ms 100.0%    2.00 ms    2.0 MiB     0.5  "));
    CHECK(lines[1].size() == 100);
    CHECK(lines[2] == "     1        1    1.50 us   0.0%    1.50 us    2.9 KiB     2.0  quick");
    CHECK(lines[3] == "2.00 s in all: 4.00 ms in kernels and copies, 250.00 ms compiling");
    CHECK(lines_of({}) == std::vector<std::string>{"nothing ran in 0.00 us"});
}

TEST_CASE("kernels beyond a table's rows share one") {
    profile::Table table(2);
    for (std::int64_t kernel = 1; kernel <= 50; ++kernel) table.add({"map", kernel});
    CHECK_THAT(table.text(1), ContainsSubstring("      48 ") && ContainsSubstring("other kernels"));
}

TEST_CASE("a trace is JSON whatever the locale, the names and the numbers are") {
    struct Comma : std::numpunct<char> {
    protected:
        char do_decimal_point() const override { return ','; }
    };
    Profile profile = two_kernels();
    profile.events.back().seconds = std::numeric_limits<double>::infinity();
    const std::locale outer = std::locale::global(std::locale(std::locale::classic(), new Comma));
    const std::string trace = chrome_trace(profile);
    std::locale::global(outer);

    CHECK_THAT(trace, ContainsSubstring(R"("cat":"compile","ts":250000.000,"dur":250000.000,)"));
    CHECK_THAT(trace, ContainsSubstring(R"("ts":500000.000,"dur":1.500,)"));
    CHECK_THAT(trace, ContainsSubstring(R"("listing":"a\\b",)"));
    CHECK_THAT(trace, ContainsSubstring(R"("name":"\"slow\"\u000aww)"));
    CHECK_THAT(trace, !ContainsSubstring("inf"));
}

TEST_CASE("a session does not open if KEEL_PROFILE names a file that cannot be written") {
    const ScopedVariable variable("KEEL_PROFILE", "/dev/null/trace.json");
    const Status status = Session::create({.device = "cpu"}).status();
    CHECK(status.code() == StatusCode::IoError);
    CHECK_THAT(status.message(), ContainsSubstring("KEEL_PROFILE: cannot write /dev/null/trace"));
}

}  // namespace
}  // namespace keel::testing
