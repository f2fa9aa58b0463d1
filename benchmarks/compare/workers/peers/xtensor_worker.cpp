// xtensor with xsimd and oneTBB, into tensors that it is given beforehand, and with immediate
// reductions, which are its fast ones.
//
// Its products, FFTs and factorisations are other packages', so it sits those out, and k-means.

#include "benchmarks/compare/workers/constants.hpp"
#include "benchmarks/compare/workers/serve.hpp"

#include <oneapi/tbb/global_control.h>
#include <xtensor/xindex_view.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xrandom.hpp>
#include <xtensor/xsort.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>

#include <algorithm>
#include <array>
#include <numbers>
#include <string>
#include <utility>

namespace keel::compare {
namespace {

using Vector = xt::xtensor<float, 1>;
using Matrix = xt::xtensor<float, 2>;
using Grid = xt::xtensor<double, 2>;

constexpr auto immediate = xt::evaluation_strategy::immediate;

template <typename T = float, std::size_t Rank = 1>
xt::xtensor<T, Rank> tensor_of(const Input& input) {
    auto tensor = xt::xtensor<T, Rank>::from_shape(input.shape);
    std::copy_n(input.elements<T>().begin(), input.size(), tensor.data());
    return tensor;
}

Matrix matrix_of(const Input& input) {
    return tensor_of<float, 2>(input);
}

/// A grid's inner points, shifted.
auto inner(auto& grid, std::ptrdiff_t rows = 0, std::ptrdiff_t columns = 0) {
    const auto range = [&](int axis, std::ptrdiff_t shift) {
        return xt::range(1 + shift, static_cast<std::ptrdiff_t>(grid.shape(axis)) - 1 + shift);
    };
    return xt::view(grid, range(0, rows), range(1, columns));
}

auto neighbours(const auto& u) {
    return inner(u, -1, 0) + inner(u, 1, 0) + inner(u, 0, -1) + inner(u, 0, 1);
}

/// Assigns the formula's value for the inputs, of which the first has the result's shape.
template <typename T, std::size_t Inputs, typename Formula>
Run chain(const Task& task, Formula formula) {
    std::array<xt::xtensor<T, 1>, Inputs> inputs;
    for (std::size_t k = 0; k < Inputs; ++k) inputs[k] = tensor_of<T>(task.inputs[k]);
    xt::xtensor<T, 1> out = inputs[0];
    return [formula, in = std::move(inputs), out](const Results& results) mutable {
        xt::noalias(out) = std::apply(formula, in);
        results.add(out);
    };
}

Run add(const Task& task) {
    return chain<float, 2>(task, [](auto& a, auto& b) { return a + b; });
}

template <typename T>
Run arithmetic(const Task& task) {
    return chain<T, 5>(
        task, [](auto& a, auto& b, auto& c, auto& d, auto& e) { return a * b + c * d - e; });
}

template <typename T>
Run gelu(const Task& task) {
    return chain<T, 1>(task, [](auto& x) {
        return T(0.5) * x *
               (T(1) +
                xt::tanh(T(formulas::gelu_scale) * (x + T(formulas::gelu_cubic) * x * x * x)));
    });
}

template <typename T>
Run black_scholes(const Task& task) {
    using formulas::rate;
    using formulas::volatility;
    const auto in = [&](int k) { return tensor_of<T>(task.inputs[k]); };
    return
        [spot = in(0), strike = in(1), years = in(2), out = in(0)](const Results& results) mutable {
            const auto normal_cdf = [](auto&& x) {
                return T(0.5) *
                       (T(1) + xt::erf(std::forward<decltype(x)>(x) * T(1 / std::numbers::sqrt2)));
            };
            const auto spread = T(volatility) * xt::sqrt(years);
            // An expression that is used twice is computed twice, so this one is stored.
            auto& d1 = out;
            xt::noalias(d1) =
                (xt::log(spot / strike) + T(rate + volatility * volatility / 2) * years) / spread;
            xt::noalias(out) = spot * normal_cdf(d1) -
                               strike * xt::exp(T(-rate) * years) * normal_cdf(d1 - spread);
            results.add(out);
        };
}

template <typename T>
Run horner(const Task& task) {
    // One function of ten steps. An expression of that depth is slower, and slow to compile.
    const auto polynomial = [](const auto& x) {
        auto value = x * T(formulas::coefficients[0]) + T(formulas::coefficients[1]);
        for (std::size_t k = 2; k < formulas::coefficients.size(); ++k) {
            value = value * x + T(formulas::coefficients[k]);
        }
        return value;
    };
    return chain<T, 1>(task, [=](auto& x) {
        return xt::make_lambda_xfunction(decltype(polynomial)(polynomial), x);
    });
}

Run stencil(const Task& task) {
    const Matrix u = matrix_of(task.inputs[0]);
    return [u, out = Matrix::from_shape({u.shape(0) - 2, u.shape(1) - 2})](
               const Results& results) mutable {
        xt::noalias(out) = 0.2F * (neighbours(u) + inner(u));
        results.add(out);
    };
}

Matrix row_sums(const Matrix& x) {
    return xt::sum<float>(x, {1}, xt::keep_dims | immediate);
}

Run softmax(const Task& task) {
    Matrix x = matrix_of(task.inputs[0]);
    return [x, out = x](const Results& results) mutable {
        const Matrix greatest = xt::amax(x, {1}, xt::keep_dims | immediate);
        xt::noalias(out) = x - greatest;
        // Apart, since only what does not broadcast is shared among threads.
        xt::noalias(out) = xt::exp(out);
        const Matrix scale = 1.0F / row_sums(out);
        xt::noalias(out) = out * scale;
        results.add(out);
    };
}

/// Returns each row's variance, and leaves the squared deviations in `squares`.
Matrix row_variances(const Matrix& x, const Matrix& means, Matrix& squares) {
    xt::noalias(squares) = xt::square(x - means);
    return row_sums(squares) / static_cast<float>(x.shape(1));
}

Run layer_norm(const Task& task) {
    Matrix x = matrix_of(task.inputs[0]);
    return [x, gain = tensor_of(task.inputs[1]), bias = tensor_of(task.inputs[2]),
            out = x](const Results& results) mutable {
        const Matrix means = row_sums(x) / static_cast<float>(x.shape(1));
        const Matrix scale = 1.0F / xt::sqrt(row_variances(x, means, out) + layer_norm_epsilon);
        xt::noalias(out) = (x - means) * scale * gain + bias;
        results.add(out);
    };
}

Run variance(const Task& task) {
    Matrix x = matrix_of(task.inputs[0]);
    return [x, squares = x](const Results& results) mutable {
        results.add(row_variances(x, row_sums(x) / static_cast<float>(x.shape(1)), squares));
    };
}

Run sum(const Task& task) {
    const auto axis = static_cast<std::size_t>(task.parameters.at("axis"));
    return [axis, x = matrix_of(task.inputs[0])](const Results& results) {
        results.add(xt::sum<float>(x, {axis}, xt::keep_dims | immediate));
    };
}

Run argmax(const Task& task) {
    return
        [x = matrix_of(task.inputs[0])](const Results& results) { results.add(xt::argmax(x, 1)); };
}

Run transpose(const Task& task) {
    Matrix x = matrix_of(task.inputs[0]);
    return [x, out = x](const Results& results) mutable {
        xt::noalias(out) = xt::transpose(x);
        results.add(out);
    };
}

Run cumulative_sum(const Task& task) {
    return [x = tensor_of(task.inputs[0])](const Results& results) {
        results.add(xt::cumsum<float>(x));
    };
}

Run sort(const Task& task) {
    return [x = tensor_of(task.inputs[0])](const Results& results) { results.add(xt::sort(x)); };
}

Run argsort(const Task& task) {
    return [x = tensor_of(task.inputs[0])](const Results& results) { results.add(xt::argsort(x)); };
}

Run gather(const Task& task) {
    const xt::xtensor<std::size_t, 1> indices = tensor_of<std::size_t>(task.inputs[1]);
    return [indices, x = tensor_of(task.inputs[0]),
            out = Vector::from_shape(indices.shape())](const Results& results) mutable {
        xt::noalias(out) = xt::index_view(x, indices);
        results.add(out);
    };
}

Run monte_carlo(const Task& task) {
    const auto paths = static_cast<std::size_t>(task.parameters.at("paths"));
    return [paths, steps = task.parameters.at("steps")](const Results& results) {
        const auto [drift, spread] = PriceStep(steps);
        Vector price(std::array{paths}, option_spot);
        Vector shock = price;
        for (std::int64_t step = 0; step < steps; ++step) {
            xt::noalias(shock) = xt::random::randn<float>({paths}, drift, spread);
            xt::noalias(price) = price * xt::exp(shock);
        }
        xt::noalias(price) = xt::maximum(price - option_strike, 0.0F);
        results.add(
            std::array{std::exp(-formulas::rate) * xt::sum<double>(price, immediate)() / paths});
    };
}

Run heat(const Task& task) {
    return [start = tensor_of<double, 2>(task.inputs[0]),
            steps = task.parameters.at("steps")](const Results& results) {
        std::array grids{start, start};
        for (std::int64_t step = 0; step < steps; ++step) {
            const Grid& u = grids[step % 2];
            xt::noalias(inner(grids[1 - step % 2])) =
                (1 - 4 * diffusion) * inner(u) + diffusion * neighbours(u);
        }
        results.add(grids[steps % 2]);
    };
}

Run conjugate_gradients(const Task& task) {
    return [b = tensor_of<double, 2>(task.inputs[0]),
            steps = task.parameters.at("steps")](const Results& results) {
        const auto dot = [](const Grid& u, const Grid& v) { return xt::sum(u * v, immediate)(); };
        // All have a border of zeros, so that the stencil needs no edges.
        Grid x(std::array{b.shape(0) + 2, b.shape(1) + 2}, 0.0);
        Grid image = x;
        Grid residual = x;
        xt::noalias(inner(residual)) = b;
        Grid direction = residual;
        double norm = dot(b, b);
        const double goal = converged * norm;
        for (std::int64_t step = 0; step < steps && norm > goal; ++step) {
            xt::noalias(inner(image)) = 4.0 * inner(direction) - neighbours(direction);
            const double length = norm / dot(direction, image);
            xt::noalias(x) += length * direction;
            xt::noalias(residual) -= length * image;
            const double previous = std::exchange(norm, dot(residual, residual));
            xt::noalias(direction) = residual + norm / previous * direction;
        }
        results.add(Grid(inner(x)));
    };
}

Run nbody(const Task& task) {
    const Vector mass = tensor_of(task.inputs[2]);
    const Matrix pairs = Matrix::from_shape({mass.size(), mass.size()});
    return
        [mass, position = matrix_of(task.inputs[0]), velocity = matrix_of(task.inputs[1]),
         pull = pairs, offsets = std::array{pairs, pairs, pairs}](const Results& results) mutable {
            for (int k = 0; k < 3; ++k) {
                const Vector coordinate = xt::row(position, k);
                const Matrix column = xt::view(coordinate, xt::all(), xt::newaxis());
                xt::noalias(offsets[k]) = coordinate - column;
            }
            const auto& [dx, dy, dz] = offsets;
            xt::noalias(pull) = xt::cube(1.0F / xt::sqrt(dx * dx + dy * dy + dz * dz + softening));
            xt::noalias(pull) = pull * mass;
            Matrix new_velocity = velocity;
            for (int k = 0; k < 3; ++k) {
                xt::noalias(offsets[k]) = offsets[k] * pull;
                xt::row(new_velocity, k) += time_step * xt::col(row_sums(offsets[k]), 0);
            }
            results.add(Matrix(position + time_step * new_velocity));
            results.add(new_velocity);
        };
}

Run slice_updates(const Task& task) {
    return [start = matrix_of(task.inputs[0]),
            steps = task.parameters.at("steps")](const Results& results) {
        Matrix a = start;
        const auto rows = static_cast<std::int64_t>(a.shape(0));
        for (std::int64_t step = 0; step < steps; ++step) {
            const std::int64_t i = 1 + step % (rows - 1);
            xt::noalias(xt::view(a, i)) = 0.5F * (xt::view(a, i) + xt::view(a, i - 1));
        }
        results.add(a);
    };
}

Program program(Run (*usual)(const Task&), Run (*wide)(const Task&) = nullptr) {
    return [=](const Task& task) {
        Forms forms;
        forms[""] = (wide && task.is_float64() ? wide : usual)(task);
        return forms;
    };
}

Library open_library(int threads) {
    static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const auto dotted = [](int major, int minor, int patch) {
        return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
    };
    return {.version = dotted(XTENSOR_VERSION_MAJOR, XTENSOR_VERSION_MINOR, XTENSOR_VERSION_PATCH) +
                       ", xsimd " +
                       dotted(XSIMD_VERSION_MAJOR, XSIMD_VERSION_MINOR, XSIMD_VERSION_PATCH) +
                       ", oneTBB, -march=native, compiler " __VERSION__,
            .programs = {
                {"add", program(add)},
                {"arithmetic", program(arithmetic<float>, arithmetic<double>)},
                {"gelu", program(gelu<float>, gelu<double>)},
                {"black_scholes", program(black_scholes<float>, black_scholes<double>)},
                {"horner", program(horner<float>, horner<double>)},
                {"stencil", program(stencil)},
                {"softmax", program(softmax)},
                {"layer_norm", program(layer_norm)},
                {"sum", program(sum)},
                {"argmax", program(argmax)},
                {"variance", program(variance)},
                {"transpose", program(transpose)},
                {"cumulative_sum", program(cumulative_sum)},
                {"gather", program(gather)},
                {"sort", program(sort)},
                {"argsort", program(argsort)},
                {"monte_carlo", program(monte_carlo)},
                {"heat", program(heat)},
                {"conjugate_gradients", program(conjugate_gradients)},
                {"nbody", program(nbody)},
                {"slice_updates", program(slice_updates)},
            }};
}

}  // namespace
}  // namespace keel::compare

int main(int argc, char** argv) {
    return keel::compare::serve(argc, argv, keel::compare::open_library);
}
