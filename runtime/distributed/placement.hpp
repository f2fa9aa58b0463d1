#pragma once

#include "distributed/communicator.hpp"

#include <keel/session.hpp>

namespace keel::distributed {

/// Collective. Finds this rank's part of its machine, from where the others may run and what they
/// ask for. With options, it makes that the process's share, unless a larger group has done so.
void claim_share_of_machine(const Communicator& ranks, const SessionOptions* options);

}  // namespace keel::distributed
