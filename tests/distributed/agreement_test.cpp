#include "distributed/job.hpp"

#include <functional>
#include <utility>

namespace keel::distributed::testing {
namespace {

using enum StatusCode;

// The last rank is the odd one out.
struct Dispute : Job {
    bool is_odd = rank == last;
    Array x = zeros({3, 4}, float32);

    template <typename Step>
    void check_dispute(const std::string& topic, const Step& step) const {
        CHECK_THAT(common_error(topic == "dtype" ? InvalidType : InvalidArgument, step),
                   ContainsSubstring("the ranks disagree on the " + topic + ":"));
    }

    template <typename Step>
    void check_failure(StatusCode code, const std::string& cause, const Step& step) const {
        CHECK_THAT(common_error(code, step),
                   ContainsSubstring(": on rank " + std::to_string(last) + ": ") &&
                       ContainsSubstring(cause));
    }
};

TEST_CASE_METHOD(Dispute, "a dispute's error shows who called what") {
    if (size == 1) KEEL_SKIP("one rank cannot disagree");
    const std::array others{"rank 0 calls", "ranks 0 and 1 call", "ranks 0, 1 and 2 call"};
    CHECK(common_error(InvalidArgument, [&] { all_reduce(is_odd ? transpose(x) : x, group); }) ==
          "the ranks disagree on the shape:\n  " + std::string(others.at(size - 2)) +
              " all_reduce(float32 (3, 4), sum)\n  rank " + std::to_string(last) +
              " calls all_reduce(float32 (4, 3), sum)");
}

TEST_CASE_METHOD(Dispute, "ranks that disagree on a shape or a dtype all get one error") {
    if (size == 1) KEEL_SKIP("one rank cannot disagree");
    const std::array<std::pair<std::string, Array>, 4> oddities{
        {{"shape", zeros({3, 5}, float32)},
         {"shape", zeros({3, 4, 1}, float32)},
         {"shape", zeros({}, float32)},
         {"dtype", zeros({3, 4}, int32)}}};
    for (const auto& [topic, odd] : oddities) {
        CAPTURE(odd.shape());
        const Array own = is_odd ? odd : x;
        check_dispute(topic, [&] { all_reduce(own, group); });
        check_dispute(topic, [&] { all_reduce({x, own}, group); });
        check_dispute(topic, [&] { all_gather(own, group); });
        check_dispute(topic, [&] { gather(own, group); });
        check_dispute(topic, [&] { broadcast(own, group); });
        check_dispute(topic, [&] { scatter(own, group); });
        if (odd.ndim() > 0) check_dispute(topic, [&] { reduce_scatter(own, group); });
    }
    // Both would travel as float32.
    check_dispute("dtype", [&] { all_reduce(is_odd ? astype(x, float16) : x, group); });
}

TEST_CASE_METHOD(Dispute, "so do ranks that disagree on the operation or on an option") {
    if (size == 1) KEEL_SKIP("one rank cannot disagree");
    const std::vector<std::function<void()>> calls{
        [&] { all_reduce(x, group); },     [&] { all_reduce({x, x}, group); },
        [&] { reduce_scatter(x, group); }, [&] { all_gather(x, group); },
        [&] { gather(x, group); },         [&] { broadcast(x, group); },
        [&] { scatter(x, group); },        [&] { barrier(group); }};
    for (const auto& usual : calls) {
        for (const auto& odd : calls) {
            if (&odd != &usual) check_dispute("operation", is_odd ? odd : usual);
        }
    }
    const int odd = is_odd ? 1 : 0;
    check_dispute("reduction", [&] { all_reduce(x, group, {static_cast<Reduction>(odd)}); });
    check_dispute("root", [&] { broadcast(x, group, {.root = odd}); });
    check_dispute("axis", [&] { all_gather(x, group, odd); });
    check_dispute("axis", [&] { scatter(rank == 0 ? x : Array(), group, odd); });
    check_dispute("axis", [&] { reduce_scatter(x, group, odd); });
    check_dispute("number of arrays", [&] { all_reduce(std::vector(odd, x), group); });
}

TEST_CASE_METHOD(Dispute, "an axis is the same from either end") {
    const int axis = is_odd ? -1 : 1;
    CHECK(all_gather(scatter(rank == 0 ? x : Array(), group, axis), group, axis).shape() ==
          x.shape());
    CHECK(reduce_scatter(x, group, axis).shape(0) == 3);
}

TEST_CASE_METHOD(Dispute, "a dispute over a list names the array") {
    if (size == 1) KEEL_SKIP("one rank cannot disagree");
    CHECK_THAT(common_error(InvalidArgument, [&] { all_reduce({x, x, is_odd ? x(0) : x}, group); }),
               ContainsSubstring("all_reduce(float32 (4,), at index 2 of a list, sum)"));
}

TEST_CASE_METHOD(Dispute, "one rank's bad argument is every rank's error", "[quick]") {
    const Array nothing = is_odd ? Array() : x;
    check_failure(InvalidArgument, "empty handle", [&] { all_reduce(nothing, group); });
    check_failure(InvalidArgument, "empty handle", [&] { all_gather(nothing, group); });
    check_failure(InvalidArgument, "empty handle", [&] { scatter(nothing, group, 0, {last}); });
    check_failure(OutOfRange, "the root is -1", [&] { gather(x, group, 0, {is_odd ? -1 : 0}); });
    check_failure(OutOfRange, "the root is 9", [&] { broadcast(x, group, {is_odd ? 9 : 0}); });
    check_failure(InvalidAxis, "axis 2 is out of range for shape (3, 4)",
                  [&] { reduce_scatter(x, group, is_odd ? 2 : 0); });
    check_failure(InvalidAxis, "axis -3", [&] { scatter(x, group, -3, {last}); });
    check_failure(InvalidType, "max does not take complex64",
                  [&] { all_reduce(is_odd ? astype(x, complex64) : x, group, {Reduction::Max}); });
    check_failure(InvalidArgument, "77 is no Reduction",
                  [&] { all_reduce(x, group, {static_cast<Reduction>(is_odd ? 77 : 0)}); });
}

TEST_CASE_METHOD(Dispute, "so is what only its evaluation finds") {
    if (size == 1) KEEL_SKIP("one rank finds it at the read");
    const auto own = [&] { return is_odd ? with_bad_index() : zeros({2}); };
    check_failure(OutOfRange, "9", [&] { all_reduce(own(), group); });
    check_failure(OutOfRange, "9", [&] { all_gather(own(), group); });
    check_failure(OutOfRange, "9", [&] { broadcast(own(), group, {last}); });
}

TEST_CASE_METHOD(Dispute, "so is its lack of memory for a result") {
    if (size == 1) KEEL_SKIP("one rank needs no more memory");
    const Session session(
        {.device = "cpu", .threads = 1, .memory_limit = is_odd ? 4 << 20 : 1 << 30});
    const Array part = zeros({3 << 20}, uint8, session);
    const Array whole = zeros({32 << 20}, uint8, session);
    check_failure(OutOfMemory, "memory", [&] { all_gather(part, group); });
    check_failure(OutOfMemory, "memory", [&] { all_reduce(whole, group); });
    check_failure(OutOfMemory, "memory", [&] { broadcast(whole, group); });
    check_failure(OutOfMemory, "memory", [&] { scatter(whole, group); });
}

TEST_CASE_METHOD(Job, "a gradient through another rank is an error, never a silent zero") {
    const auto through = [&](const Array& x) { return sum(all_reduce(x * x, group)); };
    CHECK_THAT(common_error(Unsupported, [&] { grad(through)(ones({2})); }),
               ContainsSubstring("all_reduce: on rank 0: no gradient flows between ranks"));
    const auto beside = [&](const Array& x) {
        return sum(x * all_reduce(stop_gradient(x), group));
    };
    check_array(all_reduce(grad(beside)(ones({1})), group), {1}, float64, {1.0 * size * size});
}

}  // namespace
}  // namespace keel::distributed::testing
