#include "conformance/reference/checks.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace keel::reference {
namespace {

using Floats = std::vector<float>;

Floats ramp(std::size_t count) {
    Floats values(count);
    std::iota(values.begin(), values.end(), 0.0f);
    return values;
}

TEST_CASE("what was computed from borrowed memory keeps its values when that is refilled",
          "[buffers]") {
    Floats memory = ramp(12);
    const Session other = strict_session();
    std::vector<Array> results;
    {
        const Borrow borrow(memory);
        const Array x = borrow.array();
        Array written = x;
        written.at(0) = 100;
        results = {x, x * 2, sum(x), x(slice(3, 6)), written, x.to(other), eval(x + 1)};
        CHECK(written(0).item<float>() == 100);
        CHECK(memory == ramp(12));
    }
    std::ranges::fill(memory, -1.0f);
    CHECK(results[0].to_vector<float>() == ramp(12));
    CHECK(results[1](11).item<float>() == 22);
    CHECK(results[2].item<float>() == 66);
    CHECK(results[3].to_vector<float>() == Floats{3, 4, 5});
    CHECK(results[4](slice(2)).to_vector<float>() == Floats{100, 1});
    CHECK(results[5].to_vector<float>() == ramp(12));
    CHECK(results[6](11).item<float>() == 12);
}

TEST_CASE("a borrow and a copy follow strides of any sign, in every dtype", "[buffers][sampled]") {
    struct View {
        std::size_t first;
        Dims strides;
        std::vector<Number> places;
    };
    Random random(1);
    for (const DType dtype : sampled(every_dtype, "borrow")) {
        const Twin source = twin(random_table(random, dtype, {24}, Values::Spread));
        for (const View& view :
             {View{1, {}, {1, 2, 3, 4, 5, 6}}, View{0, {1, 2}, {0, 2, 4, 1, 3, 5}},
              View{2, {10, 1}, {2, 3, 4, 12, 13, 14}}, View{23, {-10, -3}, {23, 20, 17, 13, 10, 7}},
              View{5, {0, 2}, {5, 7, 9, 5, 7, 9}}}) {
            // Once at an address that no element may have.
            for (const std::size_t shift : {0, 1}) {
                std::vector<std::byte> memory(shift + (24 * itemsize(dtype)));
                eval_into(source.actual, &memory[shift], 24, dtype);
                const std::byte* const first = &memory[shift + (view.first * itemsize(dtype))];
                const HostView elements{first, dtype, {2, 3}, view.strides};
                const Array copy = asarray(elements);
                Borrow borrow(elements);
                const Table expected = picked(source.expected, {int64, {2, 3}, view.places});
                const Array x = borrow.array();
                check(x, expected, words("from", view.first, "shifted by", shift));
                borrow.end();
                std::ranges::fill(memory, std::byte{0});
                check(x, expected, words("afterwards, from", view.first));
                check(copy, expected, words("copied, from", view.first));
            }
        }
    }
}

TEST_CASE("a borrow takes 0-d and empty arrays, and any byte as a bool", "[buffers]") {
    const double number = 2.5;
    CHECK(Borrow({&number, float64}).array().item<double>() == 2.5);
    CHECK(Borrow({nullptr, int8, {3, 0}}).array().shape() == Shape{3, 0});
    const std::array<std::uint8_t, 3> bytes{0, 2, 255};
    CHECK(sum(Borrow({bytes.data(), bool_, {3}}).array()).item<int>() == 2);
}

TEST_CASE("a borrow refuses what describes no elements, and use after its end", "[buffers]") {
    using enum StatusCode;
    const Floats memory = ramp(6);
    const auto borrowing = [](const HostView& view) {
        return [view] { const Borrow borrow(view); };
    };
    check_error(InvalidArgument, {"Borrow", "null"}, borrowing({nullptr, float32, {2}}));
    check_error(InvalidArgument, {"Borrow", "-2"}, borrowing({memory.data(), float32, {-2}}));
    check_error(InvalidArgument, {"Borrow", "2 axes", "1 strides"},
                borrowing({memory.data(), float32, {2, 3}, {1}}));
    check_error(InvalidArgument, {"Borrow", "stride"},
                borrowing({memory.data(), float32, {3}, {INT64_MIN}}));
    Borrow borrow(memory);
    borrow.end();
    borrow.end();
    check_error(InvalidArgument, {"Borrow", "ended"}, [&] { borrow.array(); });
}

TEST_CASE("eval_into gives the elements of each kind of result", "[buffers]") {
    const Array x = asarray(Floats{3, 1, 2, 0}, {2, 2});
    Array written = x;
    written.at(1, 1) = 9;
    const std::vector<std::pair<Array, Floats>> cases{
        {x, {3, 1, 2, 0}},
        {x * 2, {6, 2, 4, 0}},
        {transpose(x), {3, 2, 1, 0}},
        {full({2}, 7), {7, 7}},
        {sum(x, 0), {5, 1}},
        {matmul(x, x), {11, 3, 6, 2}},
        {keel::concat({x(1), x(0)}), {2, 0, 3, 1}},
        {cumulative_sum(ravel(x)), {3, 4, 6, 6}},
        {argsort(ravel(x)), {3, 1, 2, 0}},
        {ravel(x)(asarray({2, 2})), {2, 2}},
        {written, {3, 1, 2, 9}},
        {zeros({0}), {}},
    };
    for (const auto& [array, expected] : cases) {
        Floats memory(expected.size() + 2, -1);
        eval_into(array, std::span(memory).subspan(1, expected.size()));
        CHECK(Floats(memory.begin() + 1, memory.end() - 1) == expected);
        CHECK((memory.front() == -1 && memory.back() == -1));
        std::ranges::fill(memory, -1.0f);
        CHECK(array.to_vector<float>() == expected);
    }
}

TEST_CASE("eval_into reports a wrong size, a lost imaginary part and a bad index", "[buffers]") {
    Floats memory(2);
    check_error(StatusCode::InvalidArgument, {"eval_into", "2 elements", "(3,)"},
                [&] { eval_into(ones({3}), memory); });
    check_error(StatusCode::InvalidArgument, {"eval_into", "null"},
                [&] { eval_into(ones({3}), nullptr, 3, float32); });
    check_error(StatusCode::InvalidType, {"eval_into", "complex64"},
                [&] { eval_into(ones({2}, complex64), memory); });
    const Array picked = asarray(ramp(3))(asarray({0, 5}));
    for (const Array& array : {picked, cumulative_sum(picked), eval(picked)}) {
        check_error(StatusCode::OutOfRange, {"5"}, [&] { eval_into(array, memory); });
    }
}

TEST_CASE("a guard's elements stay as they are when the array changes or goes", "[buffers]") {
    Array x = asarray(ramp(6));
    const ReadGuard whole(x);
    const ReadGuard part(x(slice(4, {})));
    x.at(5) = -1;
    x += 1;
    CHECK(x.to_vector<float>() == Floats{1, 2, 3, 4, 5, 0});
    x = Array();
    eval(full({6}, 9, float32));
    CHECK(std::ranges::equal(whole.elements<float>(), ramp(6)));
    CHECK(std::ranges::equal(part.elements<float>(), Floats{4, 5}));
    check_error(StatusCode::InvalidType, {"ReadGuard", "float32", "int32"},
                [&] { whole.elements<std::int32_t>(); });
}

TEST_CASE("a guard of borrowed memory outlives the borrow", "[buffers]") {
    Floats memory = ramp(6);
    const ReadGuard guard(Borrow(memory).array());
    std::ranges::fill(memory, -1.0f);
    CHECK(std::ranges::equal(guard.elements<float>(), ramp(6)));
}

TEST_CASE("a guard gives a view in row-major order, or with strides that lead to the same",
          "[buffers]") {
    const Array x = flip(transpose(asarray(ramp(6), {2, 3})), 0);
    const Floats expected{2, 5, 1, 4, 0, 3};
    const ReadGuard dense(x);
    CHECK(std::ranges::equal(dense.elements<float>(), expected));
    CHECK(dense.view().strides == Dims{2, 1});
    const ReadGuard strided(x, {.strided = true});
    const HostView& view = strided.view();
    for (int i = 0; i < 6; ++i) {
        const std::int64_t place = (i / 2 * view.strides[0]) + (i % 2 * view.strides[1]);
        CHECK(static_cast<const float*>(view.data)[place] == expected[i]);
    }
    const ReadGuard none(zeros({0, 2}, float32));
    CHECK(none.elements<float>().empty());
}

}  // namespace
}  // namespace keel::reference
