#pragma once

#include "distributed/communicator.hpp"

#include <keel/distributed.hpp>
#include <keel/session.hpp>

namespace keel::distributed {

/// Collective. Where every rank's session is.
GroupReport exchange_reports(const Communicator& ranks, const Session& session);

}  // namespace keel::distributed
