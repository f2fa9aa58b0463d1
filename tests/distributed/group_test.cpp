#include "distributed/job.hpp"

#include <cstdlib>
#include <optional>
#include <thread>

namespace keel::distributed::testing {
namespace {

TEST_CASE_METHOD(Job, "the world has the ranks that were started, and reports each", "[quick]") {
    if (const char* started = std::getenv("KEEL_TEST_RANKS"))
        CHECK(std::to_string(size) == started);
    CHECK(std::ssize(group.report().ranks) == size);
    const RankReport& own = group.report().ranks.at(rank);
    CHECK(own.device == group.session().device().id);
    CHECK(own.threads == group.session().device().threads);
    CHECK(own.host == group.report().ranks.front().host);
    CHECK_THAT(to_string(group.report()),
               ContainsSubstring("rank " + std::to_string(last) + "  " + own.host));
}

TEST_CASE_METHOD(Job, "a group of the application's communicator has its ranks, and outlives it") {
    MPI_Comm alternate = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &alternate);
    const Group half(alternate, group.session());
    MPI_Comm_free(&alternate);

    Values members;
    for (int each = last; each >= 0; --each) {
        if (each % 2 == rank % 2) members.emplace_back(each);
    }
    CHECK(half.session() == group.session());
    CHECK(members.at(half.rank()).real() == rank);
    check_array(all_gather(full({}, rank), half), {members.size()}, int64, members);
}

TEST_CASE_METHOD(Job, "a group's messages never meet the application's") {
    int mine = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    send(asarray({5}), group, next);
    CHECK(receive(group, previous).item<int>() == 5);
    MPI_Send(&rank, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(mine == previous);
}

TEST_CASE_METHOD(Job, "a communicator that no group can be made of is an error") {
    CHECK(error_of(StatusCode::InvalidArgument, [] { const Group none(MPI_COMM_NULL); }) ==
          "Group: the communicator is null");
    if (size != 2) return;
    MPI_Comm between = MPI_COMM_NULL;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, next, 1, &between);
    CHECK_THAT(error_of(StatusCode::InvalidArgument, [&] { const Group none(between); }),
               ContainsSubstring("intercommunicator"));
    MPI_Comm_free(&between);
}

TEST_CASE_METHOD(Job, "a rank leaves without waiting, and what it has sent still arrives") {
    if (size == 1) KEEL_SKIP("one rank leaves nobody behind");
    std::optional<Group> brief(std::in_place, MPI_COMM_WORLD, group.session());
    if (rank == last) {
        send(full({1 << 16}, 3, uint8), *brief, 0);
        brief.reset();
    }
    CHECK(all_reduce(full({}, brief ? 1 : 0), group).item<int>() == size - 1);
    for (int attempt = 0; attempt < 2 && brief; ++attempt) {
        CHECK_THAT(error_of(StatusCode::CommunicationError, [&] { barrier(*brief); }),
                   ContainsSubstring("barrier: rank " + std::to_string(last) + " has left"));
    }
    if (rank == 0) CHECK(receive(*brief, last)(-1).item<int>() == 3);
    barrier(group);
}

TEST_CASE_METHOD(Job, "groups that end give their communicators back") {
    // MPI numbers its communicators with the lowest numbers that are free.
    const auto spare_number = [] {
        MPI_Comm spare = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_SELF, &spare);
        const int number = MPI_Comm_c2f(spare) & 0xFFFF;
        MPI_Comm_free(&spare);
        return number;
    };
    const int before = spare_number();
    for (int i = 0; i < 40; ++i) barrier(Group(MPI_COMM_WORLD, group.session()));
    CHECK(spare_number() < before + 10);
}

TEST_CASE_METHOD(Job, "threads use groups of their own side by side") {
    const std::array groups{Group(MPI_COMM_WORLD, {.device = "cpu"}),
                            Group(MPI_COMM_WORLD, {.device = "cpu"})};
    std::array<int, 2> totals{};
    const auto add_up = [&](int which) {
        const Group& own = groups.at(which);
        for (int i = 0; i < 20; ++i) {
            totals.at(which) +=
                all_reduce(full({}, which + 1, int32, own.session()), own).item<int>();
        }
    };
    std::thread second(add_up, 1);
    add_up(0);
    second.join();
    CHECK(totals == std::array{20 * size, 40 * size});
}

}  // namespace
}  // namespace keel::distributed::testing
