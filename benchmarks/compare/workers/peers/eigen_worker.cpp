// Eigen's Tensor module, into tensors that it is given beforehand. Each program runs on the thread
// pool and on the calling thread alone, since waking the pool can cost more than it saves.
//
// It has no sort, gather, scatter, batched product, real FFT or factorisation.

#include "benchmarks/compare/workers/constants.hpp"
#include "benchmarks/compare/workers/serve.hpp"

#define EIGEN_USE_THREADS
#include <unsupported/Eigen/CXX11/Tensor>

#include <algorithm>
#include <array>
#include <complex>
#include <memory>
#include <numbers>
#include <string>
#include <utility>

namespace keel::compare {
namespace {

using Eigen::Index;
using Device = const Eigen::ThreadPoolDevice&;
using Pair = Eigen::DSizes<Index, 2>;
using Contraction = std::array<Eigen::IndexPair<Index>, 1>;

template <typename T, int Rank = 1>
using Tensor = Eigen::Tensor<T, Rank, Eigen::RowMajor>;
using Vector = Tensor<float>;
using Matrix = Tensor<float, 2>;
using Grid = Tensor<double, 2>;

// Axes and sizes that are known when compiling select the vectorised reductions and broadcasts.
template <Index Value>
using Fixed = Eigen::type2index<Value>;
constexpr Eigen::IndexList<Fixed<0>> down;
constexpr Eigen::IndexList<Fixed<1>> across;

auto column(Index size) {
    Eigen::IndexList<Index, Fixed<1>> shape;
    shape.set(0, size);
    return shape;
}

auto row(Index size) {
    Eigen::IndexList<Fixed<1>, Index> shape;
    shape.set(1, size);
    return shape;
}

/// A value for each row of `like`, repeated along it.
auto each_row(const auto& values, const Matrix& like) {
    return values.reshape(column(like.dimension(0))).broadcast(row(like.dimension(1)));
}

auto each_column(const auto& values, const Matrix& like) {
    return values.reshape(row(like.dimension(1))).broadcast(column(like.dimension(0)));
}

/// A grid's inner points, shifted.
auto inner(auto& grid, Index rows = 0, Index columns = 0) {
    return grid.slice(Pair(1 + rows, 1 + columns),
                      Pair(grid.dimension(0) - 2, grid.dimension(1) - 2));
}

auto neighbours(const auto& u) {
    return inner(u, -1, 0) + inner(u, 1, 0) + inner(u, 0, -1) + inner(u, 0, 1);
}

template <typename T = float>
Tensor<T> vector_of(const Input& input) {
    Tensor<T> tensor(input.size());
    std::copy_n(input.elements<T>().begin(), input.size(), tensor.data());
    return tensor;
}

/// A vector becomes one row.
template <typename T = float>
Tensor<T, 2> matrix_of(const Input& input) {
    Tensor<T, 2> tensor(input.size() / input.shape.back(), input.shape.back());
    std::copy_n(input.elements<T>().begin(), input.size(), tensor.data());
    return tensor;
}

using Body = std::function<void(Device, const Results&)>;

template <typename T>
Body arithmetic(const Task& task) {
    const auto in = [&](int k) { return vector_of<T>(task.inputs[k]); };
    return [a = in(0), b = in(1), c = in(2), d = in(3), e = in(4), out = in(0)](
               Device device, const Results& results) mutable {
        out.device(device) = a * b + c * d - e;
        results.add(out);
    };
}

template <typename T>
Body gelu(const Task& task) {
    Tensor<T> x = vector_of<T>(task.inputs[0]);
    return [x, out = x](Device device, const Results& results) mutable {
        const auto inside = (x + x.cube() * T(formulas::gelu_cubic)) * T(formulas::gelu_scale);
        out.device(device) = x * T(0.5) * (inside.tanh() + T(1));
        results.add(out);
    };
}

template <typename T>
Body black_scholes(const Task& task) {
    using formulas::rate;
    using formulas::volatility;
    const auto in = [&](int k) { return vector_of<T>(task.inputs[k]); };
    return [spot = in(0), strike = in(1), years = in(2), out = in(0)](
               Device device, const Results& results) mutable {
        const auto normal_cdf = [](const auto& x) {
            return ((x * T(1 / std::numbers::sqrt2)).erf() + T(1)) * T(0.5);
        };
        const auto spread = years.sqrt() * T(volatility);
        // An expression that is used twice is computed twice, so this one is stored.
        auto& d1 = out;
        d1.device(device) =
            ((spot / strike).log() + years * T(rate + volatility * volatility / 2)) / spread;
        out.device(device) =
            spot * normal_cdf(d1) - strike * (years * T(-rate)).exp() * normal_cdf(d1 - spread);
        results.add(out);
    };
}

template <std::size_t Degree, typename T>
auto polynomial(const Tensor<T>& x) {
    const auto last = static_cast<T>(formulas::coefficients[Degree]);
    if constexpr (Degree == 1) {
        return x * static_cast<T>(formulas::coefficients[0]) + last;
    } else {
        return polynomial<Degree - 1>(x) * x + last;
    }
}

template <typename T>
Body horner(const Task& task) {
    Tensor<T> x = vector_of<T>(task.inputs[0]);
    return [x, out = x](Device device, const Results& results) mutable {
        out.device(device) = polynomial<formulas::coefficients.size() - 1>(x);
        results.add(out);
    };
}

Body stencil(const Task& task) {
    const Matrix u = matrix_of(task.inputs[0]);
    return [u, out = Matrix(u.dimension(0) - 2, u.dimension(1) - 2)](
               Device device, const Results& results) mutable {
        out.device(device) = (neighbours(u) + inner(u)) * 0.2F;
        results.add(out);
    };
}

Body softmax(const Task& task) {
    Matrix x = matrix_of(task.inputs[0]);
    return [x, out = x](Device device, const Results& results) mutable {
        out.device(device) = (x - each_row(x.maximum(across).eval(), x)).exp();
        out.device(device) = out * each_row(out.sum(across).inverse().eval(), x);
        results.add(out);
    };
}

Body layer_norm(const Task& task) {
    Matrix x = matrix_of(task.inputs[0]);
    return [x, gain = vector_of(task.inputs[1]), bias = vector_of(task.inputs[2]), out = x](
               Device device, const Results& results) mutable {
        const float share = 1.0F / x.dimension(1);
        out.device(device) = x - each_row((x.sum(across) * share).eval(), x);
        const auto scale = (out.square().sum(across) * share + layer_norm_epsilon).rsqrt().eval();
        out.device(device) = out * each_row(scale, x) * each_column(gain, x) + each_column(bias, x);
        results.add(out);
    };
}

Body sum(const Task& task) {
    const Matrix x = matrix_of(task.inputs[0]);
    const Index axis = task.parameters.at("axis");
    return [x, axis, out = Vector(x.dimension(1 - axis))](Device device,
                                                          const Results& results) mutable {
        if (axis == 0) {
            out.device(device) = x.sum(down);
        } else {
            out.device(device) = x.sum(across);
        }
        results.add(out);
    };
}

Body argmax(const Task& task) {
    const Matrix x = matrix_of(task.inputs[0]);
    return [x, out = Tensor<Index>(x.dimension(0))](Device device, const Results& results) mutable {
        out.device(device) = x.argmax(1);
        results.add(out);
    };
}

Body variance(const Task& task) {
    const Matrix x = matrix_of(task.inputs[0]);
    return [x, out = Vector(x.dimension(0))](Device device, const Results& results) mutable {
        const float share = 1.0F / x.dimension(1);
        const auto mean = (x.sum(across) * share).eval();
        out.device(device) = (x - each_row(mean, x)).square().sum(across) * share;
        results.add(out);
    };
}

Body transpose(const Task& task) {
    const Matrix x = matrix_of(task.inputs[0]);
    return [x, out = Matrix(x.dimension(1), x.dimension(0))](Device device,
                                                             const Results& results) mutable {
        out.device(device) = x.shuffle(std::array{1, 0});
        results.add(out);
    };
}

Body cumulative_sum(const Task& task) {
    Vector x = vector_of(task.inputs[0]);
    return [x, out = x](Device device, const Results& results) mutable {
        out.device(device) = x.cumsum(0);
        results.add(out);
    };
}

template <typename T>
void contract(Device device, Tensor<T, 2>& out, const Tensor<T, 2>& a, Index a_axis,
              const Tensor<T, 2>& b, Index b_axis) {
    out.device(device) = a.contract(b, Contraction{{{a_axis, b_axis}}});
}

template <typename T>
Body matmul(const Task& task) {
    if (task.inputs[0].shape.size() > 2) return {};
    const Tensor<T, 2> a = matrix_of<T>(task.inputs[0]);
    Tensor<T, 2> b = matrix_of<T>(task.inputs[1]);
    if (task.inputs[1].shape.size() == 1) b.resize(b.size(), 1);
    const Index a_axis = 1 - task.parameters.at("transpose_a");
    const Index b_axis = task.parameters.at("transpose_b");
    return [=, out = Tensor<T, 2>(a.dimension(1 - a_axis), b.dimension(1 - b_axis))](
               Device device, const Results& results) mutable {
        contract(device, out, a, a_axis, b, b_axis);
        results.add(out);
    };
}

template <typename T>
Body fft(const Task& task) {
    Tensor<std::complex<T>, 2> x = matrix_of<std::complex<T>>(task.inputs[0]);
    return [x, out = x, dtype = task.inputs[0].dtype](Device device,
                                                      const Results& results) mutable {
        out.device(device) = x.template fft<Eigen::BothParts, Eigen::FFT_FORWARD>(std::array{1});
        results.add(dtype, out.data(), out.size(), sizeof(std::complex<T>));
    };
}

Body kmeans(const Task& task) {
    const Index clusters = task.parameters.at("clusters");
    return [clusters, points = matrix_of(task.inputs[0]), steps = task.parameters.at("steps")](
               Device device, const Results& results) {
        Matrix centres = points.slice(Pair(0, 0), Pair(clusters, points.dimension(1)));
        Matrix table(points.dimension(0), clusters);
        Tensor<Index> labels(points.dimension(0));
        for (Index step = 0; step < steps; ++step) {
            contract(device, table, points, 1, centres, 1);
            const Vector norms = centres.square().sum(across);
            table.device(device) = each_column(norms, table) - table * 2.0F;
            labels.device(device) = table.argmin(1);
            // For want of a scatter.
            Vector sizes(clusters);
            sizes.setZero();
            centres.setZero();
            for (Index i = 0; i < labels.size(); ++i) {
                centres.chip<0>(labels(i)) += points.chip<0>(i);
                sizes(labels(i)) += 1;
            }
            centres /= each_row(sizes, centres);
        }
        results.add(centres);
    };
}

Body monte_carlo(const Task& task) {
    return [paths = task.parameters.at("paths"), steps = task.parameters.at("steps")](
               Device device, const Results& results) {
        const auto [drift, spread] = PriceStep(steps);
        Vector price(paths);
        Vector shock(paths);
        price.setConstant(option_spot);
        for (Index step = 0; step < steps; ++step) {
            // On the pool, every thread would draw the same numbers from its copy of the generator.
            shock.setRandom<Eigen::internal::NormalRandomGenerator<float>>();
            price.device(device) = price * (shock * spread + drift).exp();
        }
        const auto discount = static_cast<float>(std::exp(-formulas::rate));
        results.add(Tensor<float, 0>((price - option_strike).cwiseMax(0.0F).mean() * discount));
    };
}

Body heat(const Task& task) {
    return [start = matrix_of<double>(task.inputs[0]), steps = task.parameters.at("steps")](
               Device device, const Results& results) {
        std::array grids{start, start};
        for (Index step = 0; step < steps; ++step) {
            const Grid& u = grids[step % 2];
            inner(grids[1 - step % 2]).device(device) =
                inner(u) * (1 - 4 * diffusion) + neighbours(u) * diffusion;
        }
        results.add(grids[steps % 2]);
    };
}

Body conjugate_gradients(const Task& task) {
    return [b = matrix_of<double>(task.inputs[0]), steps = task.parameters.at("steps")](
               Device device, const Results& results) {
        const auto dot = [&](const Grid& u, const Grid& v) {
            Tensor<double, 0> total;
            total.device(device) = (u * v).sum();
            return total();
        };
        // All have a border of zeros, so that the stencil needs no edges.
        Grid x(b.dimension(0) + 2, b.dimension(1) + 2);
        x.setZero();
        Grid image = x;
        Grid residual = x;
        inner(residual) = b;
        Grid direction = residual;
        double norm = dot(b, b);
        const double goal = converged * norm;
        for (Index step = 0; step < steps && norm > goal; ++step) {
            inner(image).device(device) = inner(direction) * 4.0 - neighbours(direction);
            const double length = norm / dot(direction, image);
            x.device(device) += direction * length;
            residual.device(device) -= image * length;
            const double previous = std::exchange(norm, dot(residual, residual));
            direction.device(device) = residual + direction * (norm / previous);
        }
        results.add(Grid(inner(x)));
    };
}

Body nbody(const Task& task) {
    const Vector mass = vector_of(task.inputs[2]);
    return
        [mass, position = matrix_of(task.inputs[0]), velocity = matrix_of(task.inputs[1]),
         pull = Matrix(mass.size(), mass.size())](Device device, const Results& results) mutable {
            const std::array<Vector, 3> coordinates{position.chip<0>(0), position.chip<0>(1),
                                                    position.chip<0>(2)};
            const auto offset = [&](int k) {
                return each_column(coordinates[k], pull) - each_row(coordinates[k], pull);
            };
            const auto squared = offset(0).square() + offset(1).square() + offset(2).square();
            pull.device(device) = (squared + softening).rsqrt().cube() * each_column(mass, pull);
            Matrix new_velocity = velocity;
            Vector acceleration(mass.size());
            for (int k = 0; k < 3; ++k) {
                acceleration.device(device) = (offset(k) * pull).sum(across);
                new_velocity.chip<0>(k) += acceleration * time_step;
            }
            results.add(Matrix(position + new_velocity * time_step));
            results.add(new_velocity);
        };
}

Forms add(const Task& task) {
    Vector a = vector_of(task.inputs[0]);
    return {{"", [a, b = vector_of(task.inputs[1]), out = a](const Results& results) mutable {
                 out = a + b;
                 results.add(out);
             }}};
}

Forms slice_updates(const Task& task) {
    return {{"", [start = matrix_of(task.inputs[0]),
                  steps = task.parameters.at("steps")](const Results& results) {
                 Matrix a = start;
                 for (Index step = 0; step < steps; ++step) {
                     const Index i = 1 + step % (a.dimension(0) - 1);
                     a.chip<0>(i) = (a.chip<0>(i) + a.chip<0>(i - 1)) * 0.5F;
                 }
                 results.add(a);
             }}};
}

Library open_library(int threads) {
    const auto pool = std::make_shared<Eigen::ThreadPool>(threads);
    using Prepare = Body (*)(const Task&);
    const auto program = [&](Prepare usual, Prepare wide = nullptr) -> Program {
        return [=](const Task& task) -> Forms {
            const bool is_wide =
                wide && (task.is_float64() || task.inputs[0].dtype == "complex128");
            const auto body = std::make_shared<Body>((is_wide ? wide : usual)(task));
            if (!*body) return {};
            const auto on = [&](int count) -> Run {
                return [=](const Results& results) { (*body)({pool.get(), count}, results); };
            };
            return {{"pool", on(threads)}, {"one thread", on(1)}};
        };
    };
    return {.version = std::to_string(EIGEN_WORLD_VERSION) + "." +
                       std::to_string(EIGEN_MAJOR_VERSION) + "." +
                       std::to_string(EIGEN_MINOR_VERSION) +
                       ", -march=native, compiler " __VERSION__,
            .programs = {
                {"add", add},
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
                {"matmul", program(matmul<float>, matmul<double>)},
                {"fft", program(fft<float>, fft<double>)},
                {"kmeans", program(kmeans)},
                {"monte_carlo", program(monte_carlo)},
                {"heat", program(heat)},
                {"conjugate_gradients", program(conjugate_gradients)},
                {"nbody", program(nbody)},
                {"slice_updates", slice_updates},
            }};
}

}  // namespace
}  // namespace keel::compare

int main(int argc, char** argv) {
    return keel::compare::serve(argc, argv, keel::compare::open_library);
}
