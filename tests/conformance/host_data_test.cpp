#include "conformance/reference/checks.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <dlfcn.h>

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

TEST_CASE("asarray takes numbers, lists, rows and containers", "[host][quick]") {
    check(asarray(2.5F), {float32, {}, {2.5}});
    check(asarray(true), {bool_, {}, {1}});
    check(asarray({7}), {int32, 1, {7}});
    check(asarray({1.0, 2.0}), {float64, 2, {1, 2}});
    check(asarray({{1, 2, 3}, {4, 5, 6}}), {int32, {2, 3}, {1, 2, 3, 4, 5, 6}});
    check(asarray(std::vector<std::int16_t>{-1, 2}), {int16, 2, {-1, 2}});
    check(asarray(std::vector<bool>{true, false, true}), {bool_, 3, {1, 0, 1}});
    check(asarray(std::vector<float>{}), {float32, 0});
    check(asarray(std::vector<bool>{}), {bool_, 0});
    const std::array<std::uint64_t, 3> values{1, 2, UINT64_MAX};
    check(asarray(values), {uint64, 3, {1, 2, UINT64_MAX}});
    check(asarray(std::span(values).first(2)), {uint64, 2, {1, 2}});
}

TEST_CASE("asarray reshapes or converts when asked", "[host]") {
    const std::vector<int> values{0, 1, 2, 3, 4, 5};
    check(asarray(values, {2, 3}), counting(int32, {2, 3}));
    check(asarray(values, {-1, 2}), counting(int32, {3, 2}));
    check(asarray(values, float32), counting(float32, 6));
    check(asarray({-1.5, 2.9, 1e9}, int8), {int8, 3, {-1, 2, 127}});
    check(asarray({0.0, 0.5}, bool_), {bool_, 2, {0, 1}});
}

TEST_CASE("asarray copies at the call", "[host]") {
    std::vector<int> values{1, 2, 3};
    const Array same = asarray(values);
    const Array converted = asarray(values, float64);
    values.assign(3, -1);
    check(same, {int32, 3, {1, 2, 3}});
    check(converted, {float64, 3, {1, 2, 3}});
}

TEST_CASE("edge values of every dtype come back as they went in", "[host]") {
    for (const DType dtype : every_dtype) check(upload(edge_values(dtype)), edge_values(dtype));
}

TEST_CASE("std::complex, Float16 and BFloat16 go in and come out", "[host]") {
    using Narrow = std::complex<float>;
    using Wide = std::complex<double>;
    check(asarray(Narrow(1, 2)), {complex64, {}, {1}, {2}});
    check(asarray({{Wide(1, 2)}, {Wide(3, 4)}}), {complex128, {2, 1}, {1, 3}, {2, 4}});
    check(asarray(std::vector<Narrow>{}), {complex64, 0});
    check(asarray({Float16(1.5), Float16(-2)}), {float16, 2, {1.5, -2}});
    check(asarray(std::array{BFloat16(0x1p100)}), {bfloat16, 1, {0x1p100}});
    check(asarray({Wide(0.1, -0.1)}, complex64), {complex64, 1, {0.1F}, {-0.1F}});
    check(asarray({Float16(3)}, complex128), {complex128, 1, {3}, {0}});

    const Array z = asarray(std::vector<Wide>{{0.1, 2}, {0, -3}, {0, 0}});
    CHECK(z(0).item<Wide>() == Wide(0.1, 2));
    CHECK(flip(z).to_vector<Narrow>() == std::vector<Narrow>{{0, 0}, {0, -3}, {0.1F, 2}});
    CHECK(z.to_vector<bool>() == std::vector{true, true, false});
    CHECK(asarray(7).item<Narrow>() == Narrow(7, 0));
    CHECK(asarray(0.1).item<Float16>().bits() == 0x2E66);
    CHECK(asarray(Float16(0.1)).item<BFloat16>().bits() == 0x3DCD);
    CHECK(asarray(BFloat16(-1e6)).item<std::int16_t>() == INT16_MIN);
    CHECK(asarray(Float16(0.1)).item<double>() == 0x1.998p-4);
}

TEST_CASE("asarray of an array keeps its dtype and session, unless told", "[host]") {
    const Session other;
    const Array x = asarray({1.5, -2.5}, float32, other);
    check(asarray(x), {float32, 2, {1.5, -2.5}});
    check(asarray(flip(x), int8), {int8, 2, {-2, 1}});
    CHECK(asarray(x, int8).session() == other);
    Array moved = asarray(x, {}, Session::current());
    CHECK(moved.session() == Session::current());
    moved.at(0) = 0;
    check(x, {float32, 2, {1.5, -2.5}});
    check_error(StatusCode::InvalidArgument, {}, [] { asarray(Array()); });
}

TEST_CASE("raw memory need not be aligned, and any byte but zero is true", "[host]") {
    alignas(4) const std::array<std::uint8_t, 5> bytes{0, 2, 2, 2, 2};
    check(asarray({&bytes[1], 1, uint32}), {uint32, 1, {0x02020202}});
    const Array truths = asarray({bytes.data(), 2, bool_});
    check(astype(truths, int32), {int32, 2, {0, 1}});
    check(!truths, {bool_, 2, {1, 0}});
}

TEST_CASE("host data that does not match its shape is an error", "[host]") {
    const std::vector<int> six(6);
    check_error(invalid, {"asarray", "(4, 2)"}, [&] { asarray(six, {4, 2}); });
    check_error(invalid, {"asarray"}, [] { asarray({{1, 2}, {3}}); });
    check_error(invalid, {"asarray", "(-6,)"}, [&] { asarray({six.data(), -6, int32}); });
    check_error(invalid, {"asarray"}, [] { asarray({nullptr, 6, int32}); });
}

TEST_CASE("an array describes itself", "[host]") {
    const Array x = zeros({2, 3, 4}, uint16);
    CHECK(x.dtype() == uint16);
    CHECK(x.shape() == Shape(2, 3, 4));
    CHECK(x.ndim() == 3);
    CHECK(x.size() == 24);
    CHECK(x.shape(0) == 2);
    CHECK(x.shape(-1) == 4);
    CHECK(zeros({}).size() == 1);
    check_error(invalid_axis, {"3"}, [&] { x.shape(3); });
    check_error(invalid_axis, {"-4"}, [&] { x.shape(-4); });
}

TEST_CASE("reads convert as astype does", "[host][quick]") {
    const Array x = asarray({{-1.5, 0.0}, {300.7, std::numeric_limits<double>::quiet_NaN()}});
    CHECK(x.to_vector<int>() == std::vector{-1, 0, 300, 0});
    CHECK(transpose(x).to_vector<std::uint8_t>() == std::vector<std::uint8_t>{0, 255, 0, 0});
    CHECK(x.to_vector<bool>() == std::vector{true, false, true, true});
    CHECK(x(1, 0).item<float>() == 300.7F);
    CHECK(x(1, 0).item<std::int8_t>() == 127);
    CHECK(full({1, 1}, INT64_MAX).item<std::int64_t>() == INT64_MAX);
    CHECK(zeros({2, 0}).to_vector<float>().empty());
}

TEST_CASE("copy_to fills its destination and nothing beside it", "[host]") {
    std::array<float, 5> memory{9, 9, 9, 9, 9};
    (flip(arange(3)) + 1).copy_to(std::span<float>(memory).subspan(1, 3));
    CHECK(memory == std::array<float, 5>{9, 3, 2, 1, 9});
    check_error(StatusCode::InvalidArgument, {"copy_to", "5"},
                [&] { arange(3).copy_to<float>(memory); });
    check_error(StatusCode::InvalidArgument, {"copy_to", "5"},
                [&] { arange(6).copy_to<float>(memory); });
}

TEST_CASE("only an array of one element has an item or a truth", "[host]") {
    CHECK(static_cast<bool>(all(arange(1, 4) > 0)));
    CHECK_FALSE(static_cast<bool>(zeros(1)));
    check_error(StatusCode::InvalidArgument, {"item", "(2,)"}, [] { ones(2).item<int>(); });
    check_error(StatusCode::InvalidArgument, {"item", "(0,)"}, [] { ones(0).item<int>(); });
    check_error(StatusCode::InvalidArgument, {"(2,)"},
                [] { static_cast<void>(static_cast<bool>(ones(2))); });
}

TEST_CASE("reading more than memory can hold is an error, and harms nothing", "[host]") {
    if (dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr) {
        KEEL_SKIP("a sanitizer aborts where operator new would throw");
    }
    const Array x = arange(std::int64_t{1} << 50);
    check_error(StatusCode::OutOfMemory, {}, [&] { x.to_vector<std::int64_t>(); });
    check(x(slice(5, 7)), {int64, 2, {5, 6}});
}

TEST_CASE("a handle to nothing can be copied and assigned, and throws on any other use", "[host]") {
    Array x = arange(3);
    const Array taken = std::move(x);
    Array nothing = x;  // NOLINT(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
    CHECK_FALSE(nothing.valid());
    const std::vector<std::function<void()>> uses{[&] { nothing.dtype(); },
                                                  [&] { nothing.shape(); },
                                                  [&] { nothing.size(); },
                                                  [&] { nothing.ndim(); },
                                                  [&] { nothing.session(); },
                                                  [&] { nothing.item<int>(); },
                                                  [&] { nothing.to_vector<int>(); },
                                                  [&] { nothing.to(taken.session()); },
                                                  [&] { nothing(0); },
                                                  [&] { nothing.at(0) = 1; },
                                                  [&] { nothing += 1; },
                                                  [&] { eval(nothing); },
                                                  [&] { explain(nothing); },
                                                  [&] { sum(nothing); },
                                                  [&] { reshape(nothing, 1); },
                                                  [&] { keel::concat({taken, nothing}); },
                                                  [&] { zeros_like(nothing); },
                                                  [&] { astype(nothing, int8); },
                                                  [&] { where(nothing, 1, 2); },
                                                  [&] { matmul(taken, nothing); }};
    for (std::size_t i = 0; i < uses.size(); ++i) {
        check_error(StatusCode::InvalidArgument, {}, uses[i], words("use", i));
    }
    nothing = taken;
    check(nothing, {int64, 3, {0, 1, 2}});
}

TEST_CASE("to moves a value to another session, and a result stays with its first operand",
          "[host]") {
    const Session other;
    const Array x = asarray({1, 2, 3}) * 2;
    Array moved = flip(x).to(other);
    CHECK(moved.session() == other);
    CHECK(x.session() == Session::current());
    CHECK((moved + x).session() == other);
    CHECK((x + moved).session() == Session::current());
    CHECK(ones_like(moved).session() == other);
    moved.at(0) = 0;
    check(moved + x, {int32, 3, {2, 8, 8}});
    check(x, {int32, 3, {2, 4, 6}});
}

}  // namespace
}  // namespace keel::reference
