#pragma once

#include "benchmarks/baselines/shared_library.hpp"

#include <keel/device_info.hpp>

#include <cblas.h>

#include <string>

namespace keel::bench {

/// OpenBLAS, with the instruction set and threads of a CPU session. It reads its settings from the
/// environment when it is loaded, so only the first one in a process decides them.
class OpenBlas {
public:
    explicit OpenBlas(const DeviceInfo& cpu);

    /// The version, and the kernels that OpenBLAS says it is using: "OpenBLAS 0.3.21 Haswell".
    std::string name() const;

    /// Any other of its functions.
    template <typename Function>
    Function* find(const char* function) const {
        return library_.find<Function>(function);
    }

    /// `c = a b`, for square row-major matrices.
    void multiply(int size, const float* a, const float* b, float* c) const;
    void multiply(int size, const double* a, const double* b, double* c) const;

    // LAPACK's, for square column-major matrices. They overwrite `a`, and throw std::runtime_error
    // if they fail.

    /// Replaces the vector `b` with the solution.
    void solve(int size, double* a, double* b) const;
    /// Leaves the factor in the upper triangle of `a`.
    void cholesky(int size, double* a) const;
    /// Leaves the eigenvectors in `a`.
    void eigh(int size, double* a, double* values) const;
    void svd(int size, double* a, double* u, double* values, double* vt) const;

private:
    SharedLibrary library_;
    decltype(&cblas_sgemm) sgemm_;
    decltype(&cblas_dgemm) dgemm_;
};

}  // namespace keel::bench
