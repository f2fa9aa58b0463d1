#include "distributed/job.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace keel::distributed::testing {
namespace {

using enum Reduction;

Values reduced(Reduction reduction, int ranks, std::int64_t count, DType dtype) {
    Values result = values_of(0, count, dtype);
    for (int rank = 1; rank < ranks; ++rank) {
        for (std::int64_t i = 0; i < count; ++i) {
            const std::complex<double> value = value_at(rank, i, dtype);
            if (reduction == Sum) result[i] += value;
            if (reduction == Prod) result[i] *= value;
            if (reduction == Min) result[i] = std::min(result[i].real(), value.real());
            if (reduction == Max) result[i] = std::max(result[i].real(), value.real());
            if (dtype == bool_) result[i] = std::min(result[i].real(), 1.0);
        }
    }
    return result;
}

TEST_CASE_METHOD(Job, "all_reduce and reduce_scatter take every dtype and reduction") {
    for (const DType dtype : all_dtypes) {
        for (const Reduction reduction : {Sum, Prod, Min, Max}) {
            if ((dtype == complex64 || dtype == complex128) && reduction > Prod) continue;
            CAPTURE(dtype, reduction);
            const std::int64_t count = 2 * size * 35;
            const Array x = eval(array_of(rank, {2 * size, 35}, dtype));
            const Values whole = reduced(reduction, size, count, dtype);
            check_array(all_reduce(x, group, {reduction}), x.shape(), dtype, whole);
            const auto part = whole.begin() + (70 * rank);
            check_array(reduce_scatter(x, group, {reduction}), {2, 35}, dtype, {part, part + 70});
            check_array(x, x.shape(), dtype, values_of(rank, count, dtype));
        }
    }
}

TEST_CASE_METHOD(Job, "reductions take views, single values and no values", "[quick]") {
    const int triangle = size * (size + 1) / 2;
    const Array base = eval(reshape(arange(24, float32), {4, 6}));
    const Array own = eval(base * (rank + 1));
    const auto view = [](const Array& x) {
        return transpose(x(slice({}, {}, -1), slice(1, 6, 2)));
    };
    check_same(all_reduce(view(own), group), view(base * triangle));
    check_same(all_reduce(broadcast_to(own(1), {2, 6}), group),
               broadcast_to(base(1), {2, 6}) * triangle);
    check_array(all_reduce(full({}, rank + 1), group), {}, int64, {1.0 * triangle});
    check_array(all_reduce(zeros({0, 3}), group), {0, 3}, float64, {});
    check_array(reduce_scatter(zeros({size, 0}), group), {1, 0}, float64, {});

    const int first = (rank * (6 / size)) + std::min(rank, 6 % size);
    const int length = (6 / size) + (rank < 6 % size ? 1 : 0);
    check_same(reduce_scatter(own, group, -1),
               base(slice(), slice(first, first + length)) * triangle);
    check_same(reduce_scatter(own(slice(1, 2)), group),
               base(slice(1, rank == 0 ? 2 : 1)) * triangle);
}

TEST_CASE_METHOD(Job, "each array of a list is reduced", "[quick]") {
    const std::vector results = all_reduce({full({2}, rank), full({}, -0.5 * rank)}, group, {Max});
    CHECK(results.size() == 2);
    check_array(results.at(0), {2}, int64, Values(2, last));
    check_array(results.at(1), {}, float64, {0});
    CHECK(all_reduce(std::vector<Array>(), group).empty());
}

TEST_CASE_METHOD(Job, "integers wrap, and unsigned ones keep their order") {
    // Long enough for MPI's vector code.
    CHECK(all_reduce(full({300}, 200, uint8), group).to_vector<int>() ==
          std::vector(300, 200 * size % 256));
    CHECK(all_reduce(full({300}, 30'000, int16), group).to_vector<std::int16_t>() ==
          std::vector(300, static_cast<std::int16_t>(30'000 * size)));
    const std::uint64_t own = rank == last ? std::numeric_limits<std::uint64_t>::max() : 1;
    CHECK(all_reduce(asarray({own}), group, {Max}).item<std::uint64_t>() == ~std::uint64_t{0});
    CHECK(all_reduce(asarray({own}), group, {Min}).item<std::uint64_t>() == (size > 1 ? 1 : own));
}

TEST_CASE_METHOD(Job, "any rank's NaN wins, and all ranks get the same zero") {
    std::vector<double> own(size, 1);
    own[rank] = std::numeric_limits<double>::quiet_NaN();
    for (const DType dtype : {float16, float32, float64}) {
        CHECK(all(isnan(all_reduce(asarray(own, dtype), group, {Min}))).item<bool>());
        CHECK(all(isnan(all_reduce(asarray(own, dtype), group, {Max}))).item<bool>());
    }
    const Array zero = asarray({rank == 0 ? -0.0 : 0.0});
    CHECK(std::signbit(all_reduce(zero, group, {Min}).item<double>()));
    CHECK(std::signbit(all_reduce(zero, group, {Max}).item<double>()) == (size == 1));
}

TEST_CASE_METHOD(Job, "halves are summed in float32, and rounded once") {
    // No sum of 60,000 and another positive term is a float16.
    const double own = rank < 2 ? 60'000 : -30'000;
    const double expected = std::array<double, 4>{60'000, HUGE_VAL, HUGE_VAL, 60'000}.at(last);
    CHECK(all_reduce(full({}, own, float16), group).item<double>() == expected);
}

TEST_CASE_METHOD(Job, "on the CPU, all_reduce computes its operand straight into its result") {
    const Session session({.device = "cpu"});
    const Array x = eval(arange(1 << 16, float32, session));
    const Stats before = session.stats();
    const Array result = eval(all_reduce(x * 2 + 1, group));
    const Stats after = session.stats();
    CHECK(result.session() == session);
    CHECK(after.launches - before.launches == 1);
    CHECK(after.bytes_allocated - before.bytes_allocated == 4 << 16);
    CHECK(after.transfers == before.transfers);
    CHECK(result(-1).item<int>() == size * ((2 << 16) - 1));
}

}  // namespace
}  // namespace keel::distributed::testing
