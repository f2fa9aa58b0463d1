#include "calls.hpp"
#include "streams.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

// Initialisation, devices and their primary contexts.

using namespace keel::test_cuda;

namespace {

Device& device_at(CUdevice ordinal) {
    std::deque<Device>& devices = machine().devices;
    require(ordinal >= 0 && std::size_t(ordinal) < devices.size(), "no such device",
            CUDA_ERROR_INVALID_DEVICE);
    return devices[ordinal];
}

CUcontext context_of(Device* device) {
    return reinterpret_cast<CUcontext>(device);
}

std::optional<int> ordinal_of(CUcontext context) {
    for (Device& device : machine().devices) {
        if (context_of(&device) == context) return device.ordinal;
    }
    return std::nullopt;
}

Device* device_of(CUcontext context) {
    const std::optional<int> ordinal = ordinal_of(context);
    require(ordinal && device_at(*ordinal).retains > 0, "no such context",
            CUDA_ERROR_INVALID_CONTEXT);
    return &device_at(*ordinal);
}

int attribute_of(const Gpu& gpu, CUdevice_attribute attribute) {
    switch (attribute) {
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu.architecture / 10;
        case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return gpu.architecture % 10;
        case CU_DEVICE_ATTRIBUTE_INTEGRATED: return gpu.is_integrated ? 1 : 0;
        case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return gpu.multiprocessors;
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return 1024;
        case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return 2048;
        case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return 48 << 10;
        case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
        default:
            throw Refusal(CUDA_ERROR_INVALID_VALUE,
                          fmt::format("unknown attribute {}", static_cast<int>(attribute)));
    }
}

// What is left goes with it, and the trace shows that as a leak.
void destroy_context(Device& device) {
    Machine& state = machine();
    finish_all(device);
    for (Queue& queue : state.queues) {
        if (queue.stream != nullptr && queue.stream->device == &device) queue.stream = nullptr;
    }
    state.streams.remove_all_of(device);
    state.events.remove_all_of(device);
    state.modules.remove_all_of(device);
    state.functions.remove_all_of(device);
    std::erase_if(state.allocations,
                  [&](const auto& entry) { return entry.second.device == &device; });
    device.allocated = 0;
    device.default_stream = nullptr;
}

}  // namespace

CUresult cuInit(unsigned flags) {
    return enter({.name = __func__, .needs_init = false}, [&] {
        Machine& state = machine();
        require(flags == 0, "the flags must be 0");
        if (state.process != 0) return;
        const std::optional<std::vector<Gpu>> gpus = state.settings.visible_gpus();
        if (!gpus) throw Refusal(CUDA_ERROR_INVALID_DEVICE);
        if (gpus->empty()) throw Refusal(CUDA_ERROR_NO_DEVICE);
        for (const Gpu& gpu : *gpus) state.devices.push_back({gpu, int(state.devices.size())});
        state.process = getpid();
        std::atexit([] {
            const std::lock_guard lock(machine().mutex);
            machine().has_exited = true;
        });
    });
}

CUresult cuDriverGetVersion(int* version) {
    return enter({.name = __func__, .needs_init = false},
                 [&] { *version = machine().settings.version; });
}

// NVRTC asks for this, and does without.
CUresult cuGetExportTable(const void** /*table*/, const CUuuid* /*id*/) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int* count) {
    return enter({__func__}, [&] { *count = int(machine().devices.size()); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    return enter({__func__, ordinal}, [&] { *device = device_at(ordinal).ordinal; });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
    return enter({__func__, device}, [&] {
        require(room > 0, "no room for the name");
        const int architecture = device_at(device).gpu.architecture;
        *fmt::format_to_n(name, room - 1, "Test GPU {}", architecture).out = '\0';
    });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
    return enter({__func__, device}, [&] {
        std::string digits = device_at(device).gpu.uuid;
        std::erase(digits, '-');
        for (std::size_t i = 0; i < sizeof(uuid->bytes); ++i) {
            uuid->bytes[i] = static_cast<char>(std::stoi(digits.substr(2 * i, 2), nullptr, 16));
        }
    });
}

CUresult cuDeviceTotalMem_v2(std::size_t* bytes, CUdevice device) {
    return enter({__func__, device}, [&] { *bytes = device_at(device).gpu.memory; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    return enter({__func__, device},
                 [&] { *value = attribute_of(device_at(device).gpu, attribute); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice ordinal) {
    return enter({__func__, ordinal}, [&] {
        Device& device = working(device_at(ordinal));
        if (device.retains++ == 0) device.default_stream = add_stream(device, true);
        *context = context_of(&device);
        trace("+context");
    });
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice ordinal) {
    return enter({.name = __func__, .device = ordinal, .releases = true}, [&] {
        Device& device = device_at(ordinal);
        require(device.retains > 0, "the context is not retained", CUDA_ERROR_INVALID_CONTEXT);
        if (--device.retains == 0) destroy_context(device);
        trace("-context");
    });
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    return enter({__func__, ordinal_of(context)},
                 [&] { context_stack().push_back(device_of(context)); });
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
    return enter({.name = __func__, .releases = true}, [&] {
        require(!context_stack().empty(), "no context is current", CUDA_ERROR_INVALID_CONTEXT);
        if (context != nullptr) *context = context_of(context_stack().back());
        context_stack().pop_back();
    });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
    return enter({__func__}, [&] {
        *context = context_stack().empty() ? nullptr : context_of(context_stack().back());
    });
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return enter({__func__}, [&] {
        Device* const device = context != nullptr ? device_of(context) : nullptr;
        if (!context_stack().empty()) context_stack().pop_back();
        if (device != nullptr) context_stack().push_back(device);
    });
}
