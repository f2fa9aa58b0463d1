#pragma once

#include <keel/session.hpp>

#include <optional>

namespace keel::reference {

/// A new session on the device under test. It is strict, as is the current session of every test,
/// so that no result comes from the CPU in that device's name.
Session strict_session(std::optional<int> threads = {});

}  // namespace keel::reference
