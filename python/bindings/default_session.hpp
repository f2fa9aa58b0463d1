#pragma once

#include <keel/session.hpp>

// Python has its own idea of the current session, since Session::Scope belongs to a thread, and a
// `with` block to a task. All of these need the GIL.

namespace keel::python {

/// That of the innermost `with` block, else the one that was set, else that for "auto".
Session default_session();

void enter_session(const Session& session);
void leave_session(const Session& session);

}  // namespace keel::python
