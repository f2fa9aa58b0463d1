// An application for the scripts of this folder. Each argument is a step, such as matmul:NT.
// Results are compared with plain loops.

#include "support/steps.hpp"

#include <keel/keel.hpp>

#include <cuda.h>
#include <dlfcn.h>

#include <cstdint>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace {

using keel::Array;
using keel::Session;
using Numbers = std::vector<float>;

void expect(bool condition, const char* what) {
    if (condition) return;
    throw keel::Error({keel::StatusCode::Internal, std::string(what) + " is wrong"});
}

/// Small integers, whose sums and products are exact.
Numbers numbers(std::int64_t count, std::int64_t seed) {
    Numbers values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = (((i * seed) + (i / 11)) % 13) - 6;
    return values;
}

Array square_and_add(const Session& session) {
    const Array x = keel::asarray(Numbers{1, 2, 3}, session);
    return keel::eval((x * x) + 1);
}

void check_squares(const Array& array) {
    expect(array.to_vector<float>() == Numbers{2, 5, 10}, "a map");
}

/// The second upload is queued while the first still holds the staging memory.
void transfer(const Session& session, std::size_t bytes) {
    std::vector<std::uint32_t> first(bytes / 4);
    for (std::size_t i = 0; i < first.size(); ++i) first[i] = i;
    std::vector<std::uint32_t> second(first.rbegin(), first.rend());
    const Array x = keel::asarray(first, session);
    const Array y = keel::asarray(second, session);
    expect(x.to_vector<std::uint32_t>() == first, "the first array");
    expect(y.to_vector<std::uint32_t>() == second, "the second array");
}

/// Multiplies (20, 24) by (24, 28). Each letter of `form` is an operand: N is plain, T is a
/// transposed view, and n and t are batches of three of those.
void multiply(const Session& session, const std::string& form) {
    constexpr std::int64_t m = 20;
    constexpr std::int64_t k = 24;
    constexpr std::int64_t n = 28;
    const Numbers values = numbers(3 * k * n, 7);
    const auto is_batch = [](char letter) { return letter == 'n' || letter == 't'; };
    const auto is_view = [](char letter) { return letter == 'T' || letter == 't'; };
    const auto operand = [&](char letter, std::int64_t rows, std::int64_t columns) {
        const std::int64_t count = is_batch(letter) ? 3 : 1;
        const Array flat = keel::asarray(
            Numbers(values.begin(), values.begin() + (count * rows * columns)), session);
        return is_view(letter) ? keel::matrix_transpose(keel::reshape(flat, {count, columns, rows}))
                               : keel::reshape(flat, {count, rows, columns});
    };
    const auto element = [&](char letter, std::int64_t batch, std::int64_t rows,
                             std::int64_t columns, std::int64_t i, std::int64_t j) {
        const std::int64_t start = is_batch(letter) ? batch * rows * columns : 0;
        return values[start + (is_view(letter) ? (j * rows) + i : (i * columns) + j)];
    };
    const Numbers found =
        keel::matmul(operand(form.at(0), m, k), operand(form.at(1), k, n)).to_vector<float>();
    Numbers right((is_batch(form[0]) || is_batch(form[1]) ? 3 : 1) * m * n);
    for (std::int64_t place = 0; place < std::ssize(right); ++place) {
        const std::int64_t batch = place / (m * n);
        for (std::int64_t l = 0; l < k; ++l) {
            right[place] += element(form[0], batch, m, k, place / n % m, l) *
                            element(form[1], batch, k, n, l, place % n);
        }
    }
    expect(found == right, "a product");
}

/// Multiplies 1 + 2^-12, which TF32 rounds to 1, by the identity.
template <typename T>
void show_rounding(const Session& session) {
    const T value = 1 + (T{1} / 4096);
    const Array a = keel::asarray(std::vector<T>(32 * 32, value), {32, 32}, session);
    std::vector<T> identity(32 * 32);
    for (std::size_t i = 0; i < identity.size(); i += 33) identity[i] = 1;
    const Array product = keel::matmul(a, keel::asarray(identity, {32, 32}, session));
    const T found = product.to_vector<T>().back();
    expect(found == value || found == 1, "a product");
    std::cout << product.dtype() << (found == 1 ? " is rounded\n" : " is exact\n");
}

/// Uploads, multiplies, maps and reduces, and reads only at the end.
void iterate(const Session& session, int turns) {
    Array total = keel::asarray(Numbers{0}, session);
    for (int turn = 0; turn < turns; ++turn) {
        const Array x = keel::asarray(Numbers(16 * 16, 1), {16, 16}, session);
        total = keel::eval(total + keel::sum(keel::matmul(x, x) + 1));
    }
    expect(total.item<float>() == static_cast<float>(turns * 17 * 256), "the total");
}

/// Passes arrays back and forth between two GPUs, from two threads.
void use_two_gpus() {
    const auto shuttle = [](const Session& home, const Session& away) {
        constexpr int trips = 20;
        Numbers values = numbers(1000, 5);
        Array x = keel::asarray(values, home);
        for (int trip = 0; trip < trips; ++trip) x = (x.to(away) + 1).to(home) + 2;
        for (float& value : values) value += 3 * trips;
        expect(x.to_vector<float>() == values, "an array that travelled");
        multiply(home, "NN");
    };
    const Session first({.device = "cuda:0", .strict = true});
    const Session second({.device = "cuda:1", .strict = true});
    std::future<void> other = std::async(std::launch::async, shuttle, first, second);
    shuttle(second, first);
    other.get();
}

/// Asks for CUDA from several threads at once, twice each, and prints the one answer.
void ask_from_threads(keel::SessionOptions options) {
    options.device = "cuda";
    const auto ask = [&] { return Session::create(options).status().message(); };
    std::vector<std::future<std::string>> answers(4);
    for (std::future<std::string>& answer : answers) {
        answer = std::async(std::launch::async, [&] { return ask() + ask(); });
    }
    const std::string own = ask();
    for (std::future<std::string>& answer : answers) expect(answer.get() == own + own, "an answer");
    std::cout << own << '\n';
}

template <typename Signature, typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
    void* const function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name);
    expect(reinterpret_cast<Signature*>(function)(arguments...) == CUDA_SUCCESS, name);
}
#define CALL_DRIVER(function, ...) call_driver<decltype(function)>(#function, __VA_ARGS__)

/// As an application that has CUDA code of its own on one device, while Keel uses the first.
void use_beside_own_code(CUdevice device) {
    const auto use_keel = [](CUcontext own) {
        const auto expect_own = [&] {
            CUcontext current = nullptr;
            CALL_DRIVER(cuCtxGetCurrent, &current);
            expect(current == own, "the current context");
        };
        {
            const Session session({.device = "cuda:0"});
            expect_own();
            iterate(session, 1);
            expect_own();
        }
        expect_own();
    };
    CALL_DRIVER(cuInit, 0U);
    use_keel(nullptr);
    CUcontext context = nullptr;
    CUdeviceptr memory = 0;
    CALL_DRIVER(cuDevicePrimaryCtxRetain, &context, device);
    CALL_DRIVER(cuCtxSetCurrent, context);
    CALL_DRIVER(cuMemAlloc_v2, &memory, std::size_t{64});
    use_keel(context);
    CALL_DRIVER(cuMemFree_v2, memory);
    CALL_DRIVER(cuCtxSetCurrent, nullptr);
    CALL_DRIVER(cuDevicePrimaryCtxRelease_v2, device);
}

class Application {
public:
    void run(const std::string& step) {
        const std::size_t colon = step.find(':');
        const std::string word = step.substr(colon + 1);
        const std::map<std::string, std::function<void()>> steps{
            {"in_process", [&] { options_.probe_in_process = true; }},
            {"allow_tf32", [&] { options_.allow_tf32 = true; }},
            {"limit", [&] { options_.memory_limit = std::stoull(word); }},
            {"open", [&] { session(); }},
            {"close", [&] { session_.reset(); }},
            {"compute", [&] { check_squares(square_and_add(session())); }},
            {"keep", [&] { kept_ = square_and_add(session()); }},
            {"read", [&] { check_squares(kept_.value()); }},
            {"transfer", [&] { transfer(session(), std::stoull(word)); }},
            {"matmul", [&] { multiply(session(), word); }},
            {"float32_rounding", [&] { show_rounding<float>(session()); }},
            {"float64_rounding", [&] { show_rounding<double>(session()); }},
            {"iterate", [&] { iterate(session(), std::stoi(word)); }},
            {"two_gpus", use_two_gpus},
            {"ask_from_threads", [&] { ask_from_threads(options_); }},
            {"beside_own_code", [&] { use_beside_own_code(std::stoi(word)); }},
            {"stats", [&] { print_stats(); }}};
        steps.at(step.substr(0, colon))();
    }

private:
    const Session& session() {
        if (!session_) {
            const std::string& id = session_.emplace(options_).device().id;
            std::cout << session_->report() << "opened " << id << '\n';
        }
        return *session_;
    }

    void print_stats() {
        const keel::Stats stats = session().stats();
        std::cout << "launches " << stats.launches << "\nsource_builds " << stats.source_builds
                  << "\ndevice_allocations " << stats.device_allocations << "\npeak_mebibytes "
                  << (stats.peak_bytes >> 20) << '\n';
    }

    keel::SessionOptions options_{.strict = true};
    std::optional<Session> session_;
    std::optional<Array> kept_;
};

}  // namespace

int main(int argc, char** argv) {
    return keel::testing::run_steps<Application>(argc, argv);
}
