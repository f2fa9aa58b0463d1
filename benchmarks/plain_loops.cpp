// A workload or two of each family that has no library to compete with, against the loop or the
// standard algorithm that one would write without Keel. That runs on one thread of the host,
// whatever the device, and its result is the reference.

#include "benchmarks/baselines/host_buffer.hpp"
#include "benchmarks/harness/check.hpp"
#include "benchmarks/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace keel::bench {
namespace {

constexpr const char* plain_loop = "a plain loop";
constexpr int bins = 1000;
constexpr std::int64_t row_length = 256;

HostBuffer<float> random_floats(std::int64_t size, std::uint64_t seed = 1) {
    return random_buffer<float>(size, -1, 1, seed);
}

HostBuffer<std::int64_t> random_positions(std::int64_t size, std::int64_t limit) {
    return random_buffer<std::int64_t>(size, 0, static_cast<double>(limit), 2);
}

// They add up exactly in any order, so that the checks need no tolerance.
HostBuffer<float> random_whole_numbers(std::int64_t size) {
    const HostBuffer<float> values = random_buffer<float>(size, -3.5, 3.5, 1);
    for (float& value : values) value = std::round(value);
    return values;
}

/// Runs both once, and compares Keel's result with what the baseline has put in `out`.
template <typename T>
Contest checked(Contest contest, const HostBuffer<T>& out, double tolerance = 0) {
    contest.baseline();
    const Array result = contest.keel();
    check("Keel", result.to_vector<double>(), std::vector<double>(out.begin(), out.end()),
          tolerance);
    return contest;
}

template <typename Half>
Contest halves(std::int64_t size, const Session& session) {
    const auto convert = [&](std::uint64_t seed) {
        const HostBuffer<float> wide = random_floats(size, seed);
        HostBuffer<Half> narrow(size);
        for (std::int64_t i = 0; i < size; ++i) narrow[i] = Half(wide[i]);
        return narrow;
    };
    const HostBuffer<Half> x = convert(1);
    const HostBuffer<Half> y = convert(2);
    const HostBuffer<Half> out(size);
    const Array a = asarray(x, session);
    const Array b = asarray(y, session);
    const auto loop = [=] {
        for (std::int64_t i = 0; i < size; ++i) {
            const float first = x[i];
            out[i] = Half(Half(first * y[i]) + first);
        }
    };
    return checked({[=] { return a * b + a; }, {}, loop, plain_loop}, out);
}

Contest complex_product(std::int64_t size, const Session& session) {
    using Point = std::complex<float>;
    const HostBuffer<float> parts = random_floats(4 * size);
    const HostBuffer<Point> x(size);
    const HostBuffer<Point> y(size);
    const HostBuffer<Point> out(size);
    for (std::int64_t i = 0; i < size; ++i) {
        x[i] = {parts[4 * i], parts[4 * i + 1]};
        y[i] = {parts[4 * i + 2], parts[4 * i + 3]};
    }
    const Array a = asarray(x, session);
    const Array b = asarray(y, session);
    const auto loop = [=] {
        for (std::int64_t i = 0; i < size; ++i) out[i] = x[i] * y[i] + x[i];
    };
    Contest contest{[=] { return a * b + a; }, {}, loop, plain_loop};
    loop();
    std::vector<double> errors(size);
    const std::vector<Point> results = contest.keel().to_vector<Point>();
    for (std::int64_t i = 0; i < size; ++i) errors[i] = std::abs(results.at(i) - out[i]);
    check("Keel's error", errors, std::vector<double>(size), 1e-6);
    return contest;
}

Contest gather(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<std::int64_t> positions = random_positions(size, size);
    const HostBuffer<float> out(size);
    const Array a = asarray(x, session);
    const Array indices = asarray(positions, session);
    const auto loop = [=] {
        for (std::int64_t i = 0; i < size; ++i) out[i] = x[positions[i]];
    };
    return checked({[=] { return a(indices); }, {}, loop, plain_loop}, out);
}

Contest mask(std::int64_t size, const Session& session) {
    const auto is_positive = [](float value) { return value > 0; };
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<float> out(std::count_if(x.begin(), x.end(), is_positive));
    const Array a = asarray(x, session);
    const auto loop = [=] { std::copy_if(x.begin(), x.end(), out.begin(), is_positive); };
    return checked({[=] { return a(a > 0); }, {}, loop, "std::copy_if"}, out);
}

Contest scatter_add(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_whole_numbers(size);
    const HostBuffer<std::int64_t> positions = random_positions(size, size / 16);
    const HostBuffer<float> out(size / 16);
    const Array a = asarray(x, session);
    const Array indices = asarray(positions, session);
    const auto scatter = [=] {
        Array totals = zeros({size / 16}, float32, session);
        totals.at(indices).add(a);
        return totals;
    };
    const auto loop = [=] {
        std::fill(out.begin(), out.end(), 0.0F);
        for (std::int64_t i = 0; i < size; ++i) out[positions[i]] += x[i];
    };
    return checked({scatter, {}, loop, plain_loop}, out);
}

Contest running_sum(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_whole_numbers(size);
    const HostBuffer<float> out(size);
    const Array a = asarray(x, session);
    const auto loop = [=] { std::partial_sum(x.begin(), x.end(), out.begin()); };
    return checked({[=] { return cumulative_sum(a); }, {}, loop, "std::partial_sum"}, out);
}

Contest sort_values(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<float> out(size);
    const Array a = asarray(x, session);
    const auto loop = [=] { std::sort(out.begin(), std::copy(x.begin(), x.end(), out.begin())); };
    return checked({[=] { return sort(a); }, {}, loop, "std::sort"}, out);
}

Contest sort_positions(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<std::int64_t> out(size);
    const Array a = asarray(x, session);
    const auto loop = [=] {
        std::iota(out.begin(), out.end(), 0);
        std::stable_sort(out.begin(), out.end(),
                         [keys = x.data()](auto i, auto j) { return keys[i] < keys[j]; });
    };
    return checked({[=] { return argsort(a); }, {}, loop, "std::stable_sort"}, out);
}

Contest top_hundred(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<float> out(100);
    const Array a = asarray(x, session);
    const auto loop = [=] {
        std::partial_sort_copy(x.begin(), x.end(), out.begin(), out.end(), std::greater());
    };
    return checked({[=] { return top_k(a, 100).values; }, {}, loop, "std::partial_sort_copy"}, out);
}

Contest middle(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<float> copy(size);
    const HostBuffer<float> out(1);
    const Array a = asarray(x, session);
    const auto loop = [=] {
        float* const upper = copy.begin() + size / 2;
        std::nth_element(copy.begin(), upper, std::copy(x.begin(), x.end(), copy.begin()));
        out[0] = (*std::max_element(copy.begin(), upper) + *upper) / 2;
    };
    return checked({[=] { return median(a); }, {}, loop, "std::nth_element"}, out, 1e-9);
}

Contest distinct(std::int64_t size, const Session& session) {
    const HostBuffer<std::int64_t> x = random_positions(size, size / 4);
    const HostBuffer<std::int64_t> out(size);
    const Array a = asarray(x, session);
    const auto loop = [=] {
        std::sort(out.begin(), std::copy(x.begin(), x.end(), out.begin()));
        return std::unique(out.begin(), out.end());
    };
    Contest contest{[=] { return unique_values(a); }, {}, loop, "std::sort and std::unique"};
    check("Keel", contest.keel().to_vector<double>(), std::vector<double>(out.begin(), loop()), 0);
    return contest;
}

Contest search(std::int64_t size, const Session& session) {
    const HostBuffer<float> table = random_floats(size, 1);
    std::sort(table.begin(), table.end());
    const HostBuffer<float> x = random_floats(size, 2);
    const HostBuffer<std::int64_t> out(size);
    const Array sorted = asarray(table, session);
    const Array a = asarray(x, session);
    const auto loop = [=] {
        for (std::int64_t i = 0; i < size; ++i) {
            out[i] = std::lower_bound(table.begin(), table.end(), x[i]) - table.begin();
        }
    };
    return checked({[=] { return searchsorted(sorted, a); }, {}, loop, "std::lower_bound"}, out);
}

Contest count_in_bins(std::int64_t size, const Session& session) {
    const HostBuffer<float> x = random_buffer<float>(size, 0, bins - 0.001, 1);
    const HostBuffer<std::int64_t> out(bins);
    const Array a = asarray(x, session);
    const auto count = [=] { return histogram(a, bins, {.range = {{0, bins}}}).counts; };
    const auto loop = [=] {
        std::fill(out.begin(), out.end(), 0);
        for (const float value : x) {
            if (value >= 0 && value < bins) ++out[static_cast<int>(value)];
        }
    };
    return checked({count, {}, loop, plain_loop}, out);
}

Contest pad_matrix(std::int64_t size, const Session& session) {
    constexpr std::int64_t width = row_length + 2;
    const std::int64_t rows = size / row_length;
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<float> out((rows + 2) * width);
    const Array a = asarray(x, {rows, row_length}, session);
    const auto loop = [=] {
        float* next = std::fill_n(out.begin(), width + 1, 0.0F);
        for (std::int64_t row = 0; row < rows; ++row) {
            next = std::fill_n(std::copy_n(&x[row * row_length], row_length, next), 2, 0.0F);
        }
        std::fill(next, out.end(), 0.0F);
    };
    return checked({[=] { return pad(a, 1); }, {}, loop, "a copy of each row"}, out);
}

Contest roll_rows(std::int64_t size, const Session& session) {
    constexpr int shift = 5;
    const HostBuffer<float> x = random_floats(size);
    const HostBuffer<float> out(size);
    const Array a = asarray(x, {-1, row_length}, session);
    const auto loop = [=] {
        for (std::int64_t start = 0; start < size; start += row_length) {
            const float* const end = &x[start] + row_length;
            std::rotate_copy(end - row_length, end - shift, end, &out[start]);
        }
    };
    return checked({[=] { return roll(a, shift, 1); }, {}, loop, "std::rotate_copy"}, out);
}

Contest draw_integers(std::int64_t size, const Session& session) {
    constexpr int faces = 6;
    const HostBuffer<std::int64_t> out(size);
    const auto draw = [=] { return random::integers(1, 0, faces, {size}, int64, session); };
    const auto loop = [=] {
        std::mt19937_64 engine(size);
        std::uniform_int_distribution<std::int64_t> die(0, faces - 1);
        for (std::int64_t& value : out) value = die(engine);
    };
    std::vector<double> counts(faces);
    for (const std::int64_t value : draw().to_vector<std::int64_t>()) ++counts.at(value);
    const double expected = static_cast<double>(size) / faces;
    check("Keel's tally", counts, std::vector(faces, expected), 5 * std::sqrt(expected));
    return {draw, {}, loop, "std::mt19937_64"};
}

Contest draw_permutation(std::int64_t size, const Session& session) {
    const HostBuffer<std::int64_t> out(size);
    const auto draw = [=] { return random::permutation(1, size, session); };
    const auto loop = [=] {
        std::iota(out.begin(), out.end(), 0);
        std::shuffle(out.begin(), out.end(), std::mt19937_64(size));
    };
    std::vector<double> counts(size);
    double rises = 0;
    std::int64_t previous = size;
    for (const std::int64_t value : draw().to_vector<std::int64_t>()) {
        ++counts.at(value);
        if (value > std::exchange(previous, value)) ++rises;
    }
    check("Keel's tally", counts, std::vector(size, 1.0), 0);
    // The rises of a random permutation have a variance of a twelfth of its length.
    const auto length = static_cast<double>(size);
    check("Keel's rises", std::array{rises}, std::array{length / 2}, 5 * std::sqrt(length / 12));
    return {draw, {}, loop, "std::shuffle"};
}

struct Family {
    const char* name;
    Contest (*prepare)(std::int64_t size, const Session& session);
};

constexpr Family families[] = {
    {"dtype/float16", halves<Float16>},
    {"dtype/bfloat16", halves<BFloat16>},
    {"dtype/complex64", complex_product},
    {"index/gather", gather},
    {"index/mask", mask},
    {"index/scatter_add", scatter_add},
    {"scan/sum", running_sum},
    {"sort/values", sort_values},
    {"sort/argsort", sort_positions},
    {"sort/top_100", top_hundred},
    {"sort/median", middle},
    {"search/unique", distinct},
    {"search/searchsorted", search},
    {"count/histogram", count_in_bins},
    {"shape/pad", pad_matrix},
    {"shape/roll", roll_rows},
    {"random/integers", draw_integers},
    {"random/permutation", draw_permutation},
};

}  // namespace

void add_plain_loops(Workloads& workloads) {
    for (const Family& family : families) {
        for (const int size : {1 << 16, 1 << 20}) {
            workloads.push_back({
                .name = fmt::format("{}/{}", family.name, size == 1 << 16 ? "64K" : "1M"),
                .prepare = [=](const Machine& on) { return family.prepare(size, on.session); },
            });
        }
    }
}

}  // namespace keel::bench
