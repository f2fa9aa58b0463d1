#include "distributed/job.hpp"

#include <chrono>
#include <thread>

namespace keel::distributed::testing {
namespace {

using enum StatusCode;

TEST_CASE_METHOD(Job, "all ranks may send large arrays before any receives", "[large]") {
    Array own = eval(full({1 << 20}, rank));
    send(own, group, next);
    own.at(0) = -1;
    send(own, group, next);
    CHECK(sum(receive(group, previous)).item<int>() == previous << 20);
    CHECK(sum(receive(group, previous)).item<int>() == (previous << 20) - previous - 1);
}

TEST_CASE_METHOD(Job, "arrays arrive in order within a tag, and tags in any order") {
    for (int i = 0; i < 100; ++i) send(asarray({i}), group, next, {.tag = i % 2 * 32767});
    barrier(group);
    for (const int first : {1, 0}) {
        for (int i = first; i < 100; i += 2) {
            CHECK(receive(group, previous, {.tag = first * 32767}).item<int>() == i);
        }
    }
}

TEST_CASE_METHOD(Job, "a sender keeps a bounded number of bytes under way", "[large]") {
    if (size == 1) KEEL_SKIP("nothing leaves one rank");
    const Session session({.device = "cpu"});
    // Time in which a sender without a bound would run ahead.
    if (rank == 1) std::this_thread::sleep_for(std::chrono::seconds(1));
    for (int i = 0; i < 8 && rank < 2; ++i) {
        if (rank == 0) send(full({100 << 20}, i, uint8, session), group, 1);
        if (rank == 1) CHECK(receive(group, 0)(-1).item<int>() == i);
    }
    // Two earlier arrays fit the bound, and one is new.
    CHECK(session.stats().peak_bytes / (100 << 20) <= 3);
    barrier(group);
}

TEST_CASE_METHOD(Job, "a send that waits holds nothing afterwards", "[large]") {
    if (size == 1) KEEL_SKIP("nothing leaves one rank");
    const Session session({.device = "cpu"});
    const std::int64_t before = session.stats().bytes_in_use;
    if (rank == 0) send(ones({1 << 20}, float32, session), group, 1, {.wait = true});
    if (rank == 1) CHECK(receive(group, 0).size() == 1 << 20);
    CHECK(session.stats().bytes_in_use == before);
}

TEST_CASE_METHOD(Job, "a thread that waits to receive does not keep another from sending") {
    if (size == 1) KEEL_SKIP("one rank does not wait for itself");
    Array received;
    std::thread receiver([&] { received = receive(group, previous); });
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    send(asarray(std::vector(100'000, rank)), group, next, {.wait = true});
    receiver.join();
    CHECK(received.to_vector<int>() == std::vector(100'000, previous));
}

TEST_CASE_METHOD(Job, "an array that cannot be sent is an error at both ends") {
    CHECK(error_of(InvalidArgument, [&] { send(Array(), group, next); }) ==
          "send: on rank " + std::to_string(rank) + ": the array is an empty handle");
    send(asarray({5}), group, next);
    CHECK(error_of(InvalidArgument, [&] { receive(group, previous); }) ==
          "send: on rank " + std::to_string(previous) + ": the array is an empty handle");
    CHECK(receive(group, previous).item<int>() == 5);
}

TEST_CASE_METHOD(Job, "an array that there is no memory for stays next") {
    if (size == 1) KEEL_SKIP("one rank needs no more memory");
    const Group small(MPI_COMM_WORLD, {.device = "cpu", .threads = 1, .memory_limit = 4 << 20});
    const Session roomy({.device = "cpu"});
    Array ballast = eval(arange(3 << 18, int32, small.session()));
    send(arange(1 << 19, int32, roomy), small, next);
    send(asarray({5}), small, next);
    CHECK_THAT(error_of(OutOfMemory, [&] { receive(small, previous); }),
               ContainsSubstring("memory"));
    ballast = Array();
    CHECK(receive(small, previous)(-1).item<int>() == (1 << 19) - 1);
    CHECK(receive(small, previous).item<int>() == 5);
}

TEST_CASE_METHOD(Job, "a rank or a tag that cannot be is an error at the call") {
    const Array x = zeros({1});
    CHECK_THAT(error_of(OutOfRange, [&] { send(x, group, size); }),
               ContainsSubstring("send: the destination is " + std::to_string(size)));
    CHECK_THAT(error_of(OutOfRange, [&] { receive(group, -1); }),
               ContainsSubstring("receive: the source is -1"));
    CHECK_THAT(error_of(OutOfRange, [&] { send(x, group, 0, {.tag = 32768}); }),
               ContainsSubstring("the tag is 32768"));
    CHECK_THAT(error_of(OutOfRange, [&] { receive(group, 0, {.tag = -1}); }),
               ContainsSubstring("the tag is -1"));
    CHECK_THAT(error_of(InvalidArgument, [&] { receive(group, rank); }),
               ContainsSubstring("would wait for itself"));
}

}  // namespace
}  // namespace keel::distributed::testing
