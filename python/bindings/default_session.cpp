#include "bindings/default_session.hpp"

#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <map>
#include <optional>
#include <string>

namespace keel::python {
namespace {

// A context variable, with a tuple of the sessions whose `with` blocks are open, innermost last.
PyObject* entered = nullptr;

struct Shared {
    std::optional<Session> by_default;
    std::map<std::string, Session> by_name;
};

// Never destroyed, so that arrays can be made while the process exits. The GIL guards it.
Shared& shared() {
    static auto* const instance = new Shared;
    return *instance;
}

// All names that lead to one device give one session, so that their arrays' devices are equal.
Session session_named(const std::string& name) {
    std::map<std::string, Session>& sessions = shared().by_name;
    if (const auto known = sessions.find(name); known != sessions.end()) return known->second;
    const Session opened = without_gil([&] { return Session({.device = name}); });
    const Session& first = sessions.try_emplace(opened.device().id, opened).first->second;
    return sessions.try_emplace(name, first).first->second;
}

nb::tuple entered_sessions() {
    PyObject* sessions = nullptr;
    if (PyContextVar_Get(entered, nullptr, &sessions) != 0) throw nb::python_error();
    return nb::steal<nb::tuple>(sessions);
}

void set_entered(const nb::list& sessions) {
    checked(PyContextVar_Set(entered, nb::tuple(sessions).ptr()));
}

}  // namespace

Session default_session() {
    const nb::tuple sessions = entered_sessions();
    if (!sessions.empty()) return nb::cast<Session>(sessions[sessions.size() - 1]);
    if (!shared().by_default) {
        const Session opened = session_named("auto");
        // Another thread may have set one meanwhile.
        if (!shared().by_default) shared().by_default = opened;
    }
    return *shared().by_default;
}

void enter_session(const Session& session) {
    nb::list sessions(entered_sessions());
    sessions.append(nb::cast(session));
    set_entered(sessions);
}

// The blocks of two generators need not end innermost first.
void leave_session(const Session& session) {
    const nb::list sessions(entered_sessions());
    for (std::size_t place = sessions.size(); place-- > 0;) {
        if (nb::cast<Session>(sessions[place]) != session) continue;
        nb::del(sessions[place]);
        set_entered(sessions);
        return;
    }
}

Session convert(const Call& call, nb::handle value, As<Session> /*type*/) {
    if (value.is_none()) return default_session();
    if (nb::isinstance<Session>(value)) return nb::cast<Session>(value);
    if (!PyUnicode_Check(value.ptr())) {
        fail(PyExc_TypeError, "%s: a device is a Session or a name such as 'cpu', not %s",
             call.function(), class_name(value));
    }
    return session_named(convert(call, value, As<std::string>()));
}

void bind_default_session(nb::module_& module) {
    entered = checked(PyContextVar_New("keel.sessions", nb::tuple().ptr())).release().ptr();
    define_with_gil(module, "device", 1, [](const Call& call) {
        return nb::cast(convert(call, call.argument(0), As<Session>()));
    });
    define_with_gil(module, "set_default_device", 1, [](const Call& call) -> nb::object {
        shared().by_default = convert(call, call.argument(0), As<std::optional<Session>>());
        return nb::none();
    });
}

}  // namespace keel::python
