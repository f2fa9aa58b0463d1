#include "backends/opencl/blas.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/layout.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>

namespace keel::opencl {
namespace {

using kernels::Arguments;
using kernels::Binding;
using kernels::Kernel;

// Below these, a call to CLBlast costs more than it gains, or its tiles are mostly empty.
constexpr double min_multiply_adds = 64.0 * 64 * 64;
constexpr std::int64_t min_side = 16;

bool has_32_bit_indices(const Binding& binding, const Dims& extents) noexcept {
    return range_of(extents, binding.strides, binding.offset).greatest < INT_MAX;
}

bool suits_clblast(const Kernel& kernel, const Arguments& arguments) noexcept {
    if (kernel.kind != kernels::KernelKind::Gemm || !is_float(kernel.outputs[0].dtype))
        return false;
    const Dims& extents = arguments.extents;
    return work_per_call(arguments) >= min_multiply_adds &&
           std::min(extents[-3], extents[-2]) >= min_side &&
           has_32_bit_indices(arguments.inputs[0], extents) &&
           has_32_bit_indices(arguments.inputs[1], extents) &&
           has_32_bit_indices(arguments.outputs[0], extents);
}

/// Lends the same memory again and again, to calls that run one after another.
class ReusedWorkspace final : public Workspace {
public:
    explicit ReusedWorkspace(Workspace& source) : source_(source) {}

    Result<DeviceSpan> acquire(std::size_t bytes) override {
        if (bytes > span_.size) {
            const Result<DeviceSpan> larger = source_.acquire(bytes);
            KEEL_TRY(larger);
            span_ = *larger;
        }
        return DeviceSpan{span_.memory, span_.offset, bytes};
    }

private:
    Workspace& source_;
    DeviceSpan span_;
};

}  // namespace

Blas::~Blas() {
    if (library_ != nullptr) library_->clear_cache(context_);
}

Result<bool> Blas::launch(Queue& queue, const Kernel& kernel, const Arguments& arguments,
                          Workspace& workspace) {
    if (!suits_clblast(kernel, arguments)) return false;
    const DType dtype = kernel.outputs[0].dtype;
    ClBlast* library = library_for(dtype);
    if (library == nullptr) return false;

    const Status status = multiply(*library, queue, kernel, arguments, workspace);
    if (status.ok()) return true;
    KEEL_TRY(queue.poll());  // An earlier kernel's failure is not CLBlast's.
    if (status.code() == StatusCode::OutOfMemory || status.code() == StatusCode::Unsupported) {
        write_log(LogLevel::Info, "{} uses its generated matmul for {}: {}", context_.info().id,
                  arguments.extents, status.message());
    } else {
        give_up(dtype, status);
    }
    return false;
}

ClBlast* Blas::library_for(DType dtype) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(looked_for_library_, true)) {
        if (const Result<ClBlast*> loaded = ClBlast::load()) {
            library_ = *loaded;
        } else {
            write_log(LogLevel::Info,
                      "{} uses its generated matmul, because CLBlast cannot be loaded: {}. Install "
                      "CLBlast for faster products.",
                      context_.info().id, loaded.status().message());
        }
    }
    return failed_.contains(dtype) ? nullptr : library_;
}

Status Blas::multiply(ClBlast& library, Queue& queue, const Kernel& kernel,
                      const Arguments& arguments, Workspace& workspace) {
    const Product first = product_at(kernel, arguments, 0, 1);
    const Result<bool> pads = library.pads(queue, first);
    KEEL_TRY(pads);
    // When it pads a batch, CLBlast allocates for itself, and takes some operands to be dense.
    const std::int64_t step = *pads ? 1 : products_per_call(arguments);

    ReusedWorkspace temporary(workspace);
    return for_each_call(kernel, arguments, step, [&](const Product& part) {
        const Route route{part.dtype, part.a.transposed, part.b.transposed, part.count > 1, *pads};
        KEEL_TRY(check_once(library, queue, route, workspace));
        return library.multiply(queue, part, temporary);
    });
}

Status Blas::check_once(ClBlast& library, Queue& queue, const Route& route, Workspace& workspace) {
    const std::lock_guard lock(mutex_);
    if (checked_.contains(route)) return {};
    write_log(LogLevel::Debug, "{} checks CLBlast's {}{} {} product", context_.info().id,
              route.batched ? "batched " : "", route.padded ? "padded" : "direct", route.dtype);
    KEEL_TRY(check_route(library, queue, route, workspace));
    checked_.insert(route);
    return {};
}

void Blas::give_up(DType dtype, const Status& cause) {
    const std::lock_guard lock(mutex_);
    if (!failed_.insert(dtype).second) return;
    write_log(LogLevel::Warning,
              "{} uses its generated matmul for {}, because CLBlast fails there: {}. Results stay "
              "right; a newer CLBlast or driver may be faster.",
              context_.info().id, dtype, cause.message());
}

}  // namespace keel::opencl
