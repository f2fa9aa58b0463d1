#include "backends/cuda/context.hpp"

#include "backends/cuda/errors.hpp"
#include "base/failure.hpp"

#include <map>
#include <mutex>
#include <utility>

namespace keel::cuda {
namespace {

// A loss outlasts the context, as the error does. Nothing here is ever destroyed.
std::atomic<const Status*>& loss_of(CUdevice device) {
    static std::mutex mutex;
    static auto* const losses = new std::map<CUdevice, std::atomic<const Status*>>;
    const std::lock_guard lock(mutex);
    return (*losses)[device];
}

}  // namespace

Context::Context(const Driver& driver, Properties properties)
    : driver_(driver), properties_(std::move(properties)), loss_(loss_of(properties_.device)) {}

Result<std::unique_ptr<Context>> Context::retain(const Driver& driver, Properties properties) {
    std::unique_ptr<Context> context(new Context(driver, std::move(properties)));
    KEEL_TRY(context->loss());
    CUcontext retained = nullptr;
    KEEL_TRY(context->call(driver.retain_context, &retained, context->properties_.device));
    context->context_ = retained;
    return context;
}

Context::~Context() {
    if (context_ != nullptr) driver_.release_context(properties_.device);
}

Status Context::note_failure(std::string_view call, CUresult code) const {
    Status status = check_call(call, code);
    if (!is_sticky(code)) return status;
    auto cause = std::make_unique<Status>(
        StatusCode::DeviceLost,
        fmt::format("device lost ({}): {}", properties_.info.id, status.message()), status.hint());
    const Status* earlier = nullptr;
    if (!loss_.compare_exchange_strong(earlier, cause.get())) return *earlier;
    return *cause.release();
}

Status Context::loss() const noexcept {
    const Status* const cause = loss_;
    return cause != nullptr ? *cause : Status();
}

void Context::pop() const noexcept {
    CUcontext popped = nullptr;
    driver_.pop_context(&popped);
}

}  // namespace keel::cuda
