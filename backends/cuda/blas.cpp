#include "backends/cuda/blas.hpp"

#include "backends/cuda/library.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/logging.hpp"
#include "kernels/source/thin_gemm.hpp"

#include <cublas_v2.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace keel::cuda {
namespace {

using kernels::Arguments;
using kernels::Kernel;
using kernels::Matrices;

// A batch that needs many calls is better off as one generated kernel, unless each has this much.
constexpr double least_work_per_call = 128.0 * 128 * 128;

constexpr auto status_names = std::to_array<std::pair<cublasStatus_t, std::string_view>>({
    {CUBLAS_STATUS_NOT_INITIALIZED, "NOT_INITIALIZED"},
    {CUBLAS_STATUS_ALLOC_FAILED, "ALLOC_FAILED"},
    {CUBLAS_STATUS_INVALID_VALUE, "INVALID_VALUE"},
    {CUBLAS_STATUS_ARCH_MISMATCH, "ARCH_MISMATCH"},
    {CUBLAS_STATUS_MAPPING_ERROR, "MAPPING_ERROR"},
    {CUBLAS_STATUS_EXECUTION_FAILED, "EXECUTION_FAILED"},
    {CUBLAS_STATUS_INTERNAL_ERROR, "INTERNAL_ERROR"},
    {CUBLAS_STATUS_NOT_SUPPORTED, "NOT_SUPPORTED"},
});

// OutOfMemory and Unsupported concern one product alone.
template <typename Signature, typename... Values>
Status call(const Symbol<Signature>& symbol, Values... values) {
    const cublasStatus_t code = symbol(values...);
    if (code == CUBLAS_STATUS_SUCCESS) return {};
    const auto* const known =
        std::ranges::find(status_names, code, [](const auto& entry) { return entry.first; });
    StatusCode kind = StatusCode::DeviceError;
    if (code == CUBLAS_STATUS_ALLOC_FAILED) kind = StatusCode::OutOfMemory;
    if (code == CUBLAS_STATUS_NOT_SUPPORTED) kind = StatusCode::Unsupported;
    return failure(kind, "{} failed with CUBLAS_STATUS_{} ({})", symbol.name,
                   known != status_names.end() ? known->second : "UNKNOWN", static_cast<int>(code));
}

bool suits_cublas(const Kernel& kernel, const Arguments& arguments) noexcept {
    if (kernel.kind != kernels::KernelKind::Gemm || !is_float(kernel.outputs[0].dtype) ||
        kernels::source::is_thin(arguments)) {
        return false;
    }
    return kernels::products_per_call(arguments) == kernels::product_count(arguments) ||
           kernels::work_per_call(arguments) >= least_work_per_call;
}

// As the manual recommends.
std::size_t workspace_bytes(int architecture) noexcept {
    return std::size_t{architecture >= 90 ? 32U : 4U} << 20;
}

void* pointer_to(MemoryHandle memory, std::size_t offset) noexcept {
    return std::bit_cast<void*>(address_of(memory, offset));
}

cublasOperation_t operation_on(const Matrices& matrices) noexcept {
    return matrices.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

struct Blas::Functions {
    /// A library that loads is kept for the rest of the process.
    static Result<const Functions*> load(int major) {
        static std::mutex mutex;
        static auto* const loaded = new std::map<int, std::unique_ptr<Functions>>;
        const std::lock_guard lock(mutex);
        std::unique_ptr<Functions>& kept = (*loaded)[major];
        if (kept) return kept.get();

        Result<Library> opened =
            Library::open_in_toolkit(fmt::format("libcublas.so.{}", major), major);
        KEEL_TRY(opened);
        auto fresh = std::make_unique<Functions>(Functions{*std::move(opened)});
        if (const char* const missing = fresh->library.missing()) {
            return failure(StatusCode::DeviceError, "{} lacks {}", fresh->library.path(), missing);
        }
        kept = std::move(fresh);
        return kept.get();
    }

    Library library;
    KEEL_CUDA_SYMBOL(create, cublasCreate_v2);
    KEEL_CUDA_SYMBOL(destroy, cublasDestroy_v2);
    KEEL_CUDA_SYMBOL(set_stream, cublasSetStream_v2);
    KEEL_CUDA_SYMBOL(set_workspace, cublasSetWorkspace_v2);
    KEEL_CUDA_SYMBOL(gemm, cublasGemmEx_64);
    KEEL_CUDA_SYMBOL(batched_gemm, cublasGemmStridedBatchedEx_64);
};

Blas::~Blas() {
    if (handle_ != nullptr) context_.release(functions_->destroy, handle_);
}

Result<bool> Blas::launch(const Kernel& kernel, const Arguments& arguments, Workspace& workspace) {
    if (given_up_ || !suits_cublas(kernel, arguments)) return false;
    Status status = handle_ == nullptr ? start(workspace) : Status();
    const bool started = status.ok();
    if (started) status = multiply(kernel, arguments, workspace);
    if (status.ok()) return true;

    // cuBLAS passes on an earlier kernel's fault as its own.
    KEEL_TRY(context_.call(context_.driver().synchronize_stream, stream_));
    given_up_ = !started || status.code() == StatusCode::DeviceError ||
                status.code() == StatusCode::DeviceLost;
    const std::string& id = context_.properties().info.id;
    if (given_up_) {
        write_log(LogLevel::Warning,
                  "{} uses its generated matmul, because cuBLAS cannot be used: {}. Results stay "
                  "right, but large products are slower.",
                  id, status.message());
    } else {
        write_log(LogLevel::Info, "{} uses its generated matmul for {}: {}", id, arguments.extents,
                  status.message());
    }
    return false;
}

Status Blas::start(Workspace& workspace) {
    const Result<const Functions*> functions = Functions::load(major_);
    KEEL_TRY(functions);
    functions_ = *functions;
    // A handle takes device memory, and reports a lack of it under more than one code.
    cublasHandle_t handle = nullptr;
    if (!call(functions_->create, &handle).ok()) {
        workspace.release_cached_memory();
        KEEL_TRY(call(functions_->create, &handle));
    }
    handle_ = handle;
    return call(functions_->set_stream, handle_, stream_);
}

Status Blas::multiply(const Kernel& kernel, const Arguments& arguments,
                      Workspace& workspace) const {
    const Result<DeviceSpan> span =
        workspace.acquire(workspace_bytes(context_.properties().architecture));
    KEEL_TRY(span);
    KEEL_TRY(call(functions_->set_workspace, handle_, pointer_to(span->memory, span->offset),
                  span->size));
    return kernels::for_each_call(kernel, arguments, kernels::products_per_call(arguments),
                                  [&](const kernels::Product& part) { return enqueue(part); });
}

// cuBLAS is column-major, and so sees each matrix transposed. It is asked for cᵀ = bᵀ · aᵀ.
Status Blas::enqueue(const kernels::Product& product) const {
    static constexpr std::array<float, 2> float_factors{1, 0};
    static constexpr std::array<double, 2> double_factors{1, 0};
    const auto& [dtype, m, n, k, count, a, b, c] = product;
    const bool is_double = dtype == float64;
    const auto factor = [&](std::size_t which) -> const void* {
        if (is_double) return &double_factors.at(which);
        return &float_factors.at(which);
    };
    const auto start_of = [&](const Matrices& matrices) {
        return pointer_to(matrices.memory, matrices.offset * width_of(product.dtype));
    };
    const cudaDataType type = is_double ? CUDA_R_64F : CUDA_R_32F;
    const cublasComputeType_t for_floats =
        allow_tf32_ ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    const cublasComputeType_t arithmetic = is_double ? CUBLAS_COMPUTE_64F : for_floats;

    if (count == 1) {
        return call(functions_->gemm, handle_, operation_on(b), operation_on(a), n, m, k, factor(0),
                    start_of(b), type, b.leading, start_of(a), type, a.leading, factor(1),
                    start_of(c), type, c.leading, arithmetic, CUBLAS_GEMM_DEFAULT);
    }
    return call(functions_->batched_gemm, handle_, operation_on(b), operation_on(a), n, m, k,
                factor(0), start_of(b), type, b.leading, b.batch_stride, start_of(a), type,
                a.leading, a.batch_stride, factor(1), start_of(c), type, c.leading, c.batch_stride,
                count, arithmetic, CUBLAS_GEMM_DEFAULT);
}

}  // namespace keel::cuda
