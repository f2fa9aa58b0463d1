#include "distributed/job.hpp"

#include <algorithm>

namespace keel::distributed::testing {
namespace {

TEST_CASE_METHOD(Job, "arrays of every dtype are broadcast, scattered, gathered and sent") {
    for (const DType dtype : all_dtypes) {
        CAPTURE(dtype);
        const Array own = eval(array_of(rank, {size, 3}, dtype));
        const Array offer = rank == last ? own : Array();
        const Values roots = values_of(last, 3 * size, dtype);
        check_array(broadcast(offer, group, {.root = last}), {size, 3}, dtype, roots);
        const auto part = roots.begin() + (3 * rank);
        check_array(scatter(offer, group, {.root = last}), {1, 3}, dtype, {part, part + 3});

        Values joined;
        for (int each = 0; each < size; ++each) {
            std::ranges::copy(values_of(each, 3 * size, dtype), std::back_inserter(joined));
        }
        check_array(all_gather(own, group), {size * size, 3}, dtype, joined);
        const Array gathered = gather(own, group, {.root = last});
        CHECK(gathered.valid() == (rank == last));
        if (gathered.valid()) check_array(gathered, {size * size, 3}, dtype, joined);

        send(own, group, next);
        check_array(receive(group, previous), {size, 3}, dtype,
                    values_of(previous, 3 * size, dtype));
    }
}

TEST_CASE_METHOD(Job, "gathering undoes scattering along any axis of a view", "[quick]") {
    const Array whole = flip(transpose(eval(reshape(arange(70, float32), {7, 2, 5}))), 0);
    for (const int axis : {0, 1, 2, -1}) {
        CAPTURE(axis);
        const Array part = scatter(rank == 0 ? whole : Array(), group, axis);
        const std::int64_t length = whole.shape(axis);
        const std::int64_t first = (rank * (length / size)) + std::min<int>(rank, length % size);
        const std::int64_t count = (length / size) + (rank < length % size ? 1 : 0);
        check_same(moveaxis(part, {axis}, {0}),
                   moveaxis(whole, {axis}, {0})(slice(first, first + count)));
        check_same(all_gather(part, group, axis), whole);
        const Array gathered = gather(part, group, axis);
        if (rank == 0) check_same(gathered, whole);
    }
    check_same(broadcast(whole, group), whole);
    send(whole, group, next);
    check_same(receive(group, previous), whole);
}

TEST_CASE_METHOD(Job, "ranks may give different lengths to gather, or single values", "[quick]") {
    Values ragged;
    Values numbers;
    for (int each = 0; each < size; ++each) {
        ragged.insert(ragged.end(), each, each);
        numbers.emplace_back(each);
    }
    check_array(all_gather(full({1, rank}, rank), group, 1), {1, ragged.size()}, int64, ragged);
    check_array(all_gather(full({}, rank), group), {size}, int64, numbers);
    check_array(broadcast(full({}, rank + 7), group), {}, int64, {7});
}

TEST_CASE_METHOD(Job, "arrays without elements keep their shape and dtype", "[quick]") {
    const Array none = zeros({2 * size, 0}, int8);
    check_array(broadcast(rank == 0 ? none : Array(), group), {2 * size, 0}, int8, {});
    check_array(scatter(none, group), {2, 0}, int8, {});
    check_array(scatter(none, group, 1), {2 * size, 0}, int8, {});
    check_array(all_gather(none, group), {2 * size * size, 0}, int8, {});
    CHECK(gather(none, group, 1).valid() == (rank == 0));
    send(none, group, next);
    check_array(receive(group, previous), {2 * size, 0}, int8, {});
}

TEST_CASE_METHOD(Job, "an array of 32 axes goes through") {
    const Array deep = array_of(0, Shape::filled(max_ndim, 1), int32);
    check_same(broadcast(rank == 0 ? deep : Array(), group), deep);
    send(deep, group, next);
    check_same(receive(group, previous), deep);
}

TEST_CASE_METHOD(Job, "a result is in its operand's session, or else in the group's") {
    const Session other({.device = "cpu"});
    const Array x = ones({size}, float32, other);
    CHECK(all_gather(x, group).session() == other);
    CHECK(reduce_scatter(x, group).session() == other);
    CHECK(scatter(x, group).session() == other);
    CHECK(broadcast(rank == 0 ? x : Array(), group).session() ==
          (rank == 0 ? other : group.session()));
    send(x, group, next);
    CHECK(receive(group, previous).session() == group.session());
}

TEST_CASE_METHOD(Job, "arrays of over 2 GB go through every function", "[.full]") {
    const std::int64_t count = (std::int64_t{9} << 28) + 2;
    // It differs from window to window, so that a piece in the wrong place shows.
    const Array i = arange(count);
    const auto pattern = [&] { return astype(i + (i >> 20) + (i >> 28), uint8); };
    const auto is = [](const Array& x, const Array& y) { return all(x == y).item<bool>(); };
    const Array half = pattern()(slice(rank * count / 2, (rank + 1) * count / 2));
    REQUIRE(size == 2);
    CHECK(is(all_reduce(pattern(), group), pattern() * 2));
    CHECK(is(reduce_scatter(pattern(), group), half * 2));
    CHECK(is(broadcast(rank == 0 ? pattern() : Array(), group), pattern()));
    CHECK(is(scatter(rank == 0 ? pattern() : Array(), group), half));
    CHECK(is(all_gather(half, group), pattern()));
    // One part is itself over 2 GB.
    const Array most = pattern()(rank == 0 ? slice(0, 5) : slice(5, {}));
    if (const Array whole = gather(most, group); rank == 0) CHECK(is(whole, pattern()));
    if (rank == 0) send(pattern(), group, 1);
    if (rank == 1) CHECK(is(receive(group, 0), pattern()));
}

}  // namespace
}  // namespace keel::distributed::testing
