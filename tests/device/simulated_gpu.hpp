#pragma once

#include <keel/backend.hpp>
#include <keel/session.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace keel::testing {

/// A backend that behaves as a GPU's does, and fails on request.
///
/// Its memory handles are not addresses, new memory is filled with 0xFF, and a stream runs nothing
/// until something waits for it, so missing synchronisation gives wrong values. Kernels are in the
/// end computed by the CPU backend.
// NOLINTNEXTLINE(misc-multiple-inheritance)
class SimulatedGpu final : public Backend, public std::enable_shared_from_this<SimulatedGpu> {
public:
    struct Options {
        std::string name = "sim";
        std::vector<DeviceKind> devices{DeviceKind::DiscreteGpu};
        std::uint64_t memory_bytes = std::uint64_t{1} << 30;
        bool has_float64 = true;
        std::size_t max_arguments = 16;
        int kernel_level = 2;
        std::function<bool(const kernels::Kernel&)> supports = [](const auto&) { return true; };
    };

    /// Called with the name of each fallible call before it is made; a failure takes its place.
    std::function<Status(const std::string& call)> on_call = [](const auto&) { return Status(); };
    /// Makes launches succeed without computing anything.
    bool skips_kernels = false;

    std::atomic<int> open_devices{0};
    std::atomic<int> live_objects{0};  ///< Devices, streams, executables and allocations.
    std::atomic<std::uint64_t> allocated_bytes{0};
    /// Memory or executables that were destroyed while queued work needed them.
    std::atomic<int> violations{0};

    explicit SimulatedGpu(Options options) : options_(std::move(options)) {}
    static std::shared_ptr<SimulatedGpu> make() { return make(Options()); }
    static std::shared_ptr<SimulatedGpu> make(Options options) {
        return std::make_shared<SimulatedGpu>(std::move(options));
    }

    const Options& options() const noexcept { return options_; }

    std::string name() const override { return options_.name; }
    Result<std::vector<DeviceInfo>> enumerate(const std::string& driver) override;
    Result<std::unique_ptr<Device>> open(const DeviceInfo& info) override;

private:
    Options options_;
};

/// These backends, followed by the CPU.
std::vector<std::shared_ptr<Backend>> with_cpu(std::vector<std::shared_ptr<Backend>> backends);

/// A session on the simulated device, whatever KEEL_DEVICE says.
Session session_on(const std::shared_ptr<SimulatedGpu>& gpu, SessionOptions options = {});

}  // namespace keel::testing
