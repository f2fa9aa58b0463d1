#include "bindings/default_session.hpp"
#include "bindings/errors.hpp"
#include "bindings/gil.hpp"
#include "bindings/public_class.hpp"
#include "bindings/topics.hpp"

#include <keel/session.hpp>

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <bit>
#include <new>
#include <sstream>
#include <utility>

namespace keel::python {
namespace {

using namespace nb::literals;

void bind_stats(nb::module_& module) {
    auto type = public_class<Stats>(module, "Stats", "What a session has done since it opened.");
    static constexpr auto counters = std::to_array<std::pair<const char*, std::int64_t Stats::*>>({
        {"launches", &Stats::launches},
        {"compilations", &Stats::compilations},
        {"fallbacks", &Stats::fallbacks},
        {"transfers", &Stats::transfers},
        {"bytes_transferred", &Stats::bytes_transferred},
        {"allocations", &Stats::allocations},
        {"bytes_allocated", &Stats::bytes_allocated},
        {"device_allocations", &Stats::device_allocations},
        {"bytes_in_use", &Stats::bytes_in_use},
        {"peak_bytes", &Stats::peak_bytes},
        {"bytes_cached", &Stats::bytes_cached},
        {"source_builds", &Stats::source_builds},
    });
    for (const auto& [name, counter] : counters) type.def_ro(name, counter);
    type.def("__str__", [](const Stats& stats) { return (std::ostringstream() << stats).str(); });
    type.def("__repr__", [](const Stats& stats) {
        std::string text;
        for (const auto& [name, counter] : counters) {
            text += (text.empty() ? "" : ", ") + (name + ("=" + std::to_string(stats.*counter)));
        }
        return "Stats(" + text + ")";
    });
}

void bind_device_info(nb::module_& module) {
    static constexpr std::array kinds{"discrete gpu", "integrated gpu", "accelerator", "cpu"};
    public_class<DeviceInfo>(module, "DeviceInfo", "What a backend knows about a device.")
        .def_ro("id", &DeviceInfo::id)
        .def_ro("name", &DeviceInfo::name)
        .def_prop_ro("kind",
                     [](const DeviceInfo& info) { return kinds[static_cast<int>(info.kind)]; })
        .def_ro("memory_bytes", &DeviceInfo::memory_bytes)
        .def_ro("max_allocation_bytes", &DeviceInfo::max_allocation_bytes)
        .def_ro("isa", &DeviceInfo::isa)
        .def_ro("threads", &DeviceInfo::threads)
        .def_ro("has_float64", &DeviceInfo::has_float64)
        .def_ro("flushes_subnormals", &DeviceInfo::flushes_subnormals)
        .def_ro("rounds_division_correctly", &DeviceInfo::rounds_division_correctly)
        .def_ro("vendor_id", &DeviceInfo::vendor_id)
        .def_ro("uuid", &DeviceInfo::uuid)
        .def_ro("driver", &DeviceInfo::driver)
        .def_ro("ordinal", &DeviceInfo::ordinal)
        .def("__repr__", [](const DeviceInfo& info) {
            return to_str("<keel.DeviceInfo " + info.id + ": " + info.name + ">");
        });
}

void bind_report(nb::module_& module) {
    public_class<Candidate>(module, "Candidate", "A device, or a backend that has none to show.")
        .def_ro("id", &Candidate::id)
        .def_prop_ro("state", [](const Candidate& self) { return to_string(self.state); })
        .def_prop_ro("reason", [](const Candidate& self) { return to_str(self.reason); })
        .def_prop_ro("hint", [](const Candidate& self) { return to_str(self.hint); })
        .def_prop_ro("info", [](const Candidate& self) { return self.info; })
        .def("__repr__", [](const Candidate& self) {
            return "<keel.Candidate " + self.id + ": " + std::string(to_string(self.state)) + ">";
        });

    const auto candidates = [](const Report& self) {
        return nb::cast(self.devices, nb::rv_policy::copy);
    };
    public_class<Report>(module, "Report", "Each candidate, and why it was or was not chosen.")
        .def_prop_ro("selected",
                     [](const Report& self) -> nb::object {
                         return self.selected.empty() ? nb::none() : to_str(self.selected);
                     })
        .def_prop_ro("error",
                     [](const Report& self) -> nb::object {
                         return self.status.ok() ? nb::none() : to_str(to_string(self.status));
                     })
        .def("__len__", [](const Report& self) { return self.devices.size(); })
        .def("__iter__", [=](const Report& self) { return nb::iter(candidates(self)); })
        .def("__getitem__",
             [=](const Report& self, nb::handle place) -> nb::object {
                 return candidates(self)[place];
             })
        .def("__repr__", [](const Report& self) { return to_str(to_string(self)); });
}

// Gives `define` the parameters that stand for SessionOptions, and an action that takes them after
// `Before`.
template <typename... Before, typename Define, typename Action>
void with_options(const Define& define, Action action) {
    define(
        [action](Before... before, std::string device, std::optional<int> threads,
                 std::optional<std::uint64_t> memory_limit, bool require_float64, bool strict,
                 bool allow_tf32, std::optional<double> probe_timeout, bool probe_in_process) {
            const SessionOptions options{std::move(device), threads,         memory_limit,
                                         require_float64,   strict,          allow_tf32,
                                         probe_timeout,     probe_in_process};
            return without_gil([&] { return action(before..., options); });
        },
        "device"_a = "auto", nb::kw_only(), "threads"_a = nb::none(), "memory_limit"_a = nb::none(),
        "require_float64"_a = false, "strict"_a = false, "allow_tf32"_a = false,
        "probe_timeout"_a = nb::none(), "probe_in_process"_a = false);
}

template <auto Member>
auto unlocked(const Session& session) {
    return without_gil([&] { return (session.*Member)(); });
}

constexpr const char* session_doc =
    "A device that works, with the memory, threads and kernels that arrays on it use.\n\n"
    "It is what `x.device` gives and `device=` takes. Within `with session:`, new arrays go to "
    "it.";

void bind_session(nb::module_& module) {
    auto type = public_class<Session>(module, "Session", session_doc);
    with_options<Session*>(
        [&](const auto&... definition) {
            type.def("__init__", definition...,
                     "Opens the first device that the options allow and that works.");
        },
        [](Session* self, const SessionOptions& options) { new (self) Session(options); });

    type.def_prop_ro("info", &Session::device, "The device's id, name and limits.")
        .def("report", &Session::report, "Each candidate, and why it was or was not chosen.")
        .def("stats", unlocked<&Session::stats>, "Counts of launches, transfers and memory.")
        .def("synchronize", unlocked<&Session::synchronize>,
             "Waits for the kernels that have been launched.")
        .def("release_cached_memory", unlocked<&Session::release_cached_memory>,
             "Gives the cached buffers back to the device.")
        .def("reset_peak_bytes", unlocked<&Session::reset_peak_bytes>,
             "Starts `stats().peak_bytes` again from what is in use now.")
        .def("__enter__",
             [](nb::pointer_and_handle<Session> self) {
                 enter_session(*self.p);
                 return nb::borrow(self.h);
             })
        .def("__exit__",
             [](const Session& self, const nb::args& /*error*/) { leave_session(self); })
        .def(
            "__eq__", [](const Session& a, const Session& b) { return a == b; }, nb::is_operator())
        .def("__hash__",
             [](const Session& self) { return std::bit_cast<std::intptr_t>(&self.report()); })
        .def("__str__", [](const Session& self) { return self.device().id; })
        .def("__repr__",
             [](const Session& self) { return "<keel.Session on " + self.device().id + ">"; });
}

}  // namespace

void bind_sessions(nb::module_& module) {
    bind_stats(module);
    bind_device_info(module);
    bind_report(module);
    bind_session(module);
    with_options(
        [&](const auto&... definition) {
            module.def("list_devices", definition...,
                       "Tries every device, and reports which one a Session with these options "
                       "would choose.");
        },
        list_devices);
}

}  // namespace keel::python
