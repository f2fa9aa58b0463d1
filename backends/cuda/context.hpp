#pragma once

#include "backends/cuda/driver.hpp"
#include "backends/cuda/properties.hpp"
#include "base/try.hpp"

#include <keel/backend.hpp>
#include <keel/status.hpp>

#include <atomic>
#include <memory>
#include <string_view>
#include <type_traits>

namespace keel::cuda {

inline CUdeviceptr address_of(MemoryHandle memory, std::size_t offset = 0) noexcept {
    return static_cast<CUdeviceptr>(memory) + offset;
}

/// A device's primary context, which the application's own CUDA code shares. Thread-safe.
class Context {
public:
    static Result<std::unique_ptr<Context>> retain(const Driver& driver, Properties properties);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    CUcontext get() const noexcept { return context_; }
    const Driver& driver() const noexcept { return driver_; }
    const Properties& properties() const noexcept { return properties_; }

    /// Runs `step`, which returns a Status or a Result, with this context current. It leaves the
    /// thread's own as it was, and fails at once if the device is lost.
    template <typename Step>
    auto enter(const Step& step) const -> decltype(step()) {
        KEEL_TRY(loss());
        KEEL_TRY(call(driver_.push_context, context_));
        auto outcome = catching(step);
        pop();
        return outcome;
    }

    /// Calls a function of the driver, inside enter().
    template <typename Signature, typename... Arguments>
    Status call(const Symbol<Signature>& symbol, Arguments... arguments) const {
        const CUresult code = symbol(arguments...);
        return code == CUDA_SUCCESS ? Status() : note_failure(symbol.name, code);
    }
    Status note_failure(std::string_view call, CUresult code) const;

    /// Gives a handle back, from anywhere. There is nothing to be done if that fails.
    template <typename Signature, typename Handle>
    void release(const Symbol<Signature>& symbol, Handle handle) const noexcept {
        const auto push = [&] { return driver_.push_context(context_) == CUDA_SUCCESS; };
        bool pushed = push();
        if (!pushed) pushed = push();  // Without a context, memory would be lost for good.
        symbol(handle);
        if (pushed) pop();
    }

    /// The first sticky error that this process met on the device, or success.
    Status loss() const noexcept;

private:
    Context(const Driver& driver, Properties properties);
    void pop() const noexcept;

    const Driver& driver_;
    Properties properties_;
    std::atomic<const Status*>& loss_;
    CUcontext context_ = nullptr;
};

struct Release {
    void operator()(CUstream stream) const noexcept {
        context->release(context->driver().destroy_stream, stream);
    }
    void operator()(CUevent event) const noexcept {
        context->release(context->driver().destroy_event, event);
    }
    void operator()(CUmodule module) const noexcept {
        context->release(context->driver().unload_module, module);
    }
    void operator()(std::byte* pinned) const noexcept {
        context->release(context->driver().free_pinned, pinned);
    }

    const Context* context = nullptr;
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls a function whose first argument takes a new handle, inside Context::enter().
template <typename Handle, typename Signature, typename... Arguments>
Result<Owned<Handle>> make(const Context& context, const Symbol<Signature>& symbol,
                           Arguments... arguments) {
    Handle handle = nullptr;
    KEEL_TRY(context.call(symbol, &handle, arguments...));
    return Owned<Handle>(handle, {&context});
}

}  // namespace keel::cuda
