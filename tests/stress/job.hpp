#pragma once

#include <keel/keel.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace keel::testing {

/// Runs a statement, and runs it again if it throws. So a statement that fails must have had no
/// effect, and must have left every array as it was.
using Attempt = std::function<void(const std::function<void()>& statement)>;

/// Gathers the names of the results that differ from what they should be.
class Verdict {
public:
    explicit Verdict(const Attempt& attempt) : attempt_(attempt) {}

    void expect(const char* name, const std::function<Array()>& result,
                std::initializer_list<double> expected) {
        attempt_([&] {
            if (result().to_vector<double>() != std::vector(expected)) wrong_ = name;
        });
    }

    /// The last such name, or null.
    const char* wrong() const noexcept { return wrong_; }

private:
    const Attempt& attempt_;
    const char* wrong_ = nullptr;
};

/// A small job with a kernel of each kind, and with writes in place. Gives the name of a wrong
/// result, or null.
inline const char* run_small_job(const Session& session, const Attempt& attempt) {
    const Session::Scope scope(session);
    Array x;
    Array doubled;
    Array a;
    Array old_row;
    Array line;
    Array running;
    Verdict verdict(attempt);
    attempt([&] { x = asarray({{3.0F, 1.0F, 2.0F, 0.0F}, {4.0F, 7.0F, 5.0F, 6.0F}}); });
    attempt([&] { doubled = eval(x * 2); });
    attempt([&] { a = eval(x + 1); });
    attempt([&] { old_row = a(1); });
    attempt([&] { a.at(1) += 10; });
    attempt([&] { a.at(0, asarray({0, 0, -1})).add(1); });
    attempt([&] { running = cumulative_sum(a(1)(argsort(x(0)))); });
    verdict.expect("gather and scan", [&] { return running; }, {17, 35, 51, 66});
    verdict.expect("writes", [&] { return a; }, {6, 2, 3, 2, 15, 18, 16, 17});
    attempt([&] { line = asarray({1, 0, 0, 0, 0}); });
    for (int step = 0; step < 3; ++step) {
        attempt([&] { line.at(slice(1, -1)) = line(slice(-2)) + line(slice(2, {})); });
    }
    verdict.expect("stencil", [&] { return line; }, {1, 2, 1, 1, 0});
    verdict.expect("product", [&] { return matmul(x, matrix_transpose(x)); }, {14, 29, 29, 126});
    // Just large enough for cuBLAS.
    verdict.expect("wide product",
                   [&] { return sum(matmul(tile(x, {8, 1}), ones({4, 16}, float32))); },
                   {28 * 8 * 16});
    verdict.expect("rows", [&] { return x - max(x, -1, {.keepdims = true}); },
                   {0, -2, -1, -3, -3, 0, -2, -1});
    verdict.expect("mask", [&] { return x(x > 5); }, {7, 6});
    verdict.expect("transform", [&] { return round(real(fft::rfft(x(0)))); }, {6, 1, 4});
    verdict.expect("inverse", [&] { return linalg::inv(eye(2) * 4); }, {0.25, 0, 0, 0.25});
    verdict.expect("view from before", [&] { return old_row; }, {5, 8, 6, 7});
    verdict.expect("array from before", [&] { return doubled; }, {6, 2, 4, 0, 8, 14, 10, 12});
    return verdict.wrong();
}

/// The same job, with nothing tried twice.
inline bool small_job_is_right(const Session& session) {
    return run_small_job(session, [](const auto& statement) { statement(); }) == nullptr;
}

}  // namespace keel::testing
