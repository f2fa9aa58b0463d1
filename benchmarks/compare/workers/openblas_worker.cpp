// The system's OpenBLAS, called directly, so that a small product has none of Python's overhead.

#include "benchmarks/baselines/openblas.hpp"
#include "benchmarks/compare/workers/host_copy.hpp"
#include "benchmarks/compare/workers/serve.hpp"

#include <keel/session.hpp>

namespace keel::compare {
namespace {

using bench::HostBuffer;

template <typename T, typename Gemv>
Run matrix_vector(Gemv* gemv, const Input& matrix, const Input& vector, bool transpose) {
    const blasint rows = matrix.shape[0];
    const blasint columns = matrix.shape[1];
    const HostBuffer<T> y(transpose ? columns : rows);
    return [=, a = host_copy<T>(matrix), x = host_copy<T>(vector)](const Results& results) {
        gemv(CblasRowMajor, transpose ? CblasTrans : CblasNoTrans, rows, columns, 1, a.data(),
             columns, x.data(), 1, 0, y.data(), 1);
        results.add(y);
    };
}

template <typename T, typename Gemm>
Run matrix_matrix(Gemm* gemm, const Task& task) {
    const Input& left = task.inputs[0];
    const Input& right = task.inputs[1];
    const bool transpose_a = task.parameters.at("transpose_a") != 0;
    const bool transpose_b = task.parameters.at("transpose_b") != 0;
    const blasint m = left.shape[transpose_a ? 1 : 0];
    const blasint k = left.shape[transpose_a ? 0 : 1];
    const blasint n = right.shape[transpose_b ? 0 : 1];
    const HostBuffer<T> c(static_cast<std::size_t>(m) * n);
    return [=, a = host_copy<T>(left), b = host_copy<T>(right)](const Results& results) {
        gemm(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
             transpose_b ? CblasTrans : CblasNoTrans, m, n, k, 1, a.data(), transpose_a ? m : k,
             b.data(), transpose_b ? k : n, 0, c.data(), n);
        results.add(c);
    };
}

template <typename T, typename Gemm, typename Gemv>
Forms product(Gemm* gemm, Gemv* gemv, const Task& task) {
    const Input& a = task.inputs[0];
    const Input& b = task.inputs[1];
    if (a.shape.size() > 2) return {};
    if (a.shape.size() == 1) return {{"", matrix_vector<T>(gemv, b, a, true)}};
    if (b.shape.size() == 1) return {{"", matrix_vector<T>(gemv, a, b, false)}};
    return {{"", matrix_matrix<T>(gemm, task)}};
}

Library open_library(int threads) {
    const bench::OpenBlas blas(Session({.device = "cpu", .threads = threads}).device());
    const auto matmul = [blas](const Task& task) {
        if (task.is_float64()) {
            return product<double>(blas.find<decltype(cblas_dgemm)>("cblas_dgemm"),
                                   blas.find<decltype(cblas_dgemv)>("cblas_dgemv"), task);
        }
        return product<float>(blas.find<decltype(cblas_sgemm)>("cblas_sgemm"),
                              blas.find<decltype(cblas_sgemv)>("cblas_sgemv"), task);
    };
    return {.version = blas.name(), .programs = {{"matmul", matmul}}};
}

}  // namespace
}  // namespace keel::compare

int main(int argc, char** argv) {
    return keel::compare::serve(argc, argv, keel::compare::open_library);
}
