// Keel through C++. keel_worker.py has the same programs, but for the models of examples/.

#include "benchmarks/compare/workers/constants.hpp"
#include "benchmarks/compare/workers/serve.hpp"
#include "examples/models/gpt2_model.hpp"
#include "examples/models/perceptron.hpp"
#include "examples/models/resnet_model.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace keel::compare {
namespace {

constexpr Slice inner = slice(1, -1);
constexpr Slice before = slice({}, -2);
constexpr Slice after = slice(2, {});

/// A task's inputs, as arrays, and its parameters.
class Given {
public:
    explicit Given(const Task& task) : parameters_(task.parameters) {
        const std::map<std::string, DType> dtypes{
            {"float32", float32},       {"float64", float64}, {"complex64", complex64},
            {"complex128", complex128}, {"int64", int64},     {"uint8", uint8}};
        for (const Input& input : task.inputs) {
            const HostView view{input.data, dtypes.at(input.dtype), Shape(input.shape)};
            arrays_.push_back(eval(asarray(view)));
        }
    }

    const Array& operator[](std::size_t position) const { return arrays_[position]; }
    const std::vector<Array>& all() const { return arrays_; }
    /// For a model, whose parameters give each array's position by its name.
    models::Weights weights() const {
        return [this](const std::string& name) { return arrays_.at(parameters_.at(name)); };
    }
    std::int64_t operator()(const std::string& parameter) const {
        return parameters_.at(parameter);
    }

private:
    std::vector<Array> arrays_;
    std::map<std::string, std::int64_t> parameters_;
};

using In = const Given&;

Array softmax(In in) {
    const Array powers = exp(in[0] - max(in[0], 1, {.keepdims = true}));
    return powers / sum(powers, 1, {.keepdims = true});
}

Array layer_norm(In in) {
    const Array centred = in[0] - mean(in[0], 1, {.keepdims = true});
    const Array variance = mean(centred * centred, 1, {.keepdims = true});
    return centred * rsqrt(variance + layer_norm_epsilon) * in[1] + in[2];
}

Array stencil(In in) {
    const Array& u = in[0];
    return formulas::stencil(u(before, inner), u(after, inner), u(inner, before), u(inner, after),
                             u(inner, inner));
}

Array scatter_add(In in) {
    Array totals = zeros({in("bins")}, float32);
    totals.at(in[1]).add(in[0]);
    return totals;
}

std::array<Array, 2> greatest(In in) {
    const auto [values, indices] = top_k(in[0], in("k"));
    return {values, indices};
}

Array product(In in) {
    return matmul(in("transpose_a") != 0 ? transpose(in[0]) : in[0],
                  in("transpose_b") != 0 ? transpose(in[1]) : in[1]);
}

std::array<Array, 2> eigh(In in) {
    const auto [values, vectors] = linalg::eigh(in[0]);
    return {values, vectors};
}

std::array<Array, 3> svd(In in) {
    const auto [u, s, vh] = linalg::svd(in[0]);
    return {u, s, vh};
}

Array nearest_by_broadcasting(const Array& points, const Array& centres) {
    return argmin(sum(square(points(slice(), newaxis) - centres), -1), 1);
}

Array nearest_by_matmul(const Array& points, const Array& centres) {
    return argmin(sum(centres * centres, 1) - 2 * matmul(points, transpose(centres)), 1);
}

template <auto Nearest>
Array kmeans(In in) {
    const Array& points = in[0];
    const std::int64_t clusters = in("clusters");
    Array centres = points(slice(clusters));
    for (std::int64_t left = in("steps"); left > 0; --left) {
        const Array members =
            astype(arange(clusters)(slice(), newaxis) == Nearest(points, centres), points.dtype());
        centres = matmul(members, points) / sum(members, 1, {.keepdims = true});
    }
    return centres;
}

Array monte_carlo(In in) {
    const auto [drift, spread] = PriceStep(in("steps"));
    Array price = full({in("paths")}, option_spot, float32);
    for (const random::Key key : random::split(0, in("steps"))) {
        price *= exp(drift + spread * random::normal(key, price.shape(), float32));
    }
    return std::exp(-formulas::rate) * mean(maximum(price - option_strike, 0));
}

Array neighbours(const Array& u) {
    return u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
}

Array heat(In in) {
    Array u = in[0];
    for (std::int64_t left = in("steps"); left > 0; --left) {
        u.at(inner, inner) += diffusion * (neighbours(u) - 4 * u(inner, inner));
    }
    return u;
}

Array conjugate_gradients(In in) {
    Array x = zeros_like(in[0]);
    Array residual = in[0];
    Array direction = in[0];
    Array norm = sum(residual * residual);
    const Array goal = converged * norm;
    for (std::int64_t left = in("steps"); left > 0 && norm > goal; --left) {
        const Array image = 4 * direction - neighbours(pad(direction, 1));
        const Array length = norm / sum(direction * image);
        x += length * direction;
        residual -= length * image;
        const Array previous = norm;
        norm = sum(residual * residual);
        direction = residual + norm / previous * direction;
    }
    return x;
}

Array acceleration_by_vectors(const Array& position, const Array& mass) {
    const Array offset = position(slice(), newaxis) - position(ellipsis, newaxis);
    const Array inverse = rsqrt(sum(offset * offset, 0) + softening);
    return sum(offset * (mass * inverse * inverse * inverse), 2);
}

Array acceleration_by_coordinates(const Array& position, const Array& mass) {
    const auto offset = [&](int k) { return position(k) - position(k, slice(), newaxis); };
    const Array dx = offset(0);
    const Array dy = offset(1);
    const Array dz = offset(2);
    const Array inverse = rsqrt(dx * dx + dy * dy + dz * dz + softening);
    const Array pull = mass * inverse * inverse * inverse;
    return stack({sum(dx * pull, 1), sum(dy * pull, 1), sum(dz * pull, 1)});
}

template <auto Acceleration>
std::array<Array, 2> nbody(In in) {
    const Array velocity = in[1] + time_step * Acceleration(in[0], in[2]);
    return {in[0] + time_step * velocity, velocity};
}

Array slice_updates(In in) {
    Array a = in[0];
    const std::int64_t rows = a.shape(0);
    const std::int64_t steps = in("steps");
    for (std::int64_t step = 0; step < steps; ++step) {
        const std::int64_t row = 1 + step % (rows - 1);
        a.at(row) = 0.5 * (a(row) + a(row - 1));
    }
    return a;
}

void hand_in(const Array& array, const Results& results) {
    const ReadGuard elements(array);
    results.add(to_string(array.dtype()), elements.view().data, array.size(),
                itemsize(array.dtype()));
}

// On the CPU, eval() returns when the work is done.
void finish(const Array& array, const Results& results) {
    eval(array);
    if (results.wanted()) hand_in(array, results);
}

void finish(std::span<const Array> arrays, const Results& results) {
    eval(arrays);
    if (!results.wanted()) return;
    for (const Array& array : arrays) hand_in(array, results);
}

/// Builds the function's expression and evaluates it, anew in every run.
template <typename Function>
Run evaluating(const Function& function, In in) {
    return [=](const Results& results) { finish(function(in), results); };
}

template <typename Function>
Program program(Function function) {
    return [=](const Task& task) { return Forms{{"", evaluating(function, Given(task))}}; };
}

Forms kmeans_forms(const Task& task) {
    const Given in(task);
    return {{"broadcasting", evaluating(kmeans<nearest_by_broadcasting>, in)},
            {"matmul", evaluating(kmeans<nearest_by_matmul>, in)}};
}

Forms nbody_forms(const Task& task) {
    const Given in(task);
    return {{"coordinates", evaluating(nbody<acceleration_by_coordinates>, in)},
            {"vectors", evaluating(nbody<acceleration_by_vectors>, in)}};
}

// The tokens are given, but each step waits for the likeliest one, as it would have to.
Forms gpt2_forms(const Task& task) {
    const Given in(task);
    const auto tokens = in.all().back().to_vector<std::int64_t>();
    std::int64_t layers = 0;
    while (task.parameters.contains("h." + std::to_string(layers) + ".ln_1.weight")) ++layers;
    const auto model = std::make_shared<models::Gpt2>(in.weights(), layers, in[0].shape(1) / 64,
                                                      std::ssize(tokens));
    const auto decode = [=](In /*in*/) {
        model->start_again();
        Array logits;
        for (const std::int64_t token : tokens) {
            logits = model->read(asarray({token}));
            argmax(logits).item<std::int64_t>();
        }
        return logits;
    };
    return {{"", evaluating(decode, in)}};
}

Forms resnet_forms(const Task& task) {
    const Given given(task);
    const models::ResNet18 model(given.weights());
    return {{"", evaluating([=](In in) { return model(in.all().back()); }, given)}};
}

Array train_epoch(In in) {
    models::Adam adam({in.all().begin() + 3, in.all().end()});
    return models::train_epoch(adam, {in[0], in[1]}, in[2], 1e-3, [](std::int64_t /*done*/) {});
}

std::map<std::string, Program> programs() {
    return {
        {"add", program([](In in) { return in[0] + in[1]; })},
        {"arithmetic",
         program([](In in) { return formulas::arithmetic(in[0], in[1], in[2], in[3], in[4]); })},
        {"gelu", program([](In in) { return formulas::gelu(in[0]); })},
        {"black_scholes",
         program([](In in) { return formulas::black_scholes(in[0], in[1], in[2]); })},
        {"horner", program([](In in) { return formulas::horner(in[0]); })},
        {"stencil", program(stencil)},
        {"softmax", program(softmax)},
        {"layer_norm", program(layer_norm)},
        {"sum", program([](In in) { return sum(in[0], in("axis")); })},
        {"argmax", program([](In in) { return argmax(in[0], 1); })},
        {"variance", program([](In in) { return var(in[0], 1); })},
        // A transpose alone is a view. Flattening it has to move the elements.
        {"transpose", program([](In in) { return ravel(transpose(in[0])); })},
        {"cumulative_sum", program([](In in) { return cumulative_sum(in[0]); })},
        {"gather", program([](In in) { return take(in[0], in[1]); })},
        {"scatter_add", program(scatter_add)},
        {"sort", program([](In in) { return sort(in[0]); })},
        {"argsort", program([](In in) { return argsort(in[0]); })},
        {"topk", program(greatest)},
        {"matmul", program(product)},
        {"fft", program([](In in) { return fft::fft(in[0]); })},
        {"rfft", program([](In in) { return fft::rfft(in[0]); })},
        {"solve", program([](In in) { return linalg::solve(in[0], in[1]); })},
        {"cholesky", program([](In in) { return linalg::cholesky(in[0]); })},
        {"eigh", program(eigh)},
        {"svd", program(svd)},
        {"kmeans", kmeans_forms},
        {"monte_carlo", program(monte_carlo)},
        {"heat", program(heat)},
        {"conjugate_gradients", program(conjugate_gradients)},
        {"nbody", nbody_forms},
        {"slice_updates", program(slice_updates)},
        {"gpt2", gpt2_forms},
        {"resnet", resnet_forms},
        {"train_epoch", program(train_epoch)},
    };
}

Library open_library(int threads) {
    const Session session({.device = "cpu", .threads = threads});
    static const Session::Scope scope(session);
    return {.version = std::string(version()) + ", " + session.device().isa,
            .programs = programs(),
            .release = [session] { session.release_cached_memory(); }};
}

}  // namespace
}  // namespace keel::compare

int main(int argc, char** argv) {
    return keel::compare::serve(argc, argv, keel::compare::open_library);
}
