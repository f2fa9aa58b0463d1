#include "base/host.hpp"
#include "session/surroundings.hpp"
#include "support/catch.hpp"
#include "support/temporary_folder.hpp"

#include <keel/keel.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <thread>

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

TEST_CASE("invalid options come back as a status") {
    for (const char* list : {"", "cuda:", "cuda:x", "cuda:-1", "cpu,", ",cpu", "gpu:0", "auto,cpu",
                             "cpu:0:0", "cpu;cuda", "7", "cuda:99999999999"}) {
        CAPTURE(list);
        const Status status = Session::create({.device = list}).status();
        CHECK(status.code() == StatusCode::InvalidArgument);
        CHECK_THAT(status.message(), ContainsSubstring('"' + std::string(list) + '"'));
    }
    for (const int threads : {0, -1, 100'000}) {
        const Status status = Session::create({.threads = threads}).status();
        CHECK(status.code() == StatusCode::InvalidArgument);
        CHECK_THAT(status.message(), ContainsSubstring("threads"));
    }
    CHECK_THROWS_AS(Session({.threads = 0}), Error);
}

TEST_CASE("a memory limit too small for the scratch comes back as a status") {
    const Status status = Session::create({.device = "cpu", .memory_limit = 1000}).status();
    CHECK(status.code() == StatusCode::OutOfMemory);
    CHECK_THAT(status.message(), ContainsSubstring("scratch") && ContainsSubstring("1000 B"));
}

TEST_CASE("a session goes on working after it has hit its memory limit") {
    const Session session({.device = "cpu", .threads = 1, .memory_limit = 1 << 20});
    const Array large = arange(1'000'000, int64, session);
    CHECK_THROWS_WITH(eval(large), ContainsSubstring("memory limit is 1.0 MiB"));
    CHECK(sum(large).item<std::int64_t>() == 499'999'500'000);
}

TEST_CASE("a request for an exabyte is an out-of-memory error with the figures") {
    CHECK_THROWS_WITH(eval(zeros({1 << 28, 1 << 29})),
                      ContainsSubstring("out of memory") && ContainsSubstring("1.0 EiB"));
}

TEST_CASE("a variable that cannot be read is an error that names it") {
    const auto [name, value] = GENERATE(table<const char*, const char*>({{"KEEL_DEVICE", "cuda:x"},
                                                                         {"KEEL_THREADS", "many"},
                                                                         {"KEEL_THREADS", "0"},
                                                                         {"KEEL_THREADS", "2.5"},
                                                                         {"KEEL_CPU_ISA", "sse9"},
                                                                         {"KEEL_LOG", "loud"}}));
    const ScopedVariable variable(name, value);
    CHECK_THROWS_WITH(Session(), ContainsSubstring(name) && ContainsSubstring(value));
    CHECK(list_devices().status.code() == StatusCode::InvalidArgument);
}

TEST_CASE("an option set in code wins over the environment, and an empty variable is unset") {
    const ScopedVariable threads("KEEL_THREADS", "3");
    {
        const ScopedVariable device("KEEL_DEVICE", "missing");
        CHECK_THROWS_WITH(Session(), ContainsSubstring("KEEL_DEVICE=\"missing\" cannot be met"));
        CHECK(Session({.device = "cpu", .threads = 1}).device().threads == 1);
    }
    const ScopedVariable device("KEEL_DEVICE", "");
    CHECK(Session({.device = "cpu"}).device().threads == 3);
    CHECK(Session::create().ok());
}

TEST_CASE("the tightest CPU quota of a container bounds the threads, rounded up") {
    namespace fs = std::filesystem;
    using Files = std::map<std::string, std::string>;
    const TemporaryFolder temporary;
    const std::string root = temporary.path();
    const auto threads_with = [&](const std::string& groups, const Files& quotas) {
        const auto write = [&](const fs::path& file, const std::string& text) {
            fs::create_directories(file.parent_path());
            std::ofstream(file) << text << '\n';
        };
        write(fs::path(root) / "proc/self/cgroup", groups);
        for (const auto& [file, text] : quotas)
            write(fs::path(root) / "sys/fs/cgroup" / file, text);
        const int threads = host::available_threads(root);
        for (const char* folder : {"proc", "sys"}) fs::remove_all(fs::path(root) / folder);
        return threads;
    };
    const int cores = host::available_threads(root);

    CHECK(threads_with("0::/", {{"cpu.max", "max 100000"}}) == cores);
    CHECK(threads_with("0::/", {{"cpu.max", "50000 100000"}}) == 1);
    CHECK(threads_with("0::/", {{"cpu.max", "150000 100000"}}) == std::min(cores, 2));
    CHECK(threads_with("0::/", {{"cpu.max", "900000000 100000"}}) == cores);
    CHECK(threads_with("0::/pod/app", {{"pod/cpu.max", "100000 100000"},
                                       {"pod/app/cpu.max", "400000 100000"}}) == 1);
    CHECK(threads_with("0::/pod", {{"other/cpu.max", "100000 100000"}}) == cores);

    // Version 1, in which the container may see its own group as the root.
    const auto version_1 = [&](const std::string& controllers, const std::string& quota) {
        return threads_with("9:memory:/pod\n4:" + controllers + ":/pod",
                            {{controllers + "/cpu.cfs_quota_us", quota},
                             {controllers + "/cpu.cfs_period_us", "100000"}});
    };
    CHECK(version_1("cpu,cpuacct", "100000") == 1);
    CHECK(version_1("cpu,cpuacct", "-1") == cores);
    CHECK(version_1("cpuset", "100000") == cores);
}

TEST_CASE("creation functions use the innermost scope of their own thread") {
    const Session outer({.device = "cpu"});
    const Session inner({.device = "cpu"});
    const Session usual = zeros({}).session();
    {
        const Session::Scope first(outer);
        {
            const Session::Scope second(inner);
            CHECK(zeros({}).session() == inner);
            CHECK(zeros({}, {}, outer).session() == outer);
            bool is_usual = false;
            std::thread([&] { is_usual = Session::current() == usual; }).join();
            CHECK(is_usual);
        }
        CHECK(Session::current() == outer);
    }
    CHECK(Session::current() == usual);
}

TEST_CASE("KEEL_LOG sets how much reaches the sink, and a sink that throws does no harm") {
    const ScopedVariable level("KEEL_LOG", "Info");
    const CapturedLog log;
    const Session session({.device = "cpu"});
    CHECK(log.lines == std::vector<std::string>{"opened a session on cpu:0"});
    set_log_sink([](LogLevel, std::string_view) { throw std::runtime_error("full"); });
    CHECK(Session::create({.device = "cpu"}).ok());
}

TEST_CASE("statistics count memory as it is taken, freed and released") {
    const Session session({.device = "cpu"});
    session.release_cached_memory();
    const Stats idle = session.stats();
    eval(ones({1024}, float32, session));
    const Stats after = session.stats();
    CHECK(after.bytes_in_use == idle.bytes_in_use);
    CHECK(after.peak_bytes == idle.bytes_in_use + 4096);
    CHECK(after.bytes_cached == 4096);
    session.reset_peak_bytes();
    session.release_cached_memory();
    CHECK(session.stats().peak_bytes == idle.bytes_in_use);
    CHECK(session.stats().bytes_cached == 0);

    std::ostringstream text;
    text << after;
    CHECK_THAT(text.str(), ContainsSubstring("launches 1, compilations 1"));
}

TEST_CASE("a forked child goes on computing on a session whose threads it has lost") {
    const Session session({.device = "cpu", .threads = 2});
    const auto is_right = [&] {
        return sum(arange(2'000'000, int64, session)).item<std::int64_t>() == 1'999'999'000'000;
    };
    REQUIRE(is_right());
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(is_right() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}

}  // namespace
}  // namespace keel::testing
