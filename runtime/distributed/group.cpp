#include "distributed/agreement.hpp"
#include "distributed/group_state.hpp"
#include "distributed/lifetime.hpp"
#include "distributed/placement.hpp"
#include "distributed/report.hpp"

#include <keel/distributed.hpp>

#include <optional>
#include <utility>

namespace keel::distributed {
namespace {

// Ranks may differ in whether they bring a session, so all take the same steps.
std::shared_ptr<detail::GroupState> open(MPI_Comm communicator, const SessionOptions& options,
                                         std::optional<Session> session) {
    const std::shared_ptr<Communicator> ranks = duplicate(communicator);
    Agreement agreement(*ranks, {Collective::Open});
    claim_share_of_machine(*ranks, session ? nullptr : &options);
    agreement.after([&] {
        if (!session) session.emplace(options);
    });
    return std::make_shared<detail::GroupState>(
        detail::GroupState{ranks, *session, exchange_reports(*ranks, *session)});
}

}  // namespace

Group Group::world(const SessionOptions& options) {
    return Group(initialised_world(), options);
}

Group::Group(MPI_Comm communicator, const SessionOptions& options)
    : state_(open(communicator, options, std::nullopt)) {}

Group::Group(MPI_Comm communicator, const Session& session)
    : state_(open(communicator, {}, session)) {}

int Group::rank() const noexcept {
    return state_->ranks->rank();
}

int Group::size() const noexcept {
    return state_->ranks->size();
}

Session Group::session() const noexcept {
    return state_->session;
}

const GroupReport& Group::report() const noexcept {
    return state_->report;
}

}  // namespace keel::distributed
