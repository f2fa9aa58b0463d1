#include "benchmarks/baselines/openblas.hpp"

#include <cstddef>
#include <cstdlib>
#include <stdexcept>
#include <vector>

namespace keel::bench {
namespace {

// Left alone, OpenBLAS falls back to old kernels on a CPU that is newer than it is, and ignores
// KEEL_CPU_ISA. Either would make the comparison one of instruction sets.
SharedLibrary load_for(const DeviceInfo& cpu) {
#ifdef __x86_64__
    const char* kernels = "Nehalem";
    if (cpu.isa == "avx2") kernels = "Haswell";
    if (cpu.isa == "avx512") kernels = "SkylakeX";
    setenv("OPENBLAS_CORETYPE", kernels, 1);
#endif
    unsetenv("OPENBLAS_L2_SIZE");
    setenv("OPENBLAS_NUM_THREADS", std::to_string(cpu.threads).c_str(), 1);
    // Idle threads spin for 2^24 cycles: long enough to be awake for the next call in a loop.
    setenv("OPENBLAS_THREAD_TIMEOUT", "24", 1);
    return SharedLibrary(KEEL_OPENBLAS_LIBRARY);
}

// A Fortran routine ends with its status, and then the length of each string that it was given.
template <std::size_t... Lengths, typename... Arguments>
void call_lapack(const SharedLibrary& library, const char* name, Arguments*... arguments) {
    blasint status = 0;
    library.find<void(Arguments * ..., blasint*, decltype(Lengths)...)>(name)(arguments..., &status,
                                                                              Lengths...);
    if (status == 0) return;
    throw std::runtime_error(std::string(name) + " returned " + std::to_string(status));
}

// Given room for -1 elements, a routine only says how many it wants.
template <typename Routine>
void with_workspace(const Routine& routine) {
    double wanted = 0;
    blasint room = -1;
    routine(&wanted, &room);
    room = static_cast<blasint>(wanted);
    std::vector<double> workspace(room);
    routine(workspace.data(), &room);
}

}  // namespace

OpenBlas::OpenBlas(const DeviceInfo& cpu)
    : library_(load_for(cpu)),
      sgemm_(library_.find<decltype(cblas_sgemm)>("cblas_sgemm")),
      dgemm_(library_.find<decltype(cblas_dgemm)>("cblas_dgemm")) {}

std::string OpenBlas::name() const {
    const std::string config = library_.find<char*()>("openblas_get_config")();
    const std::string version = config.substr(0, config.find(' ', config.find(' ') + 1));
    return version + " " + library_.find<char*()>("openblas_get_corename")();
}

void OpenBlas::multiply(int size, const float* a, const float* b, float* c) const {
    sgemm_(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, a, size, b, size, 0, c,
           size);
}

void OpenBlas::multiply(int size, const double* a, const double* b, double* c) const {
    dgemm_(CblasRowMajor, CblasNoTrans, CblasNoTrans, size, size, size, 1, a, size, b, size, 0, c,
           size);
}

void OpenBlas::solve(int size, double* a, double* b) const {
    const blasint n = size;
    const blasint sides = 1;
    std::vector<blasint> pivots(size);
    call_lapack(library_, "dgesv_", &n, &sides, a, &n, pivots.data(), b, &n);
}

void OpenBlas::cholesky(int size, double* a) const {
    const blasint n = size;
    call_lapack<1>(library_, "dpotrf_", "U", &n, a, &n);
}

void OpenBlas::eigh(int size, double* a, double* values) const {
    const blasint n = size;
    const blasint count = 3 + 5 * n;
    std::vector<blasint> integers(count);
    with_workspace([&](double* workspace, const blasint* room) {
        call_lapack<1, 1>(library_, "dsyevd_", "V", "U", &n, a, &n, values, workspace, room,
                          integers.data(), &count);
    });
}

void OpenBlas::svd(int size, double* a, double* u, double* values, double* vt) const {
    const blasint n = size;
    std::vector<blasint> integers(8 * n);
    with_workspace([&](double* workspace, const blasint* room) {
        call_lapack<1>(library_, "dgesdd_", "A", &n, &n, a, &n, values, u, &n, vt, &n, workspace,
                       room, integers.data());
    });
}

}  // namespace keel::bench
