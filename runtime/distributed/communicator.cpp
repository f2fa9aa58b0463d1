#include "distributed/communicator.hpp"

#include "base/failure.hpp"
#include "base/logging.hpp"
#include "base/try.hpp"
#include "distributed/mpi_status.hpp"

#include <thread>

namespace keel::distributed {
namespace {

// A blocking collective would not match the ballot of a rank that is leaving.
void cast(Communicator::Ballot& ballot, MPI_Comm handle, MPI_Request& request) {
    check(MPI_Iallreduce(MPI_IN_PLACE, ballot.data(), static_cast<int>(ballot.size()), MPI_INT64_T,
                         MPI_MAX, handle, &request),
          "MPI_Iallreduce");
}

}  // namespace

Communicator::Communicator(MPI_Comm original, std::size_t window) : window_(window) {
    check(MPI_Comm_dup(original, &handle_), "MPI_Comm_dup");
    check(MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check(MPI_Comm_rank(handle_, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(handle_, &size_), "MPI_Comm_size");
}

std::unique_lock<std::mutex> Communicator::take_turn(std::string_view function) {
    std::unique_lock turn(mutex_);
    if (stage_ != Stage::Open) {
        fail(StatusCode::Unavailable, "{}: MPI has been finalised", function);
    }
    return turn;
}

std::unique_lock<std::mutex> Communicator::take_turn_when(std::string_view function,
                                                          FunctionRef<bool()> is_ready) {
    while (true) {
        std::unique_lock turn = take_turn(function);
        outbox_.sweep();
        if (is_ready()) return turn;
        turn.unlock();
        std::this_thread::yield();
    }
}

std::optional<int> Communicator::vote(Ballot& ballot) {
    if (leaver_) return leaver_;
    ballot[leaver_field] = abstention;
    MPI_Request request = MPI_REQUEST_NULL;
    cast(ballot, handle_, request);
    check(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
    if (ballot[leaver_field] != abstention) leaver_ = static_cast<int>(-ballot[leaver_field]);
    outbox_.sweep();
    return leaver_;
}

bool Communicator::try_close() noexcept {
    const std::unique_lock turn(mutex_, std::try_to_lock);
    if (!turn) return false;
    const Status status = catching([&] {
        if (stage_ == Stage::Open) leave();
        if (stage_ == Stage::Leaving && finish_leaving()) stage_ = Stage::Closed;
        return Status();
    });
    if (!status.ok()) {
        log_line(LogLevel::Warning, status.message());
        stage_ = Stage::Closed;
    }
    return stage_ == Stage::Closed;
}

void Communicator::leave() {
    stage_ = Stage::Leaving;
    // Otherwise this rank has taken part in the last vote already.
    if (!leaver_) {
        last_ballot_.fill(abstention);
        last_ballot_[leaver_field] = -rank_;
        cast(last_ballot_, handle_, farewells_[0]);
    }
    check(MPI_Iallreduce(MPI_IN_PLACE, &undelivered_, 1, MPI_INT64_T, MPI_SUM, handle_,
                         &farewells_[1]),
          "MPI_Iallreduce");
}

bool Communicator::finish_leaving() {
    int all_have_left = 0;
    check(MPI_Testall(static_cast<int>(farewells_.size()), farewells_.data(), &all_have_left,
                      MPI_STATUSES_IGNORE),
          "MPI_Testall");
    const bool all_is_sent = outbox_.sweep();
    if (all_have_left == 0) return false;
    if (undelivered_ != 0) {
        // The handle is kept, or a later communicator could be given its number and its messages.
        if (rank_ == 0) {
            write_log(LogLevel::Warning,
                      "a group has ended, and {} of its arrays {} never received", undelivered_,
                      undelivered_ == 1 ? "was" : "were");
        }
        return true;
    }
    if (all_is_sent) check(MPI_Comm_free(&handle_), "MPI_Comm_free");
    return all_is_sent;
}

}  // namespace keel::distributed
