#pragma once

#include "distributed/communicator.hpp"
#include "distributed/inbox.hpp"

#include <keel/distributed.hpp>
#include <keel/session.hpp>

#include <memory>

namespace keel::distributed::detail {

struct GroupState {
    std::shared_ptr<Communicator> ranks;
    Session session;
    GroupReport report;
    Inbox inbox{};  ///< Needs the communicator's turn.
};

struct GroupAccess {
    static GroupState& state(const Group& group) noexcept { return *group.state_; }
};

}  // namespace keel::distributed::detail
