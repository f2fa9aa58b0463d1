#include "session/selection.hpp"

#include "device/simulated_gpu.hpp"
#include "session/session_state.hpp"
#include "session/surroundings.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;
using enum DeviceKind;

struct Machine {
    ScopedVariable device{"KEEL_DEVICE", nullptr};
    ScopedVariable level{"KEEL_LOG", nullptr};
    CapturedLog log;
    Backends gpus;

    SimulatedGpu& add(std::string name, std::vector<DeviceKind> kinds) {
        const auto gpu = SimulatedGpu::make({.name = std::move(name), .devices = std::move(kinds)});
        gpus.push_back(gpu);
        return *gpu;
    }
    Result<Session> open(const SessionOptions& options = {}) const {
        return detail::create_session(options, with_cpu(gpus));
    }
    /// What each of so many processes on this machine opens.
    std::string dealt(int processes, const std::string& list = "auto") const {
        std::string ids;
        for (int place = 0; place < processes; ++place) {
            const detail::Share share{place, processes};
            ids += place > 0 ? " " : "";
            ids += detail::create_session({.device = list}, with_cpu(gpus), share)->device().id;
        }
        return ids;
    }
    std::string chosen(std::string list) const {
        return open({.device = std::move(list)})->device().id;
    }
};

const Candidate& line(const Report& report, std::string_view id) {
    const auto found = std::ranges::find(report.devices, id, &Candidate::id);
    REQUIRE(found != report.devices.end());
    return *found;
}

auto failing(std::string call, StatusCode code = StatusCode::DeviceError) {
    return [call = std::move(call), code](const std::string& made) {
        return made == call ? Status(code, call + " went wrong", "Reseat the card.") : Status();
    };
}

// The calls that opening a session makes, when none fails.
std::vector<std::string> calls_of_initialisation() {
    Machine machine;
    std::vector<std::string> calls;
    SimulatedGpu& gpu = machine.add("sim", {DiscreteGpu});
    gpu.on_call = [&](const std::string& call) {
        calls.push_back(call);
        return Status();
    };
    const Session session = *machine.open();
    gpu.on_call = failing("nothing");
    return calls;
}

TEST_CASE("processes that share a machine take the cards of the best kind in turn") {
    Machine machine;
    machine.add("cuda", {DiscreteGpu, DiscreteGpu});
    machine.add("sim", {IntegratedGpu, DiscreteGpu});
    CHECK(machine.dealt(2) == "cuda:0 cuda:1");
    CHECK(machine.dealt(5) == "cuda:0 cuda:1 sim:1 cuda:0 cuda:1");
    CHECK(machine.dealt(3, "cuda,cpu") == "cuda:0 cuda:1 cuda:0");
    CHECK(machine.dealt(2, "cuda:1") == "cuda:1 cuda:1");
    CHECK(machine.dealt(2, "cpu") == "cpu:0 cpu:0");
}

TEST_CASE("a process whose card is broken takes a spare one, else another's, else the CPU") {
    Machine machine;
    machine.add("broken", {DiscreteGpu}).on_call = failing("open");
    CHECK(machine.dealt(2) == "cpu:0 cpu:0");
    machine.add("first", {DiscreteGpu});
    CHECK(machine.dealt(2) == "first:0 first:0");
    machine.add("second", {DiscreteGpu});
    CHECK(machine.dealt(2) == "second:0 first:0");
}

TEST_CASE("a failure at any step of initialisation passes to the next device and leaks nothing") {
    const std::vector<std::string> calls = calls_of_initialisation();
    CHECK(std::set(calls.begin(), calls.end()) ==
          std::set<std::string>{"enumerate", "open", "create_stream", "allocate", "zero", "upload",
                                "compile", "launch", "record", "wait", "synchronize", "download"});
    const bool throws = GENERATE(false, true);
    for (std::size_t step = 0; step < calls.size(); ++step) {
        CAPTURE(step, calls[step], throws);
        Machine machine;
        SimulatedGpu& first = machine.add("first", {DiscreteGpu});
        const SimulatedGpu& second = machine.add("second", {DiscreteGpu});
        std::size_t made = 0;
        first.on_call = [&](const std::string& call) {
            if (made++ != step) return Status();
            if (throws) throw std::runtime_error(call + " went wrong");
            return Status(StatusCode::DeviceError, call + " went wrong");
        };
        {
            const Session session = *machine.open();
            CHECK(session.device().id == "second:0");
            const Candidate& loser = line(session.report(), step == 0 ? "first" : "first:0");
            CHECK(loser.state == DeviceState::Broken);
            CHECK_THAT(loser.reason, ContainsSubstring(calls[step] + " went wrong"));
            CHECK(sum(arange(5, int32, session)).item<int>() == 10);
            CHECK(first.live_objects == 0);
        }
        CHECK(machine.log.lines.size() == 1);
        CHECK(second.live_objects == 0);
        CHECK(first.violations + second.violations == 0);
    }
}

TEST_CASE("a broken device gets one warning with its cause and hint, and the CPU takes over") {
    Machine machine;
    machine.add("sim", {DiscreteGpu}).on_call = failing("create_stream");
    CHECK(machine.chosen("auto") == "cpu:0");
    CHECK(machine.log.lines ==
          std::vector<std::string>{
              "sim:0: broken: creating streams: create_stream went wrong. Reseat the card."});
}

TEST_CASE("a device that computes a wrong value is broken") {
    Machine machine;
    machine.add("sim", {DiscreteGpu}).skips_kernels = true;
    const Session session = *machine.open();
    CHECK(line(session.report(), "sim:0").reason ==
          "running a test kernel: it computed 0 for 0 * 0 + 7");
}

TEST_CASE("a backend without a driver or without devices is absent, and silent") {
    Machine machine;
    machine.add("driverless", {DiscreteGpu}).on_call =
        failing("enumerate", StatusCode::Unavailable);
    machine.add("empty", {});
    const Session session = *machine.open();
    CHECK(session.device().id == "cpu:0");
    CHECK(line(session.report(), "driverless").state == DeviceState::Absent);
    CHECK(line(session.report(), "empty").state == DeviceState::Absent);
    CHECK(machine.log.lines.empty());
}

TEST_CASE("a failure is not remembered") {
    Machine machine;
    SimulatedGpu& gpu = machine.add("sim", {DiscreteGpu});
    gpu.on_call = failing("open");
    CHECK(machine.chosen("auto") == "cpu:0");
    gpu.on_call = failing("nothing");
    CHECK(machine.chosen("auto") == "sim:0");
}

TEST_CASE("auto ranks CUDA, then discrete GPUs, then integrated ones, and skips other CPUs") {
    Machine machine;
    machine.add("opencl", {Cpu});
    CHECK(machine.chosen("auto") == "cpu:0");
    CHECK(machine.chosen("opencl") == "opencl:0");
    machine.add("fpga", {Accelerator});
    CHECK(machine.chosen("auto") == "fpga:0");
    machine.add("laptop", {Cpu, IntegratedGpu});
    CHECK(machine.chosen("auto") == "laptop:1");
    machine.add("desktop", {IntegratedGpu, DiscreteGpu, DiscreteGpu});
    CHECK(machine.chosen("auto") == "desktop:1");
    machine.add("cuda", {IntegratedGpu});
    CHECK(machine.chosen("auto") == "cuda:0");
    CHECK(machine.chosen("gpu") == "cuda:0");
}

TEST_CASE("a list is tried in its own order, whatever its case and spaces") {
    Machine machine;
    machine.add("sim", {DiscreteGpu, DiscreteGpu});
    CHECK(machine.chosen("cpu,sim") == "cpu:0");
    CHECK(machine.chosen(" Nothing , SIM : 1,cpu ") == "sim:1");
    CHECK(machine.chosen("sim:7,cpu:0") == "cpu:0");
}

TEST_CASE("a list that runs out gives every reason, and does not fall back beyond itself") {
    Machine machine;
    machine.add("sim", {DiscreteGpu}).on_call = failing("allocate");
    const Result<Session> session = machine.open({.device = "sim:3,other,gpu"});
    REQUIRE_FALSE(session);
    CHECK(session.status().code() == StatusCode::DeviceError);
    CHECK(session.status().message() ==
          "device \"sim:3,other,gpu\" cannot be met:\n"
          "  sim:0: broken: allocating scratch: allocate went wrong. Reseat the card.\n"
          "  sim:3: absent: sim has 1 device, numbered from 0\n"
          "  other: absent: there is no backend named \"other\"");
}

TEST_CASE("asking for a GPU where there is only a CPU device says so") {
    Machine machine;
    machine.add("opencl", {Cpu});
    const Status status = machine.open({.device = "gpu"}).status();
    CHECK(status.code() == StatusCode::Unavailable);
    CHECK_THAT(status.message(), ContainsSubstring("no device is a GPU"));
}

TEST_CASE("a CPU session never calls another backend") {
    Machine machine;
    int calls = 0;
    machine.add("sim", {DiscreteGpu}).on_call = [&](const std::string&) {
        ++calls;
        return Status();
    };
    const Session session = *machine.open({.device = "cpu,sim"});
    CHECK(calls == 0);
    CHECK(line(session.report(), "sim").state == DeviceState::Untried);
    CHECK(line(session.report(), "sim").reason == "cpu:0 is preferred");
}

TEST_CASE("requiring float64 passes over a device without it") {
    Machine machine;
    machine.gpus.push_back(SimulatedGpu::make({.has_float64 = false}));
    CHECK(machine.chosen("auto") == "sim:0");
    const Session session = *machine.open({.require_float64 = true});
    CHECK(session.device().id == "cpu:0");
    CHECK_THAT(line(session.report(), "sim:0").reason, ContainsSubstring("no float64"));
}

TEST_CASE("a survey tries every device and leaves none open") {
    Machine machine;
    const SimulatedGpu& good = machine.add("good", {IntegratedGpu, DiscreteGpu});
    machine.add("bad", {IntegratedGpu}).on_call = failing("compile");
    const Report report = survey_devices(*resolve_settings({}), with_cpu(machine.gpus));
    CHECK(report.selected == "good:1");
    CHECK(line(report, "good:0").state == DeviceState::Usable);
    CHECK(line(report, "bad:0").state == DeviceState::Broken);
    CHECK(line(report, "cpu:0").state == DeviceState::Usable);
    CHECK(good.live_objects == 0);
}

TEST_CASE("sessions share one open device, which their arrays keep alive") {
    Machine machine;
    const SimulatedGpu& gpu = machine.add("sim", {DiscreteGpu});
    Array survivor;
    {
        const Session first = *machine.open();
        const Session second = *machine.open();
        CHECK(gpu.open_devices == 1);
        survivor = asarray({1, 2}, second) * 3;
    }
    CHECK(survivor.to_vector<int>() == std::vector{3, 6});
    survivor = Array();
    CHECK(gpu.live_objects == 0);
}

}  // namespace
}  // namespace keel::testing
