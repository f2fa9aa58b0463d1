#include "distributed/transport.hpp"

#include "distributed/job.hpp"

#include <thread>

namespace keel::distributed::testing {
namespace {

using Numbers = std::vector<std::int32_t>;

transport::Source from(const Numbers& numbers) {
    return std::as_bytes(std::span(numbers));
}

transport::Target into(Numbers& numbers) {
    return std::as_writable_bytes(std::span(numbers));
}

Numbers run(std::size_t first, std::size_t end, int factor = 1) {
    Numbers numbers;
    for (std::size_t i = first; i < end; ++i) numbers.push_back(static_cast<int>(i + 1) * factor);
    return numbers;
}

TEST_CASE_METHOD(Job, "what is larger than a window goes in several, wherever the parts end") {
    Communicator ranks(MPI_COMM_WORLD, GENERATE(16, 48));
    std::vector<std::int64_t> lengths{29, 0, 3, 13};
    lengths.resize(size, 4);
    if (size == 2) lengths[1] = 7;
    const transport::Cuts cuts = transport::cuts_of(lengths, 4);
    const Numbers whole = run(0, cuts.back() / 4);
    const Numbers part = run(cuts[rank] / 4, cuts[rank + 1] / 4);
    const Numbers on_root = rank == last ? whole : Numbers();
    const Reducer sum(Reduction::Sum, int32);

    Numbers result = whole;
    transport::all_reduce(ranks, into(result), sum);
    CHECK(result == run(0, whole.size(), size));

    result = Numbers(part.size());
    transport::reduce_scatter(ranks, from(whole), into(result), cuts, sum);
    CHECK(result == run(cuts[rank] / 4, cuts[rank + 1] / 4, size));

    result = Numbers(part.size());
    transport::scatter(ranks, from(on_root), into(result), cuts, last);
    CHECK(result == part);

    result = Numbers(whole.size());
    transport::all_gather(ranks, from(part), into(result), cuts);
    CHECK(result == whole);

    result = Numbers(on_root.size());
    transport::gather(ranks, from(part), into(result), cuts, last);
    CHECK(result == on_root);

    result = Numbers(whole.size());
    transport::broadcast(ranks, from(on_root), into(result), last);
    if (rank != last) CHECK(result == whole);

    result = Numbers(whole.size());
    transport::post(ranks, from(whole), next, 0, ranks.outbox().add(nullptr, 0).requests);
    transport::receive(ranks, into(result), previous, 0);
    CHECK(result == whole);
    while (!ranks.try_close()) std::this_thread::yield();
}

}  // namespace
}  // namespace keel::distributed::testing
