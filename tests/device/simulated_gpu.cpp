#include "device/simulated_gpu.hpp"

#include "backends/cpu/cpu_backend.hpp"
#include "base/try.hpp"
#include "device/executor.hpp"
#include "session/session_state.hpp"

#include <bit>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <utility>

namespace keel::testing {
namespace {

class Counted {
public:
    explicit Counted(std::atomic<int>& count) : count_(count) { ++count_; }
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    ~Counted() { --count_; }

private:
    std::atomic<int>& count_;
};

struct Queue {
    std::deque<std::function<void()>> work;
    std::size_t done = 0;

    std::size_t end() const { return done + work.size(); }
    void run_to(std::size_t position) {
        while (done < position) {
            work.front()();
            work.pop_front();
            ++done;
        }
    }
};

struct SimulatedEvent final : Event {
    SimulatedEvent(std::shared_ptr<Queue> of, std::size_t at)
        : queue(std::move(of)), position(at) {}
    std::shared_ptr<Queue> queue;
    std::size_t position;
};

struct SimulatedExecutable final : Executable {
    SimulatedExecutable(SimulatedGpu& gpu, std::unique_ptr<Executable> compiled)
        : counted(gpu.live_objects), on_cpu(std::move(compiled)) {}
    Counted counted;
    std::shared_ptr<Executable> on_cpu;
};

/// What a device's streams share.
struct Hardware {
    SimulatedGpu& gpu;
    std::unique_ptr<Executor> cpu;
    std::mutex mutex{};
    std::map<MemoryHandle, std::vector<std::byte>> memory{};
    std::uintptr_t next_handle = 1;

    std::byte* find(MemoryHandle handle) {
        const auto found = memory.find(handle);
        if (found != memory.end()) return found->second.data();
        ++gpu.violations;
        return nullptr;
    }

    void run(const std::weak_ptr<Executable>& executable, kernels::Arguments arguments) {
        const std::shared_ptr<Executable> alive = executable.lock();
        bool valid = alive != nullptr;
        for (auto* bindings : {&arguments.inputs, &arguments.outputs}) {
            for (kernels::Binding& binding : *bindings) {
                if (binding.memory == MemoryHandle{}) continue;
                binding.memory = std::bit_cast<MemoryHandle>(find(binding.memory));
                valid = valid && binding.memory != MemoryHandle{};
            }
        }
        if (!valid || !cpu->launch(*alive, arguments).ok()) ++gpu.violations;
    }
};

class SimulatedStream final : public Stream {
public:
    explicit SimulatedStream(Hardware& hardware)
        : hardware_(hardware), counted_(hardware.gpu.live_objects) {}

    Status upload(DeviceSpan to, const void* source) override {
        const auto* first = static_cast<const std::byte*>(source);
        return enqueue("upload",
                       [&hardware = hardware_, to, staged = std::vector(first, first + to.size)] {
                           if (std::byte* memory = hardware.find(to.memory)) {
                               std::memcpy(memory + to.offset, staged.data(), to.size);
                           }
                       });
    }
    Status download(void* destination, DeviceSpan from) override {
        return enqueue("download", [&hardware = hardware_, destination, from] {
            if (const std::byte* memory = hardware.find(from.memory)) {
                std::memcpy(destination, memory + from.offset, from.size);
            }
        });
    }
    Status zero(DeviceSpan span) override {
        return enqueue("zero", [&hardware = hardware_, span] {
            if (std::byte* memory = hardware.find(span.memory)) {
                std::memset(memory + span.offset, 0, span.size);
            }
        });
    }
    Status launch(const Executable& executable, const kernels::Arguments& arguments,
                  Workspace& /*workspace*/) override {
        const std::weak_ptr on_cpu = static_cast<const SimulatedExecutable&>(executable).on_cpu;
        return enqueue("launch", [&hardware = hardware_, on_cpu, arguments] {
            if (!hardware.gpu.skips_kernels) hardware.run(on_cpu, arguments);
        });
    }

    Result<std::unique_ptr<Event>> record() override {
        KEEL_TRY(hardware_.gpu.on_call("record"));
        const std::lock_guard lock(hardware_.mutex);
        return std::make_unique<SimulatedEvent>(queue_, queue_->end());
    }
    Status wait(const Event& event) override {
        const auto& awaited = static_cast<const SimulatedEvent&>(event);
        return enqueue("wait", [queue = awaited.queue, position = awaited.position] {
            queue->run_to(position);
        });
    }
    // As with a driver, a failure here reports on work that has stopped all the same.
    Status synchronize() override {
        {
            const std::lock_guard lock(hardware_.mutex);
            queue_->run_to(queue_->end());
        }
        return hardware_.gpu.on_call("synchronize");
    }

private:
    Status enqueue(const std::string& call, std::function<void()> work) {
        KEEL_TRY(hardware_.gpu.on_call(call));
        const std::lock_guard lock(hardware_.mutex);
        queue_->work.push_back(std::move(work));
        return {};
    }

    Hardware& hardware_;
    Counted counted_;
    std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

std::unique_ptr<Executor> open_cpu() {
    const std::shared_ptr<Backend> backend = *cpu::make_backend();
    return *Executor::create(*backend->open(backend->enumerate(backend->name())->front()), {});
}

class SimulatedDevice final : public Device {
public:
    SimulatedDevice(SimulatedGpu& gpu, DeviceInfo info)
        : owner_(gpu.shared_from_this()),
          gpu_(gpu),
          info_(std::move(info)),
          hardware_{gpu, open_cpu()},
          live_(gpu.live_objects),
          open_(gpu.open_devices) {}

    const DeviceInfo& info() const noexcept override { return info_; }

    Result<MemoryHandle> allocate(std::size_t bytes) override {
        KEEL_TRY(gpu_.on_call("allocate"));
        const std::lock_guard lock(hardware_.mutex);
        if (gpu_.allocated_bytes + bytes > info_.memory_bytes) {
            return Status(StatusCode::OutOfMemory, "the card is full");
        }
        const MemoryHandle handle{hardware_.next_handle++};
        hardware_.memory[handle].assign(bytes, std::byte{0xFF});
        gpu_.allocated_bytes += bytes;
        ++gpu_.live_objects;
        return handle;
    }
    void free(MemoryHandle memory, std::size_t bytes) noexcept override {
        const std::lock_guard lock(hardware_.mutex);
        if (hardware_.memory.erase(memory) != 1) ++gpu_.violations;
        gpu_.allocated_bytes -= bytes;
        --gpu_.live_objects;
    }

    Result<std::unique_ptr<Stream>> create_stream(const StreamOptions& /*options*/) override {
        KEEL_TRY(gpu_.on_call("create_stream"));
        return std::make_unique<SimulatedStream>(hardware_);
    }
    std::size_t scratch_bytes(const StreamOptions& /*options*/) const noexcept override {
        return 4096;
    }

    int kernel_level() const noexcept override { return gpu_.options().kernel_level; }
    bool supports(const kernels::Kernel& kernel) const noexcept override {
        return gpu_.options().supports(kernel);
    }
    Result<std::unique_ptr<Executable>> compile(const kernels::Kernel& kernel) override {
        KEEL_TRY(gpu_.on_call("compile"));
        if (kernel.inputs.size() + kernel.outputs.size() + kernel.scalars.size() >
            max_arguments()) {
            return Status(StatusCode::DeviceError, "too many arguments");
        }
        return std::make_unique<SimulatedExecutable>(gpu_, *hardware_.cpu->compile(kernel));
    }
    std::size_t max_arguments() const noexcept override { return gpu_.options().max_arguments; }

private:
    std::shared_ptr<SimulatedGpu> owner_;  // A test need not hold it for as long as its session.
    SimulatedGpu& gpu_;
    DeviceInfo info_;
    Hardware hardware_;
    Counted live_;
    Counted open_;
};

}  // namespace

Result<std::vector<DeviceInfo>> SimulatedGpu::enumerate(const std::string& /*driver*/) {
    KEEL_TRY(on_call("enumerate"));
    std::vector<DeviceInfo> devices;
    devices.reserve(options_.devices.size());
    for (const DeviceKind kind : options_.devices) {
        devices.push_back({.id = name() + ":" + std::to_string(devices.size()),
                           .name = "Simulated",
                           .kind = kind,
                           .memory_bytes = options_.memory_bytes,
                           .has_float64 = options_.has_float64});
    }
    return devices;
}

Result<std::unique_ptr<Device>> SimulatedGpu::open(const DeviceInfo& info) {
    KEEL_TRY(on_call("open"));
    return std::make_unique<SimulatedDevice>(*this, info);
}

Backends with_cpu(Backends backends) {
    backends.push_back(*cpu::make_backend());
    return backends;
}

Session session_on(const std::shared_ptr<SimulatedGpu>& gpu, SessionOptions options) {
    options.device = gpu->name();
    return *detail::create_session(options, with_cpu({gpu}));
}

}  // namespace keel::testing
