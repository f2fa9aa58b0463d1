#pragma once

#include "base/function_ref.hpp"
#include "distributed/outbox.hpp"

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <string_view>

namespace keel::distributed {

/// A group's own duplicate of a communicator, and the way in which its ranks leave it.
///
/// Every collective begins with a vote, and a rank that leaves casts one last ballot without
/// waiting for the count. So those who stay find out at their next collective, instead of hanging.
class Communicator {
public:
    /// A vote gives the largest of each number that the ranks have cast.
    using Ballot = std::array<std::int64_t, 80>;
    static constexpr std::int64_t abstention = std::numeric_limits<std::int64_t>::min();
    /// The place in a ballot that is the communicator's own.
    static constexpr std::size_t leaver_field = 0;

    /// Collective. MPI counts in ints, so no one call moves more than `window` bytes.
    explicit Communicator(MPI_Comm original, std::size_t window = std::size_t{1} << 30);
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    /// Leaves the handle alone, since MPI may be gone. See try_close().
    ~Communicator() = default;

    MPI_Comm handle() const noexcept { return handle_; }
    int rank() const noexcept { return rank_; }
    int size() const noexcept { return size_; }
    std::size_t window() const noexcept { return window_; }

    /// The turn that the next four need. Throws if MPI has been finalised.
    std::unique_lock<std::mutex> take_turn(std::string_view function);
    /// Likewise, once `is_ready` says so during a turn. Other threads have theirs in between.
    std::unique_lock<std::mutex> take_turn_when(std::string_view function,
                                                FunctionRef<bool()> is_ready);

    /// Collective. Gives a rank that has left, if one has, and then `ballot` means nothing.
    std::optional<int> vote(Ballot& ballot);
    Outbox& outbox() noexcept { return outbox_; }
    void count_sent() noexcept { ++undelivered_; }
    void count_received() noexcept { --undelivered_; }

    /// Leaves, and never waits. Call it until it gives true: then all have left. Thread-safe.
    bool try_close() noexcept;
    /// Whether it closed with messages under way, and so must never be destroyed.
    bool is_in_use_by_mpi() const noexcept { return handle_ != MPI_COMM_NULL; }

private:
    enum class Stage : std::uint8_t { Open, Leaving, Closed };

    void leave();
    bool finish_leaving();

    MPI_Comm handle_ = MPI_COMM_NULL;
    int rank_ = 0;
    int size_ = 0;
    std::size_t window_;

    std::mutex mutex_;
    Stage stage_ = Stage::Open;
    std::optional<int> leaver_;
    Outbox outbox_;
    std::int64_t undelivered_ = 0;  // This rank's term of a sum over all of them.
    Ballot last_ballot_{};
    std::array<MPI_Request, 2> farewells_{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
};

}  // namespace keel::distributed
