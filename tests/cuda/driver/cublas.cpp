#include "calls.hpp"
#include "memory.hpp"
#include "streams.hpp"

#include <cublas_v2.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// A libcublas for the test driver, on which the real one does not start.

using namespace keel::test_cuda;

namespace {

using Index = std::int64_t;

struct Handle {
    Device* device;
    CUstream stream = nullptr;
    Range workspace{};
};

Handles<cublasHandle_t, Handle>& handles() {
    static auto* const all = new Handles<cublasHandle_t, Handle>;
    return *all;
}

cublasStatus_t serve(const Call& call, const std::function<void()>& body) {
    const Outcome outcome = attempt(call, body);
    // A failure of "any" call has a code of the driver, which cuBLAS reports in its own terms.
    if (outcome.planned == CUDA_ERROR_OUT_OF_MEMORY) return CUBLAS_STATUS_ALLOC_FAILED;
    if (outcome.planned > CUBLAS_STATUS_LICENSE_ERROR) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (outcome.planned != 0) return cublasStatus_t(outcome.planned);
    switch (outcome.refusal) {
        case CUDA_SUCCESS: return CUBLAS_STATUS_SUCCESS;
        case CUDA_ERROR_INVALID_VALUE: return CUBLAS_STATUS_INVALID_VALUE;
        case CUDA_ERROR_NOT_SUPPORTED: return CUBLAS_STATUS_NOT_SUPPORTED;
        case CUDA_ERROR_INVALID_CONTEXT:
        case CUDA_ERROR_INVALID_HANDLE: return CUBLAS_STATUS_NOT_INITIALIZED;
        default: return CUBLAS_STATUS_EXECUTION_FAILED;
    }
}

/// A batch of column-major matrices.
struct Operand {
    const void* start;
    cudaDataType type;
    Index leading;
    Index stride;
    cublasOperation_t operation = CUBLAS_OP_N;
    Index rows = 0;  ///< After the operation, as are the columns.
    Index columns = 0;

    bool is_transposed() const { return operation != CUBLAS_OP_N; }
    Index width() const { return type == CUDA_R_64F ? 8 : 4; }
    Index place(Index batch, Index row, Index column) const {
        if (is_transposed()) std::swap(row, column);
        return (batch * stride) + (column * leading) + row;
    }
    Range range(Index count) const {
        if (rows == 0 || columns == 0) return {};
        const auto address = std::bit_cast<std::uint64_t>(start);
        return {address, address + ((place(count - 1, rows - 1, columns - 1) + 1) * width())};
    }
};

struct Product {
    Operand a;
    Operand b;
    Operand c;
    Index count;
    cublasComputeType_t arithmetic;
    double alpha = 0;
    double beta = 0;
};

void check(const Operand& operand, char name, Index count, const Device& device) {
    require(operand.operation <= CUBLAS_OP_C, "an unknown operation");
    require(operand.rows >= 0 && operand.columns >= 0, "a negative dimension");
    require(operand.stride >= 0, "a negative stride, which the manual does not promise to take");
    const Index least =
        std::max<Index>(1, operand.is_transposed() ? operand.columns : operand.rows);
    if (operand.leading < least) {
        throw Refusal(CUDA_ERROR_INVALID_VALUE, fmt::format("ld{} is {}, and must be at least {}",
                                                            name, operand.leading, least));
    }
    if (count == 0 || operand.range(count).empty()) return;
    require(operand.range(count).begin % operand.width() == 0, "a misaligned matrix");
    allocation_of(device, operand.range(count));
}

void check_results_are_apart(const Operand& c, Index count) {
    if (count == 1 || c.stride > c.place(0, c.rows - 1, c.columns - 1)) return;
    std::vector<bool> is_taken(c.place(count - 1, c.rows - 1, c.columns - 1) + 1);
    for (Index batch = 0; batch < count; ++batch) {
        for (Index i = 0; i < c.rows * c.columns; ++i) {
            const Index place = c.place(batch, i % c.rows, i / c.rows);
            require(!is_taken[place], "the results of a batch overlap");
            is_taken[place] = true;
        }
    }
}

// Ten bits of fraction, to the nearest.
float to_tf32(float value) {
    if (!std::isfinite(value)) return value;
    return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + 0x1000) & ~0x1FFFU);
}

template <typename T>
std::vector<T> gather(const Product& product, const Operand& operand, Index batch,
                      const Device& device, const Work& work) {
    std::vector<T> values;
    const Range range = operand.range(product.count);
    if (range.empty()) return values;
    const auto* const data = reinterpret_cast<const T*>(use(device, range, false, work));
    for (Index column = 0; column < operand.columns; ++column) {
        for (Index row = 0; row < operand.rows; ++row) {
            const T value = data[operand.place(batch, row, column)];
            const bool rounds = product.arithmetic == CUBLAS_COMPUTE_32F_FAST_TF32;
            values.push_back(rounds ? to_tf32(value) : value);
        }
    }
    return values;
}

template <typename T>
void multiply(const Product& product, const Device& device, const Work& work) {
    const Index m = product.c.rows;
    const Index k = product.a.columns;
    auto* const c = reinterpret_cast<T*>(use(device, product.c.range(product.count), true, work));
    for (Index batch = 0; batch < product.count; ++batch) {
        const std::vector<T> a = gather<T>(product, product.a, batch, device, work);
        const std::vector<T> b = gather<T>(product, product.b, batch, device, work);
        for (Index j = 0; j < product.c.columns; ++j) {
            std::vector<T> sums(m);
            for (Index l = 0; l < k; ++l) {
                const T factor = b[(j * k) + l];
                for (Index i = 0; i < m; ++i) sums[i] += a[(l * m) + i] * factor;
            }
            for (Index i = 0; i < m; ++i) {
                T& result = c[product.c.place(batch, i, j)];
                const T kept = product.beta == 0 ? T{0} : T(product.beta) * result;
                result = (T(product.alpha) * sums[i]) + kept;
            }
        }
    }
}

void spoil(Range workspace, const Device& device, const Work& work) {
    if (workspace.empty()) return;
    Allocation& allocation = allocation_of(device, workspace);
    note_use(allocation, workspace, true, work);
    if (allocation.bytes.empty()) return;
    std::fill_n(bytes_at(allocation, workspace.begin), workspace.end - workspace.begin,
                std::byte{0xFF});
}

void check_types(const Product& product, cublasGemmAlgo_t algorithm) {
    const bool is_double = product.arithmetic == CUBLAS_COMPUTE_64F;
    const bool is_float = product.arithmetic == CUBLAS_COMPUTE_32F ||
                          product.arithmetic == CUBLAS_COMPUTE_32F_FAST_TF32;
    const cudaDataType type = is_double ? CUDA_R_64F : CUDA_R_32F;
    require((is_double || is_float) && product.a.type == type && product.b.type == type &&
                product.c.type == type && algorithm == CUBLAS_GEMM_DEFAULT,
            "an unknown mix of types, or algorithm", CUDA_ERROR_NOT_SUPPORTED);
}

double factor_at(const void* factor, const Product& product) {
    require(factor != nullptr && allocation_at(std::bit_cast<std::uint64_t>(factor)) == nullptr,
            "alpha and beta must be on the host");
    return product.c.type == CUDA_R_64F ? *static_cast<const double*>(factor)
                                        : *static_cast<const float*>(factor);
}

void submit(const Handle& handle, Product product, const void* alpha, const void* beta,
            cublasGemmAlgo_t algorithm) {
    Stream& stream = stream_for_work(handle.stream);
    const Operand& a = product.a;
    const Operand& b = product.b;
    const Operand& c = product.c;
    const Index count = product.count;
    check_types(product, algorithm);
    require(count >= 0, "a negative count");
    check(a, 'a', count, *handle.device);
    check(b, 'b', count, *handle.device);
    check(c, 'c', count, *handle.device);
    product.alpha = factor_at(alpha, product);
    product.beta = factor_at(beta, product);
    if (count == 0 || c.range(count).empty()) return;
    check_results_are_apart(c, count);
    for (const Range& input : {a.range(count), b.range(count)}) {
        require(!input.overlaps(c.range(count)), "the result overlaps an operand");
    }
    for (const Operand& operand : {a, b, c}) {
        require(!handle.workspace.overlaps(operand.range(count)), "the workspace is in use");
    }
    trace(fmt::format(
        "product {}{} m={} n={} k={} count={} {} workspace={}", a.is_transposed() ? 'T' : 'N',
        b.is_transposed() ? 'T' : 'N', c.rows, c.columns, a.columns, count,
        product.arithmetic == CUBLAS_COMPUTE_32F_FAST_TF32 ? "tf32" : "exact",
        handle.workspace.empty() ? 0 : handle.workspace.end - handle.workspace.begin));
    enqueue(stream, "product", [=](const Work& work) {
        spoil(handle.workspace, *handle.device, work);
        (product.c.type == CUDA_R_64F ? multiply<double> : multiply<float>)(product, *handle.device,
                                                                            work);
    });
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
    return serve({__func__}, [&] {
        *handle = handles().add({&working(current_device())});
        trace("+cublas");
    });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
    return serve({.name = __func__, .releases = true}, [&] {
        in_current_context(handles()[handle]);
        handles().remove(handle);
        trace("-cublas");
    });
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
    return serve({__func__}, [&] {
        Handle& state = in_current_context(handles()[handle]);
        stream_for_work(stream);
        state.stream = stream;
        state.workspace = {};
    });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t size) {
    return serve({__func__}, [&] {
        Handle& state = in_current_context(handles()[handle]);
        const auto address = std::bit_cast<std::uint64_t>(workspace);
        require(address % 256 == 0, "the workspace is not aligned to 256 bytes");
        if (size > 0) allocation_of(*state.device, {address, address + size});
        state.workspace = {address, address + size};
    });
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t on_a,
                               cublasOperation_t on_b, Index m, Index n, Index k, const void* alpha,
                               const void* a, cudaDataType a_type, Index lda, const void* b,
                               cudaDataType b_type, Index ldb, const void* beta, void* c,
                               cudaDataType c_type, Index ldc, cublasComputeType_t arithmetic,
                               cublasGemmAlgo_t algorithm) {
    const Product product{{a, a_type, lda, 0, on_a, m, k},
                          {b, b_type, ldb, 0, on_b, k, n},
                          {c, c_type, ldc, 0, CUBLAS_OP_N, m, n},
                          1,
                          arithmetic};
    return serve({__func__}, [&] {
        submit(in_current_context(handles()[handle]), product, alpha, beta, algorithm);
    });
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, Index m, Index n,
    Index k, const void* alpha, const void* a, cudaDataType a_type, Index lda, long long a_stride,
    const void* b, cudaDataType b_type, Index ldb, long long b_stride, const void* beta, void* c,
    cudaDataType c_type, Index ldc, long long c_stride, Index count, cublasComputeType_t arithmetic,
    cublasGemmAlgo_t algorithm) {
    const Product product{{a, a_type, lda, a_stride, on_a, m, k},
                          {b, b_type, ldb, b_stride, on_b, k, n},
                          {c, c_type, ldc, c_stride, CUBLAS_OP_N, m, n},
                          count,
                          arithmetic};
    return serve({__func__}, [&] {
        submit(in_current_context(handles()[handle]), product, alpha, beta, algorithm);
    });
}
