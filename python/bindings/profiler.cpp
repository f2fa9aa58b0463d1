#include "bindings/default_session.hpp"
#include "bindings/function.hpp"
#include "bindings/public_class.hpp"
#include "bindings/topics.hpp"

#include <keel/profiler.hpp>

#include <memory>
#include <new>
#include <optional>
#include <sstream>
#include <utility>

namespace keel::python {
namespace {

using namespace nb::literals;

/// A keel.Profiler, which records within its `with` block. The GIL guards it.
class ProfilerBlock {
public:
    explicit ProfilerBlock(std::optional<Session> session) noexcept
        : session_(std::move(session)) {}

    void enter() {
        const Session session = session_ ? *session_ : default_session();
        auto started = without_gil([&] { return std::make_shared<const Profiler>(session); });
        if (running_) fail(PyExc_ValueError, "%s", "Profiler: its block is open already");
        running_ = std::move(started);
    }

    void exit() {
        if (!running_) return;
        finished_ = running_->profile();
        std::shared_ptr<const Profiler> stopped = std::move(running_);
        without_gil([&] { stopped.reset(); });
    }

    Profile profile() const { return running_ ? running_->profile() : finished_; }

private:
    std::optional<Session> session_;
    std::shared_ptr<const Profiler> running_;
    Profile finished_;
};

void bind_event(nb::module_& module) {
    using Self = const ProfileEvent&;
    public_class<ProfileEvent>(module, "ProfileEvent", "One run of a kernel, or one copy.")
        .def_prop_ro("name", [](Self self) { return to_str(self.name); })
        .def_ro("kernel", &ProfileEvent::kernel)
        .def_prop_ro("device", [](Self self) { return to_str(self.device); })
        .def_prop_ro("extents", [](Self self) { return to_python(self.extents); })
        .def_ro("start", &ProfileEvent::start)
        .def_ro("seconds", &ProfileEvent::seconds)
        .def_ro("compile_seconds", &ProfileEvent::compile_seconds)
        .def_ro("bytes_read", &ProfileEvent::bytes_read)
        .def_ro("bytes_written", &ProfileEvent::bytes_written)
        .def("__repr__", [](Self self) { return to_str("<keel.ProfileEvent " + self.name + ">"); });
}

void bind_profile(nb::module_& module) {
    using Self = const Profile&;
    const auto events = [](Self self) {
        nb::list list;
        for (const ProfileEvent& event : self.events) {
            list.append(nb::cast(event, nb::rv_policy::copy));
        }
        return nb::tuple(list);
    };
    public_class<Profile>(module, "Profile", "What a Profiler has seen. It prints as a table.")
        .def_prop_ro("events", events, "In the order in which they ran.")
        .def_prop_ro(
            "listings", [](Self self) { return to_python(self.listings); },
            "What each kernel computes. Kernel 1 is the first.")
        .def_ro("seconds", &Profile::seconds, "For how long it watched.")
        .def("__repr__", [](Self self) {
            std::string table = (std::ostringstream() << self).str();
            table.pop_back();  // print() ends the line.
            return to_str(table);
        });
    define_with_gil(module, "chrome_trace", 1, [](const Call& call) {
        if (!nb::isinstance<Profile>(call.argument(0))) {
            fail(PyExc_TypeError, "chrome_trace: takes what Profiler.profile() gives, not %s",
                 class_name(call.argument(0)));
        }
        const auto& profile = nb::cast<const Profile&>(call.argument(0));
        return to_str(without_gil([&] { return chrome_trace(profile); }));
    });
}

constexpr const char* profiler_doc =
    "Records the kernels and copies of a session, by default the current one, within `with`.\n\n"
    "Work is recorded when it is launched, so read or eval() results inside the block.";

}  // namespace

void bind_profiler(nb::module_& module) {
    bind_event(module);
    bind_profile(module);
    public_class<ProfilerBlock>(module, "Profiler", profiler_doc)
        .def(
            "__init__",
            [](ProfilerBlock* self, nb::handle device) {
                new (self) ProfilerBlock(
                    convert(Call("Profiler", {}), device, As<std::optional<Session>>()));
            },
            "device"_a = nb::none())
        .def("profile", &ProfilerBlock::profile, "What its latest block has recorded so far.")
        .def("__enter__",
             [](nb::pointer_and_handle<ProfilerBlock> self) {
                 self.p->enter();
                 return nb::borrow(self.h);
             })
        .def("__exit__", [](ProfilerBlock& self, const nb::args& /*error*/) { self.exit(); });
}

}  // namespace keel::python
