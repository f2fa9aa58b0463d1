// An application for the tests of drivers. Each argument is a step, such as matmul:float32:70.
// Results are compared with plain loops.

#include "support/steps.hpp"

#include <keel/keel.hpp>

#include <cmath>
#include <cstdint>
#include <future>
#include <iostream>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace {

using keel::Array;
using keel::DType;
using keel::Session;
using Numbers = std::vector<std::int32_t>;

void expect(bool condition, const char* what) {
    if (!condition)
        throw keel::Error({keel::StatusCode::Internal, std::string(what) + " is wrong"});
}

/// Small integers, whose sums and products are exact in every dtype.
Numbers numbers(std::int64_t count, std::int32_t seed) {
    Numbers values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = ((i * seed) + (i / 11)) % 13 - 6;
    return values;
}

Numbers read(const Array& array) {
    return keel::astype(array, keel::int32).to_vector<std::int32_t>();
}

/// A map, a transpose, and reductions along and across rows.
void compute(const Session& session, DType dtype) {
    constexpr std::int64_t rows = 37;
    constexpr std::int64_t columns = 41;
    const Numbers values = numbers(rows * columns, 5);
    Numbers mapped(values.size());
    Numbers row_sums(rows);
    Numbers column_sums(columns);
    for (std::int64_t i = 0; i < rows; ++i) {
        for (std::int64_t j = 0; j < columns; ++j) {
            const std::int32_t x = values[(i * columns) + j];
            mapped[(j * rows) + i] = (x * x) + 3;
            row_sums[i] += x;
            column_sums[j] += x;
        }
    }
    const Array x = keel::asarray(values, {rows, columns}, dtype, session);
    expect(read(keel::matrix_transpose(x * x + 3)) == mapped, "a map");
    expect(read(keel::sum(x, 1)) == row_sums, "a sum of rows");
    expect(read(keel::sum(x, 0)) == column_sums, "a sum of columns");
}

/// The float32 functions that a generator is tempted to write with doubles.
void use_functions(const Session& session) {
    const std::vector<float> values{0.25F, 1, 2.5F, 7};
    const Array x = keel::asarray(values, session);
    const Array y = keel::sqrt(x) / 3 + keel::exp(x * -0.1) + keel::pow(x, 1.3) + keel::mean(x);
    const std::vector<float> found = y.to_vector<float>();
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double v = values[i];
        const double right = (std::sqrt(v) / 3) + std::exp(v * -0.1) + std::pow(v, 1.3) + 2.6875;
        expect(std::abs(found[i] - right) < 1e-5 * right, "a function");
    }
}

/// Multiplies (m, m + 2) by (m + 2, m + 1). Of a large product, it checks some whole rows.
void multiply(const Session& session, DType dtype, std::int64_t m) {
    const std::int64_t k = m + 2;
    const std::int64_t n = m + 1;
    const Numbers a = numbers(m * k, 3);
    const Numbers b = numbers(k * n, 7);
    const Numbers c = read(keel::matmul(keel::asarray(a, {m, k}, dtype, session),
                                        keel::asarray(b, {k, n}, dtype, session)));
    for (std::int64_t i = m - 1; i >= 0; i -= 1 + (m / 100)) {
        for (std::int64_t j = 0; j < n; ++j) {
            std::int32_t sum = 0;
            for (std::int64_t l = 0; l < k; ++l) sum += a[(i * k) + l] * b[(l * n) + j];
            expect(c[(i * n) + j] == sum, "a product");
        }
    }
}

void fill(const Session& session, std::int64_t bytes) {
    const std::int64_t count = bytes / 4;
    expect(read(keel::full({count}, 9, keel::int32, session)) == Numbers(count, 9), "a fill");
}

/// Passes an array back and forth, and adds to it on each side.
void shuttle(const Session& home, const Session& away) {
    constexpr int trips = 40;
    Numbers values = numbers(1000, 5);
    Array x = keel::asarray(values, keel::float32, home);
    for (int trip = 0; trip < trips; ++trip) x = (x.to(away) + 1).to(home) + 2;
    for (std::int32_t& value : values) value += 3 * trips;
    expect(read(x) == values, "an array that travelled");
}

/// Uses the CPU, then opens OpenCL, then uses both from two threads.
void use_both() {
    const Session cpu({.device = "cpu"});
    compute(cpu, keel::float32);
    const Session opencl({.device = "opencl", .strict = true});
    const auto work = [](const Session& home, const Session& away) {
        compute(home, keel::float32);
        shuttle(home, away);
        compute(away, keel::float32);
    };
    std::future<void> other = std::async(std::launch::async, work, cpu, opencl);
    work(opencl, cpu);
    other.get();
    expect(cpu.stats().launches > 80 && opencl.stats().launches > 80, "the count of launches");
}

/// Multiplies in several sessions on one device, from as many threads, all for the first time.
void race(DType dtype, std::int64_t m) {
    std::vector<std::future<void>> threads(4);
    for (std::future<void>& thread : threads) {
        thread = std::async(std::launch::async, [=] { multiply(Session(), dtype, m); });
    }
    for (std::future<void>& thread : threads) thread.get();
}

void print_stats(const Session& session) {
    const keel::Stats stats = session.stats();
    std::cout << "fallbacks " << stats.fallbacks << "\nsource_builds " << stats.source_builds
              << "\ndevice_allocations " << stats.device_allocations << '\n';
}

DType dtype_named(const std::string& name) {
    for (const DType dtype : {keel::float32, keel::float64, keel::int32, keel::int64}) {
        if (name == keel::to_string(dtype)) return dtype;
    }
    throw keel::Error({keel::StatusCode::InvalidArgument, "no such dtype"});
}

class Application {
public:
    void run(const std::string& step) {
        std::vector<std::string> words;
        std::istringstream text(step);
        for (std::string word; std::getline(text, word, ':');) words.push_back(word);
        const std::string& verb = words.at(0);
        const auto dtype = [&] { return dtype_named(words.at(1)); };
        const auto size = [&] { return std::stoll(words.back()); };

        if (verb == "strict") {
            options_.strict = true;
        } else if (verb == "require_float64") {
            options_.require_float64 = true;
        } else if (verb == "limit") {
            options_.memory_limit = size();
        } else if (verb == "close") {
            session_.reset();
        } else if (verb == "compute") {
            compute(session(), dtype());
        } else if (verb == "functions") {
            use_functions(session());
        } else if (verb == "matmul") {
            multiply(session(), dtype(), size());
        } else if (verb == "fill") {
            fill(session(), size());
        } else if (verb == "both") {
            use_both();
        } else if (verb == "race") {
            race(dtype(), size());
        } else if (verb == "stats") {
            print_stats(session());
        } else {
            throw keel::Error({keel::StatusCode::InvalidArgument, "no such step"});
        }
    }

private:
    const Session& session() {
        if (!session_) {
            const keel::DeviceInfo& device = session_.emplace(options_).device();
            std::cout << "opened " << device.id << ": " << device.name << '\n';
        }
        return *session_;
    }

    keel::SessionOptions options_;
    std::optional<Session> session_;
};

}  // namespace

int main(int argc, char** argv) {
    return keel::testing::run_steps<Application>(argc, argv);
}
