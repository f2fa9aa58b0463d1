// Factorisations and einsum of float64 matrices, against OpenBLAS and its LAPACK on the host.

#include "benchmarks/baselines/host_buffer.hpp"
#include "benchmarks/baselines/openblas.hpp"
#include "benchmarks/harness/check.hpp"
#include "benchmarks/workloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace keel::bench {
namespace {

using Matrix = HostBuffer<double>;

constexpr double factor_tolerance = 1e-9;

struct Problem {
    int size;
    Session session;
    OpenBlas blas;

    Matrix zeros() const { return Matrix(std::int64_t{size} * size); }
    Matrix random(std::uint64_t seed) const {
        return random_buffer<double>(std::int64_t{size} * size, -1, 1, seed);
    }
    Array upload(const Matrix& matrix) const { return asarray(matrix, {size, size}, session); }

    /// Symmetric, so LAPACK's column-major order makes no difference.
    Matrix positive_definite() const {
        const Matrix matrix = random(1);
        for (int i = 0; i < size; ++i) {
            for (int j = 0; j < i; ++j) matrix[j * size + i] = matrix[i * size + j];
            matrix[i * size + i] = size;
        }
        return matrix;
    }

    void check_product(const Array& left, const Array& right, const Matrix& expected) const {
        const Matrix product = zeros();
        blas.multiply(size, left.to_vector<double>().data(), right.to_vector<double>().data(),
                      product.data());
        check("the product of Keel's factors", product, expected, factor_tolerance);
    }
};

// LAPACK overwrites its input, and Keel does not.
double* copied(const Matrix& from, const Matrix& to) {
    std::copy(from.begin(), from.end(), to.begin());
    return to.data();
}

Contest contraction(const Problem& problem) {
    const Matrix x = problem.random(1);
    const Matrix y = problem.random(2);
    const Matrix z = problem.random(3);
    const Matrix partial = problem.zeros();
    const Matrix out = problem.zeros();
    const std::vector<Array> operands{problem.upload(x), problem.upload(z), problem.upload(y)};
    Contest contest{.keel = [=] { return einsum("ij,kl,jk->il", operands); }};
    contest.baseline = [=] {
        problem.blas.multiply(problem.size, x.data(), y.data(), partial.data());
        problem.blas.multiply(problem.size, partial.data(), z.data(), out.data());
    };
    contest.baseline_name = "two products by OpenBLAS";
    contest.baseline();
    check("Keel", contest.keel().to_vector<double>(), out, factor_tolerance);
    return contest;
}

Contest solve(const Problem& problem) {
    const Matrix matrix = problem.positive_definite();
    const Matrix side = random_buffer<double>(problem.size, -problem.size, problem.size, 2);
    const Matrix factors = problem.zeros();
    const Matrix out(problem.size);
    const Array a = problem.upload(matrix);
    const Array b = asarray(side, problem.session);
    Contest contest{.keel = [=] { return linalg::solve(a, b); }, .baseline_name = "LAPACK's dgesv"};
    contest.baseline = [=] {
        problem.blas.solve(problem.size, copied(matrix, factors), copied(side, out));
    };
    contest.baseline();
    check("Keel", contest.keel().to_vector<double>(), out, factor_tolerance);
    return contest;
}

Contest cholesky(const Problem& problem) {
    const Matrix matrix = problem.positive_definite();
    const Matrix out = problem.zeros();
    const Array a = problem.upload(matrix);
    Contest contest{
        .keel = [=] { return linalg::cholesky(a); },
        .baseline = [=] { problem.blas.cholesky(problem.size, copied(matrix, out)); },
        .baseline_name = "LAPACK's dpotrf",
    };
    contest.baseline();
    for (int i = 0; i < problem.size; ++i) {
        for (int j = 0; j < i; ++j) out[j * problem.size + i] = 0;
    }
    check("Keel", contest.keel().to_vector<double>(), out, factor_tolerance);
    return contest;
}

Contest eigh(const Problem& problem) {
    const Matrix matrix = problem.positive_definite();
    const Matrix vectors = problem.zeros();
    const Matrix values(problem.size);
    const Array a = problem.upload(matrix);
    Contest contest{
        .keel = [=] { return linalg::eigh(a).eigenvectors; },
        .baseline =
            [=] { problem.blas.eigh(problem.size, copied(matrix, vectors), values.data()); },
        .baseline_name = "LAPACK's dsyevd",
    };
    contest.baseline();
    const auto [w, v] = linalg::eigh(a);
    check("Keel", w.to_vector<double>(), values, factor_tolerance);
    problem.check_product(v * w, matrix_transpose(v), matrix);
    return contest;
}

Contest svd(const Problem& problem) {
    const Matrix matrix = problem.random(1);
    const Matrix copy = problem.zeros();
    const Matrix left = problem.zeros();
    const Matrix right = problem.zeros();
    const Matrix values(problem.size);
    const Array a = problem.upload(matrix);
    Contest contest{.keel = [=] { return linalg::svd(a).u; }, .baseline_name = "LAPACK's dgesdd"};
    contest.baseline = [=] {
        problem.blas.svd(problem.size, copied(matrix, copy), left.data(), values.data(),
                         right.data());
    };
    contest.baseline();
    const auto [u, s, vh] = linalg::svd(a);
    check("Keel", s.to_vector<double>(), values, factor_tolerance);
    problem.check_product(u * s, vh, matrix);
    return contest;
}

}  // namespace

void add_linalg(Workloads& workloads) {
    const auto add_sizes = [&](const char* name, Contest (*prepare)(const Problem&), int large) {
        for (const int size : {256, large}) {
            const auto prepare_on = [=](const Machine& on) {
                return prepare({size, on.session, OpenBlas(on.cpu)});
            };
            workloads.push_back(
                {.name = fmt::format("linalg/{}/{}", name, size), .prepare = prepare_on});
        }
    };
    add_sizes("einsum", contraction, 1024);
    add_sizes("solve", solve, 1024);
    add_sizes("cholesky", cholesky, 1024);
    add_sizes("eigh", eigh, 512);
    add_sizes("svd", svd, 512);
}

}  // namespace keel::bench
