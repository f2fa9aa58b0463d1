#include "device/simulated_gpu.hpp"
#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

// Which way a Fourier transform takes to a device. The conformance suite judges each way's values.

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using Spectrum = std::vector<std::complex<double>>;

Array noise(const Shape& shape, DType dtype, const Session& session) {
    const Array place = reshape(arange(shape[0] * shape[1], float64, session), shape);
    const Array part = sin(place * place);
    const bool is_real = dtype == float32 || dtype == float64;
    return eval(astype(is_real ? part : make_complex(part, cos(place * place * 3)), dtype));
}

Spectrum numbers(const Array& x) {
    return astype(x, complex128).to_vector<std::complex<double>>();
}

/// Every routine, in both directions, on rows of this shape.
Array all_transforms(const Shape& shape, DType real, DType whole, const Session& session) {
    const Array x = noise(shape, real, session);
    const Array z = noise(shape, whole, session);
    const fft::Options options{.n = shape[1], .norm = fft::Norm::Ortho};
    return concat({fft::fft(z, 1, options), fft::ifft(z, 1, options), fft::rfft(x, 1, options),
                   fft::irfft(z, 1, options), fft::hfft(z, 1, options), fft::ihfft(x, 1, options)},
                  1);
}

TEST_CASE("on the CPU a transform is one launch, which copies no row that is in order") {
    const Session session({.device = "cpu", .threads = 2});
    const Meter meter(session);
    const Array x = noise({6, 1000}, float32, session);
    const Array rows = x(slice(1, 4));
    Array spectrum;
    const Stats stats = meter([&] { spectrum = eval(fft::rfft(rows)); });
    CHECK(stats.launches == 1);
    CHECK(stats.allocations == 1);
    CHECK(numbers(spectrum) == numbers(fft::rfft(x)(slice(1, 4))));
    CHECK(meter([&] { eval(fft::rfft(x, 1, {.n = 500})); }).launches == 2);

    const Stats scaled = meter([&] { eval(fft::ifft(spectrum, 1, {.n = 500})); });
    CHECK(scaled.launches == 3);
    CHECK(scaled.allocations == 2);
}

TEST_CASE("a device without the kernel gets maps that agree with it, and nothing falls back") {
    const auto declines = [](const kernels::Kernel& kernel) {
        return kernel.kind != kernels::KernelKind::Fft;
    };
    const Session cpu({.device = "cpu"});
    for (const auto& gpu :
         {SimulatedGpu::make(), SimulatedGpu::make({.kernel_level = 3, .supports = declines})}) {
        const Session session = session_on(gpu, {.strict = true});
        for (const std::int64_t length : {1, 2, 37, 210, 1009, 4096, 15'015}) {
            CAPTURE(length);
            const Array in_maps = all_transforms({2, length}, float64, complex128, session).to(cpu);
            const Array in_kernel = all_transforms({2, length}, float64, complex128, cpu);
            CHECK(max(abs(in_maps - in_kernel)).item<double>() < 2e-14);
        }
    }
}

TEST_CASE("a device with the kernel gets it unlowered, unless it lacks the precision") {
    std::vector<DType> offered;
    const auto gpu = SimulatedGpu::make(
        {.has_float64 = false, .kernel_level = 3, .supports = [&](const kernels::Kernel& kernel) {
             if (kernel.kind == kernels::KernelKind::Fft) offered.push_back(kernel.inputs[0].dtype);
             return true;
         }});
    const Meter meter(session_on(gpu));
    const Array z = eval(asarray({1.0F, 2.0F, 3.0F, 5.0F}, complex64));
    Array spectrum;
    const Stats stats = meter([&] { spectrum = fft::fft(z); });
    CHECK(stats.launches == 1);
    CHECK(stats.transfers == 0);
    const Spectrum expected{11, {-2, 3}, -3, {-2, -3}};
    CHECK(numbers(spectrum) == expected);
    CHECK(numbers(fft::fft(astype(z, complex128))) == expected);
    REQUIRE_FALSE(offered.empty());
    CHECK(offered == std::vector(offered.size(), complex64));
    CHECK(gpu->violations == 0);
}

TEST_CASE("a transform has the same bits for every thread count") {
    const Session one({.device = "cpu", .threads = 1});
    const Session three({.device = "cpu", .threads = 3});
    for (const Shape& shape : {Shape(999, 20), Shape(40, 1009), Shape(1, 40'000), Shape(2, 19'683),
                               Shape(1, 20'011), Shape(1, 270'000)}) {
        CAPTURE(to_string(shape));
        const bool is_same = numbers(all_transforms(shape, float32, complex64, one)) ==
                             numbers(all_transforms(shape, float32, complex64, three));
        CHECK(is_same);
    }
}

TEST_CASE("a transform's working memory obeys the limit, and a failure loses nothing") {
    const Session session({.device = "cpu", .threads = 1, .memory_limit = 2 << 20});
    // The result fits, but the two longer rows of Bluestein's method do not.
    const Array z = eval(ones(32'771, complex128, session));
    CHECK_THROWS_WITH(fft::fft(z), ContainsSubstring("fft: ") && ContainsSubstring("memory limit"));
    CHECK(fft::fft(z(slice(32'768)))(0).item<std::complex<double>>() == 32'768.0);
}

}  // namespace
}  // namespace keel::testing
