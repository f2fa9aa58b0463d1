#include "device/executor.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"
#include "device/self_test.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

namespace keel {
namespace {

// Lives for one launch. What it frees then is safe to reuse, as later work is queued behind it.
class LaunchWorkspace final : public Workspace {
public:
    LaunchWorkspace(DeviceSpan scratch, Allocator& allocator)
        : rest_(scratch), allocator_(allocator) {}

    Result<DeviceSpan> acquire(std::size_t bytes) override {
        if (bytes <= rest_.size) {
            const DeviceSpan span{rest_.memory, rest_.offset, bytes};
            const std::size_t taken = std::min(rest_.size, (bytes + 255) / 256 * 256);
            rest_.offset += taken;
            rest_.size -= taken;
            return span;
        }
        Result<Buffer> buffer = allocator_.allocate(bytes);
        KEEL_TRY(buffer);
        return overflow_.emplace_back(*std::move(buffer)).span();
    }

    void release_cached_memory() noexcept override { allocator_.release_cached(); }

private:
    DeviceSpan rest_;
    Allocator& allocator_;
    std::vector<Buffer> overflow_;
};

StreamOptions stream_options(StreamRole role, const ExecutorOptions& options) noexcept {
    return {role, options.threads, options.allow_tf32};
}

Status order(Stream& first, Stream& then) {
    const Result<std::unique_ptr<Event>> event = first.record();
    KEEL_TRY(event);
    return *event ? then.wait(**event) : Status();
}

template <typename Step>
Status run_step(std::string_view name, const Step& step) {
    const Status status = catching(step);
    return status.ok() ? status : in_context(name, status);
}

}  // namespace

Result<std::unique_ptr<Executor>> Executor::create(std::shared_ptr<Device> device,
                                                   const ExecutorOptions& options) {
    std::unique_ptr<Executor> executor(new Executor(std::move(device), options));
    KEEL_TRY(executor->initialize(options));
    return executor;
}

// A stream that cannot be drained belongs to a lost device, which runs nothing any more.
Executor::Executor(std::shared_ptr<Device> device, const ExecutorOptions& options)
    : device_(std::move(device)),
      allocator_(*device_, {options.memory_limit, [this] { std::ignore = synchronize(); }}),
      builds_before_(device_->source_builds()) {}

Executor::~Executor() = default;

Status Executor::initialize(const ExecutorOptions& options) {
    KEEL_TRY(run_step("creating streams", [&] { return create_streams(options); }));
    if (device_->info().id.starts_with("cpu:")) allocator_.guard_host_memory();
    KEEL_TRY(run_step("allocating scratch", [&] { return allocate_scratch(options); }));
    // Some drivers list devices for which they cannot compile.
    KEEL_TRY(run_step("running a test kernel", [&] { return run_self_test(*this); }));
    // The test's copies are not the user's.
    transfers_ = 0;
    bytes_transferred_ = 0;
    return {};
}

Status Executor::create_streams(const ExecutorOptions& options) {
    for (const auto& [role, stream] :
         {std::pair(StreamRole::Compute, &compute_), std::pair(StreamRole::Upload, &upload_),
          std::pair(StreamRole::Download, &download_)}) {
        Result<std::unique_ptr<Stream>> created =
            device_->create_stream(stream_options(role, options));
        KEEL_TRY(created);
        *stream = *std::move(created);
    }
    return {};
}

Status Executor::allocate_scratch(const ExecutorOptions& options) {
    const std::size_t wanted = device_->scratch_bytes(stream_options(StreamRole::Compute, options));
    Result<Buffer> scratch = allocator_.allocate(wanted);
    KEEL_TRY(scratch);
    scratch_ = *std::move(scratch);
    return compute_->zero(scratch_.span());
}

Stats Executor::stats() const {
    Stats stats = allocator_.stats();
    stats.transfers = transfers_;
    stats.bytes_transferred = bytes_transferred_;
    stats.source_builds = device_->source_builds() - builds_before_;
    return stats;
}

Result<std::unique_ptr<Executable>> Executor::compile(const kernels::Kernel& kernel) {
    return catching([&] { return device_->compile(kernel); });
}

Status Executor::launch(const Executable& executable, const kernels::Arguments& arguments) {
    const auto attempt = [&] {
        LaunchWorkspace workspace(scratch_.span(), allocator_);
        return compute_->launch(executable, arguments, workspace);
    };
    Status status = catching(attempt);
    // Drivers allocate for themselves too: for code, and for buffers that they place late.
    if (status.ok() || status.code() != StatusCode::OutOfMemory ||
        allocator_.stats().bytes_cached == 0) {
        return status;
    }
    allocator_.release_cached();
    return catching(attempt);
}

Status Executor::upload(DeviceSpan destination, const void* source) {
    return copy(destination.size, true, [&]() -> Status {
        // The destination may be a recycled block that a queued kernel still reads.
        KEEL_TRY(order(*compute_, *upload_));
        KEEL_TRY(upload_->upload(destination, source));
        Status ordered = order(*upload_, *compute_);
        // Otherwise the copy could land after the block has been given to another array.
        if (!ordered.ok()) std::ignore = upload_->synchronize();
        return ordered;
    });
}

Status Executor::download(void* destination, DeviceSpan source) {
    return copy(source.size, false, [&]() -> Status {
        KEEL_TRY(order(*compute_, *download_));
        KEEL_TRY(download_->download(destination, source));
        return download_->synchronize();
    });
}

Status Executor::copy(std::size_t bytes, bool is_upload, FunctionRef<Status()> work) {
    ++transfers_;
    bytes_transferred_ += static_cast<std::int64_t>(bytes);
    if (!is_observed()) return catching(work);
    Activity activity{.is_upload = is_upload, .bytes_copied = bytes};
    KEEL_TRY(measure(activity, [&] { return catching(work); }));
    report(activity);
    return {};
}

Status Executor::measure(Activity& activity, FunctionRef<Status()> work) {
    KEEL_TRY(synchronize());
    activity.device = device_->info().id;
    const std::int64_t builds = device_->source_builds();
    activity.start = Activity::Clock::now();
    KEEL_TRY(work());
    // A device with a queue builds or loads a kernel's code in the call that first launches it.
    const bool is_new = activity.compiling.count() > 0 || device_->source_builds() != builds;
    if (activity.kernel != nullptr && is_new && !uses_host_memory()) {
        const Activity::Clock::time_point queued = Activity::Clock::now();
        activity.compiling += queued - std::exchange(activity.start, queued);
    }
    // Work that has been queued must count as done. If this fails, the device is lost, and the next
    // call says so.
    std::ignore = synchronize();
    activity.end = Activity::Clock::now();
    return {};
}

void Executor::report(const Activity& activity) noexcept {
    for (Observer* observer : observers_) {
        std::ignore = catching([&] {
            observer->observe(activity);
            return Status();
        });
    }
}

Status Executor::adopt_native_work() {
    Status adopted = catching([&] { return compute_->adopt_native_work(); });
    // Work that no event covers must not be overtaken by a copy.
    return adopted.ok() ? adopted : synchronize();
}

Status Executor::wait_for(Executor& other) {
    return catching([&] { return order(*other.compute_, *compute_); });
}

Status Executor::synchronize() {
    // An upload whose ordering failed is not covered by the compute stream.
    const Status uploads = catching([&] { return upload_->synchronize(); });
    const Status kernels = catching([&] { return compute_->synchronize(); });
    return kernels.ok() ? uploads : kernels;
}

Status copy_between(Executor& from, DeviceSpan source, Executor& to, DeviceSpan destination) {
    std::vector<std::byte> piece;
    KEEL_TRY(catching([&] {
        piece.resize(std::min(source.size, std::size_t{4} << 20));
        return Status();
    }));
    for (std::size_t done = 0; done < source.size; done += piece.size()) {
        const std::size_t size = std::min(piece.size(), source.size - done);
        KEEL_TRY(from.download(piece.data(), {source.memory, source.offset + done, size}));
        KEEL_TRY(to.upload({destination.memory, destination.offset + done, size}, piece.data()));
    }
    return {};
}

}  // namespace keel
