#include "backends/opencl/properties.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "device/identity.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

namespace keel::opencl {
namespace {

/// Asks about one device. After a failure the answers are empty, and status() has the cause.
class Inquiry {
public:
    explicit Inquiry(const FoundDevice& device) : device_(device) {}

    template <typename T>
    T number(cl_device_info name) {
        T value{};
        note("clGetDeviceInfo", name, ask(name, sizeof(value), &value, nullptr));
        return value;
    }

    bool flag(cl_device_info name) { return number<cl_bool>(name) != CL_FALSE; }

    /// For what a driver need not answer.
    bool optional_flag(cl_device_info name) const {
        cl_bool value = CL_FALSE;
        return ask(name, sizeof(value), &value, nullptr) == CL_SUCCESS && value != CL_FALSE;
    }

    std::string text(cl_device_info name) {
        std::string value;
        const auto query = [&](auto... rest) { return ask(name, rest...); };
        note("clGetDeviceInfo", name, query_text(query, value));
        return value;
    }

    std::string platform_text(cl_platform_info name) {
        std::string value;
        const auto query = [&](auto... rest) {
            return Api(device_.platform)->clGetPlatformInfo(device_.platform, name, rest...);
        };
        note("clGetPlatformInfo", name, query_text(query, value));
        return value;
    }

    bool has_extension(std::string_view name) {
        return (' ' + text(CL_DEVICE_EXTENSIONS) + ' ').find(fmt::format(" {} ", name)) !=
               std::string::npos;
    }

    std::string uuid() {
        if (!has_extension("cl_khr_device_uuid")) return {};
        return format_uuid(number<std::array<std::byte, CL_UUID_SIZE_KHR>>(CL_DEVICE_UUID_KHR));
    }

    /// The most threads in a group of one dimension.
    std::size_t max_group_size() {
        const auto rank = std::max(number<cl_uint>(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3U);
        std::vector<std::size_t> sizes(rank);
        note("clGetDeviceInfo", CL_DEVICE_MAX_WORK_ITEM_SIZES,
             ask(CL_DEVICE_MAX_WORK_ITEM_SIZES, rank * sizeof(sizes[0]), sizes.data(), nullptr));
        return std::min(sizes[0], number<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE));
    }

    const Status& status() const noexcept { return status_; }

private:
    cl_int ask(cl_device_info name, std::size_t size, void* value, std::size_t* size_out) const {
        return Api(device_.id)->clGetDeviceInfo(device_.id, name, size, value, size_out);
    }

    void note(std::string_view call, cl_uint name, cl_int code) {
        if (code == CL_SUCCESS || !status_.ok()) return;
        status_ = check_call(device_.driver, fmt::format("{}({:#x})", call, name), code);
    }

    const FoundDevice& device_;
    Status status_;
};

using Version = std::pair<int, int>;

// From "OpenCL MAJOR.MINOR anything". Any other text gives 0.0.
Version parse_version(std::string_view text) noexcept {
    constexpr std::string_view prefix = "OpenCL ";
    if (!text.starts_with(prefix)) return {};
    text.remove_prefix(prefix.size());
    text = text.substr(0, text.find(' '));
    const std::size_t dot = text.find('.');
    if (dot == std::string_view::npos) return {};
    return {parse_count(text.substr(0, dot)).value_or(0),
            parse_count(text.substr(dot + 1)).value_or(0)};
}

// Mesa's software renderer.
bool is_llvmpipe(Inquiry& device) {
    return device.text(CL_DEVICE_NAME).starts_with("llvmpipe");
}

DeviceKind kind_of(Inquiry& device) {
    const auto type = device.number<cl_device_type>(CL_DEVICE_TYPE);
    // Oclgrind claims every type, and Mesa's Clover presents llvmpipe as a GPU.
    if ((type & CL_DEVICE_TYPE_CPU) != 0 || is_llvmpipe(device)) return DeviceKind::Cpu;
    if ((type & CL_DEVICE_TYPE_GPU) == 0) return DeviceKind::Accelerator;
    return device.optional_flag(CL_DEVICE_HOST_UNIFIED_MEMORY) ? DeviceKind::IntegratedGpu
                                                               : DeviceKind::DiscreteGpu;
}

kernels::source::Target target_of(Inquiry& device) {
    const auto type = device.number<cl_device_type>(CL_DEVICE_TYPE);
    return {
        .dialect = kernels::source::opencl_dialect(),
        .compute_units = std::max(device.number<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), 1U),
        .max_group_size = static_cast<std::int64_t>(
            std::bit_floor(std::max<std::size_t>(device.max_group_size(), 1))),
        .local_memory_bytes = device.number<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
        .max_argument_bytes = device.number<std::size_t>(CL_DEVICE_MAX_PARAMETER_SIZE),
        .is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU,
    };
}

Status refusal_of(Inquiry& device, const std::string& driver, Version version) {
    const auto refuse = [&](std::string_view reason, const char* hint) {
        return Status(StatusCode::Unsupported, fmt::format("{}: the device {}", driver, reason),
                      hint);
    };
    if (version < Version(1, 1)) {
        return refuse(
            fmt::format("has OpenCL {}.{}, and Keel needs 1.1", version.first, version.second),
            "Update that driver.");
    }
    if (!device.flag(CL_DEVICE_AVAILABLE)) {
        return refuse("is not available",
                      "Check that it is plugged in, and that no program has it to itself.");
    }
    if (!device.flag(CL_DEVICE_COMPILER_AVAILABLE)) {
        return refuse("has no compiler", "Install the driver's compiler, or use another device.");
    }
    if (!device.flag(CL_DEVICE_ENDIAN_LITTLE)) {
        return refuse("is big-endian", "Use another device.");
    }
    if (device.text(CL_DEVICE_PROFILE) != "FULL_PROFILE" &&
        !device.has_extension("cles_khr_int64")) {
        return refuse("has no 64-bit integers", "Use another device.");
    }
    return {};
}

}  // namespace

Properties read_properties(const FoundDevice& found) {
    Inquiry device(found);
    const std::string platform_name = device.platform_text(CL_PLATFORM_NAME);
    const std::string platform_version = device.platform_text(CL_PLATFORM_VERSION);
    const std::string device_version = device.text(CL_DEVICE_VERSION);
    const Version version =
        std::min(parse_version(platform_version), parse_version(device_version));

    Properties properties;
    properties.has_opencl_1_2 = version >= Version(1, 2);
    // Mesa's Clover, the last driver at OpenCL 1.1, aborts while it compiles any atomic function.
    if (properties.has_opencl_1_2) {
        properties.atomic_bytes = device.has_extension("cl_khr_int64_base_atomics") ? 8 : 4;
    }
    properties.target = target_of(device);
    properties.refusal = refusal_of(device, found.driver, version);

    const auto float32_config = device.number<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG);
    const bool can_round =
        properties.has_opencl_1_2 && (float32_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    const bool has_float64 = device.has_extension("cl_khr_fp64");
    // Without -w, compilers print their warnings on the application's standard error.
    properties.build_options = can_round ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    // Oclgrind cannot run all that its optimiser emits, and reads some of the rest wrongly.
    if (platform_name == "Oclgrind") properties.build_options += " -cl-opt-disable";
    properties.target.divides_in_float64 = !can_round && has_float64;

    DeviceInfo& info = properties.info;
    info.name = device.text(CL_DEVICE_NAME);
    info.kind = kind_of(device);
    info.memory_bytes = device.number<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
    info.max_allocation_bytes = device.number<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (info.kind == DeviceKind::Cpu) {
        info.threads = static_cast<int>(properties.target.compute_units);
    }
    // llvmpipe rounds twice in a float64 fma, which also spoils its maths functions.
    info.has_float64 = has_float64 && !is_llvmpipe(device);
    info.vendor_id = device.number<cl_uint>(CL_DEVICE_VENDOR_ID);
    info.uuid = device.uuid();
    info.flushes_subnormals = (float32_config & CL_FP_DENORM) == 0;
    info.rounds_division_correctly = can_round || has_float64;

    properties.compiler = fmt::format("{}\n{}\n{}\n{}\n{}", platform_name, platform_version,
                                      info.name, device_version, device.text(CL_DRIVER_VERSION));
    if (!device.status().ok()) properties.refusal = device.status();
    return properties;
}

}  // namespace keel::opencl
