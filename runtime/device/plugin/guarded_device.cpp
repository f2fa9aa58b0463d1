#include "device/plugin/guarded_device.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"
#include "device/plugin/driver_gate.hpp"
#include "kernels/kernel.hpp"

#include <atomic>
#include <bit>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>

namespace keel {
namespace {

struct ReleaseOrAbandon {
    void operator()(const Interface* object) const noexcept {
        const gate::Pass pass;
        pass ? delete object : gate::abandon(object);
    }
};

template <typename T>
using Guarded = std::unique_ptr<T, ReleaseOrAbandon>;

/// An Event or an Executable.
template <typename Base>
class Wrapper final : public Base {
public:
    explicit Wrapper(std::unique_ptr<Base> inner) noexcept : inner_(inner.release()) {}

    static Result<std::unique_ptr<Base>> wrap(Result<std::unique_ptr<Base>> made) {
        if (!made || !*made) return made;
        return std::make_unique<Wrapper>(*std::move(made));
    }
    static const Base& unwrap(const Base& object) noexcept {
        return *static_cast<const Wrapper&>(object).inner_;
    }

private:
    Guarded<Base> inner_;
};

Status refusal_on(const DeviceInfo& info) {
    return in_context(info.id + " cannot be used", gate::refusal());
}

template <typename Call>
auto through_gate(const DeviceInfo& info, const Call& call) -> decltype(call()) {
    if (const gate::Pass pass; pass) return call();
    return refusal_on(info);
}

class GuardedStream final : public Stream {
public:
    GuardedStream(std::unique_ptr<Stream> inner, const DeviceInfo& info)
        : inner_(inner.release()), info_(info) {
        gate::enrol(*inner_);
    }
    ~GuardedStream() override {
        if (const gate::Pass pass; pass) gate::dismiss(*inner_);
    }

    Status upload(DeviceSpan destination, const void* source) override {
        return through_gate(info_, [&] { return inner_->upload(destination, source); });
    }
    Status download(void* destination, DeviceSpan source) override {
        return through_gate(info_, [&] { return inner_->download(destination, source); });
    }
    Status zero(DeviceSpan destination) override {
        return through_gate(info_, [&] { return inner_->zero(destination); });
    }
    Status launch(const Executable& executable, const kernels::Arguments& arguments,
                  Workspace& workspace) override {
        return through_gate(info_, [&] {
            const Executable& own = Wrapper<Executable>::unwrap(executable);
            Status status = inner_->launch(own, arguments, workspace);
            gate::note_progress();
            return status;
        });
    }

    Result<std::unique_ptr<Event>> record() override {
        return through_gate(info_, [&] { return Wrapper<Event>::wrap(inner_->record()); });
    }
    Status wait(const Event& event) override {
        return through_gate(info_, [&] { return inner_->wait(Wrapper<Event>::unwrap(event)); });
    }
    Status synchronize() override {
        if (const gate::Pass pass; pass) {
            Status status = inner_->synchronize();
            gate::note_progress();
            return status;
        }
        return gate::all_work_finished() ? Status() : refusal_on(info_);
    }

    NativeStream native() const noexcept override { return native_; }
    Status adopt_native_work() override {
        return through_gate(info_, [&] { return inner_->adopt_native_work(); });
    }

private:
    Guarded<Stream> inner_;
    const DeviceInfo& info_;
    NativeStream native_ = inner_->native();
};

class GuardedDevice final : public Device {
public:
    explicit GuardedDevice(std::unique_ptr<Device> inner)
        : inner_(inner.release()), info_(inner_->info()), max_arguments_(inner_->max_arguments()) {}

    const DeviceInfo& info() const noexcept override { return info_; }

    // A thread that was held here would hold the allocator's lock, which the destructors of global
    // arrays need. It gets no memory, and is refused when it comes to use that.
    Result<MemoryHandle> allocate(std::size_t bytes) override {
        const gate::Pass pass;
        return pass ? inner_->allocate(bytes) : MemoryHandle{};
    }
    void free(MemoryHandle memory, std::size_t bytes) noexcept override {
        const gate::Pass pass;
        pass ? inner_->free(memory, bytes) : gate::abandon(std::bit_cast<const void*>(memory));
    }

    Result<std::unique_ptr<Stream>> create_stream(const StreamOptions& options) override {
        return through_gate(info_, [&]() -> Result<std::unique_ptr<Stream>> {
            Result<std::unique_ptr<Stream>> stream = inner_->create_stream(options);
            KEEL_TRY(stream);
            return std::make_unique<GuardedStream>(*std::move(stream), info_);
        });
    }
    std::size_t scratch_bytes(const StreamOptions& options) const noexcept override {
        const gate::Pass pass;
        return pass ? inner_->scratch_bytes(options) : 0;
    }

    int kernel_level() const noexcept override { return kernel_level_; }
    // Declining would hide the refusal behind a fallback.
    bool supports(const kernels::Kernel& kernel) const noexcept override {
        const gate::Pass pass;
        return !pass || inner_->supports(kernel);
    }
    Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel) override {
        gate::note_compilation(kernels::KernelHash()(kernel) ^ std::hash<std::string>()(info_.id));
        return through_gate(info_,
                            [&] { return Wrapper<Executable>::wrap(inner_->compile(kernel)); });
    }
    std::size_t max_arguments() const noexcept override { return max_arguments_; }
    std::int64_t source_builds() const noexcept override {
        if (const gate::Pass pass; pass) last_source_builds_ = inner_->source_builds();
        return last_source_builds_;
    }
    bool prefers_rows(std::int64_t rows, std::int64_t length) const noexcept override {
        const gate::Pass pass;
        return pass && inner_->prefers_rows(rows, length);
    }

private:
    Guarded<Device> inner_;
    DeviceInfo info_;
    std::size_t max_arguments_;
    int kernel_level_ = inner_->kernel_level();
    mutable std::atomic<std::int64_t> last_source_builds_{0};
};

}  // namespace

std::unique_ptr<Device> guard_device(std::unique_ptr<Device> device) {
    return std::make_unique<GuardedDevice>(std::move(device));
}

bool is_inherited(const Device& device) noexcept {
    return gate::forked() && dynamic_cast<const GuardedDevice*>(&device) != nullptr;
}

Status inherited_failure(const Device& device) {
    return refusal_on(device.info());
}

}  // namespace keel
