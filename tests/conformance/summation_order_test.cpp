#include "conformance/reference/checks.hpp"
#include "conformance/reference/reductions.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <vector>

namespace keel::reference {
namespace {

/// The rounded reductions have the same bits for a view as for its copy, and in each of the
/// sessions. They are also those of the balanced tree.
void check_bits(const std::vector<Session>& sessions, DType dtype, const Shape& shape,
                const Dims& axes, Layout layout) {
    Random random(1);
    for (const char* function_name : {"sum", "prod", "var"}) {
        const Reduction& tested = reduction(function_name);
        const Values values = tested.name == "prod" ? Values::NearOne : Values::Spread;
        const Twin x = sample(random, dtype, shape, values, layout, sessions.front());
        const std::string context = words(tested.name, shape, "over", axes, name(layout));
        const Table of_copy = download(tested.tested(upload(x.expected), axes, false));
        for (const Session& session : sessions) {
            check(tested.tested(x.actual.to(session), axes, false), of_copy, context);
        }
        if (tested.name != "var") {
            check_no_problem(difference(of_copy, reduce(tested, x.expected, axes)), context);
        }
    }
}

TEST_CASE("a float sum pairs its elements the same way in rows and columns", "[summation][quick]") {
    const std::vector sessions{Session::current()};
    check_bits(sessions, float32, {3, 301}, 1, Layout::Transposed);
    check_bits(sessions, float64, {37, 19}, 0, Layout::Reversed);
}

TEST_CASE("the order of a float sum is fixed for every length", "[summation]") {
    const std::vector sessions{Session::current()};
    std::vector<std::int64_t> lengths{127, 128, 129, 255, 256, 257, 511, 513, 1023, 1025, 1537};
    for (std::int64_t length = 1; length <= 70; ++length) lengths.push_back(length);
    for (const DType dtype : {float32, float64}) {
        for (const std::int64_t length : lengths) {
            check_bits(sessions, dtype, {5, length}, 1, Layout::Transposed);
            check_bits(sessions, dtype, {length, 5}, 0, Layout::Offset);
        }
    }
}

TEST_CASE("a float sum has the same bits for a view as for its copy", "[summation]") {
    const std::vector sessions{Session::current()};
    for (const Layout layout : all_layouts) {
        for (const Dims& axes :
             {Dims(0), Dims(1), Dims(2), Dims(0, 1), Dims(2, 0), Dims(0, 1, 2)}) {
            check_bits(sessions, float32, {7, 11, 19}, axes, layout);
        }
    }
}

TEST_CASE("a sum of sums is rounded twice", "[summation]") {
    Random random(2);
    const Array x = sample(random, float32, {9, 7, 11}, Values::Spread).actual;
    check(sum(sum(x, 2), 1), download(sum(eval(sum(x, 2)), 1)));
    check(sum(x * 0.1, 1), download(sum(eval(x * 0.1), 1)));
}

TEST_CASE("a float sum has the same bits for any number of threads", "[summation][large]") {
    const std::vector sessions{strict_session(1), strict_session(2), strict_session(3),
                               strict_session(8)};
    check_bits(sessions, float32, 262'147, 0, Layout::Offset);
    check_bits(sessions, float64, 65'536, 0, Layout::Reversed);
    check_bits(sessions, float32, {3, 44'001}, 1, Layout::Transposed);
    check_bits(sessions, float32, {44'001, 3}, 0, Layout::Pending);
    check_bits(sessions, float64, {4'099, 33}, 0, Layout::Padded);
    check_bits(sessions, float32, {67, 2'051}, 0, Layout::Transposed);
    check_bits(sessions, float32, {367, 359}, {0, 1}, Layout::Transposed);
    check_bits(sessions, float32, {367, 359}, {0, 1}, Layout::SameRows);
    check_bits(sessions, float64, {37, 61, 59}, {0, 2}, Layout::Stepped);
}

}  // namespace
}  // namespace keel::reference
