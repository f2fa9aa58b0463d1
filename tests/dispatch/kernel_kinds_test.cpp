#include "base/dtype_traits.hpp"
#include "device/simulated_gpu.hpp"
#include "dispatch/meter.hpp"
#include "kernels/kernel.hpp"
#include "support/catch.hpp"

#include <complex>
#include <vector>

// Gathers, scans, scatters, sorts and lowered dtypes, on their way to a device.

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Numbers = std::vector<std::complex<float>>;
using kernels::Kernel;

Array every_kind(const Session& session) {
    const Session::Scope scope(session);
    const Array order = argsort(asarray({3.0F, 1.0F, 2.0F}, float16));  // 1 2 0
    const Array sums = cumulative_sum(arange(1, 4, bfloat16));          // 1 3 6
    Array z = make_complex(sums(order), 1);                             // 3+i 6+i 1+i
    z.at(asarray({0, 0, -1})).add(std::complex(0.0, 2.0));              // 3+5i 6+i 1+3i
    z.at(slice({}, {}, 2)) *= z(1);
    return z;
}

Numbers every_kind_result() {
    return {{13, 33}, {6, 1}, {3, 19}};
}

TEST_CASE("a device sees neither halves nor complex numbers") {
    int kernels = 0;
    int unlowered = 0;
    const auto gpu = SimulatedGpu::make({.supports = [&](const Kernel& kernel) {
        ++kernels;
        for (const DTypeTraits& entry : dtype_table) {
            if (!is_primitive(entry.dtype) && uses_dtype(kernel, entry.dtype)) ++unlowered;
        }
        return true;
    }});
    CHECK(every_kind(session_on(gpu, {.strict = true})).to_vector<std::complex<float>>() ==
          every_kind_result());
    CHECK(kernels > 4);
    CHECK(unlowered == 0);
    CHECK(gpu->violations == 0);
}

TEST_CASE("a device of the first level is never asked about later kernels, which fall back") {
    int later = 0;
    const auto gpu = SimulatedGpu::make({.kernel_level = 1, .supports = [&](const Kernel& kernel) {
                                             if (kernel.kind > kernels::KernelKind::Gemm) ++later;
                                             for (const auto& step : kernel.body.code) {
                                                 if (step.opcode > kernels::Opcode::Erf) ++later;
                                             }
                                             return true;
                                         }});
    const Session session = session_on(gpu);
    CHECK(every_kind(session).to_vector<std::complex<float>>() == every_kind_result());
    CHECK(session.stats().fallbacks >= 3);
    CHECK(later == 0);
}

TEST_CASE("a complex output that falls back keeps both parts and the gaps between elements") {
    const auto gpu = SimulatedGpu::make(
        {.supports = [](const Kernel& kernel) { return !uses_dtype(kernel, float32); }});
    CHECK(every_kind(session_on(gpu)).to_vector<std::complex<float>>() == every_kind_result());
}

TEST_CASE("complex128 falls back where there is no float64, and complex64 does not") {
    const Session session = session_on(SimulatedGpu::make({.has_float64 = false}));
    CHECK(square(asarray({std::complex(1.0F, 2.0F)}, session)).item<std::complex<float>>() ==
          std::complex(-3.0F, 4.0F));
    CHECK(session.stats().fallbacks == 0);
    CHECK(square(asarray({std::complex(1.0, 2.0)}, session)).item<std::complex<double>>() ==
          std::complex(-3.0, 4.0));
    CHECK(session.stats().fallbacks == 1);
}

TEST_CASE("after any one call fails, a scatter is still applied exactly once") {
    int failures = 0;
    for (bool failed = true; failed; ++failures) {
        const auto gpu = SimulatedGpu::make();
        const Array result = every_kind(session_on(gpu));
        int calls = 0;
        gpu->on_call = [&](const std::string&) {
            return calls++ == failures ? Status(StatusCode::DeviceError, "planted") : Status();
        };
        try {
            result.to_vector<std::complex<float>>();
            failed = false;
        } catch (const Error& error) {
            CHECK_THAT(error.what(), ContainsSubstring("planted"));
        }
        gpu->on_call = [](const std::string&) { return Status(); };
        CHECK(result.to_vector<std::complex<float>>() == every_kind_result());
    }
    CHECK(failures > 10);
}

TEST_CASE("indexing by an array neither launches nor waits at the call") {
    const auto gpu = SimulatedGpu::make();
    const Meter meter(session_on(gpu));
    Array a = asarray({1, 2, 3});
    const Array picks = asarray({2, 0});
    const Stats stats = meter([&] { a.at(picks) = a(picks) * 2; });
    CHECK(stats.launches == 0);
    CHECK(stats.transfers == 0);
    CHECK(a.to_vector<int>() == std::vector{2, 2, 6});
}

TEST_CASE("maths fuses into a scan, a sort and a gather, and a gather into a reduction") {
    const Meter meter;
    const Array x = ramp({1000});
    const Array picks = asarray({5, 7, -1});
    CHECK(meter.launches(cumulative_sum(exp(x) * 2)) == 1);
    CHECK(meter.launches(argsort(sin(x))) == 1);
    // The other kernel finds the index that reaches farthest.
    CHECK(meter.launches(sum(x(picks) * 2)) == 2);
}

TEST_CASE("a write does not copy the array for a gather that is still wanted") {
    const Meter meter;
    Array a = ramp({1000, 100});
    const Array rows = a(asarray({1, 2}));
    a.at(1) = -1;
    a.at(asarray({3, 4})) = rows;
    CHECK(meter([&] { eval(a); }).bytes_allocated < 10'000);
    CHECK(a(slice(1, 5), 0).to_vector<float>() == std::vector<float>{-1, 200, 100, 200});
}

TEST_CASE("a gather of the old array may take its indices from the new one") {
    const Meter meter;
    Array a = ramp({100});
    Array old = a;
    a.at(7) = 1000;
    const Array replaced = old(argmax(a));
    old = {};
    CHECK(replaced.item<float>() == 7);
    CHECK(a(7).item<float>() == 1000);
}

TEST_CASE("a long chain of complex functions is cut into kernels of bounded size") {
    const Meter meter;
    Array z = asarray({std::complex(0.5, 0.25)});
    for (int i = 0; i < 300; ++i) z = sin(asin(z));
    CHECK(std::abs(z.item<std::complex<double>>() - std::complex(0.5, 0.25)) < 1e-12);
}

TEST_CASE("keeping a small part of each of many sorts and scans does not keep them all") {
    // All of them would take 72 MB.
    const Session::Scope scope(Session({.device = "cpu", .threads = 2, .memory_limit = 16 << 20}));
    const bool both_results_use_x = GENERATE(false, true);
    std::vector<Array> parts;
    Array total = zeros({}, float32);
    for (int round = 0; round < 60; ++round) {
        const Array x = arange(100'001, float32) + round;
        parts.insert(parts.end(), {median(x), sort(x)(0), cumulative_sum(x)(0)});
        total += cumulative_sum(both_results_use_x ? x : arange(100'001, float32) + round)(0);
    }
    CHECK(stack(parts)(slice(-3, {})).to_vector<float>() == std::vector<float>{50'059, 59, 59});
    CHECK(total.item<float>() == 1770);
}

TEST_CASE("a write does not copy the array for a held row whose index is a reduction") {
    const Meter meter;
    Array a = ramp({1000, 100});
    const Array row = a(argmax(asarray({1, 5, 2})));
    a.at(1, 0) = -1;
    CHECK(meter([&] { eval(a); }).bytes_allocated < 10'000);
    CHECK(row(0).item<float>() == 100);
}

}  // namespace
}  // namespace keel::testing
