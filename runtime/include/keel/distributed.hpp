#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/session.hpp>
#include <keel/shape.hpp>

#include <mpi.h>

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

// Arrays between processes, over MPI. This is a library of its own: link keel::distributed.

// The two families of MPI are not binary compatible. This makes mixing them an error at link time.
#ifdef OPEN_MPI
#define KEEL_MPI_FAMILY [[gnu::abi_tag("open_mpi")]]
#else
#define KEEL_MPI_FAMILY [[gnu::abi_tag("mpich")]]
#endif

namespace keel::distributed {

namespace detail {
struct GroupState;
struct GroupAccess;
}  // namespace detail

/// Where one rank runs.
struct RankReport {
    std::string host{};
    std::string device{};               ///< Its id on that host, such as "cuda:1".
    std::string name{};                 ///< The maker's name for the device.
    int threads = 0;                    ///< The most host threads that run its kernels; 0 on a GPU.
    std::vector<std::string> broken{};  ///< The devices that it tried first, each with its reason.
};

struct GroupReport {
    std::vector<RankReport> ranks{};
};

/// One line for each rank, and one for each broken device.
KEEL_API std::string to_string(const GroupReport& report);
KEEL_API std::ostream& operator<<(std::ostream& out, const GroupReport& report);

/// Processes that compute together, each in a session of its own. All of them make the group at
/// the same point of the program, and if one cannot open its session, all throw the same Error.
///
/// Copies are handles to the same group. Threads may share it, but a collective keeps the others'
/// calls waiting. A rank leaves when its last handle goes, without waiting; the others' collectives
/// throw once MPI has carried the news.
class KEEL_API KEEL_MPI_FAMILY Group {
public:
    /// Every process of the job; without a launcher, this one alone. If the application has not
    /// initialised MPI, this does, and finalises it when the process exits.
    ///
    /// Ranks on one machine prefer different GPUs, and by default divide its cores. That also holds
    /// for the sessions that the process opens later, the default one among them.
    static Group world(const SessionOptions& options = {});

    /// Likewise for the processes of a communicator. The group works on a duplicate, so its
    /// messages never meet the application's, and the original may be freed.
    explicit Group(MPI_Comm communicator, const SessionOptions& options = {});
    /// With a session that is open already, such as that of a larger group.
    Group(MPI_Comm communicator, const Session& session);

    // No moves, so that a handle is never empty.
    Group(const Group&) noexcept = default;
    Group& operator=(const Group&) noexcept = default;
    ~Group() = default;

    int rank() const noexcept;
    int size() const noexcept;
    Session session() const noexcept;
    /// The same on every rank.
    const GroupReport& report() const noexcept;

private:
    friend struct detail::GroupAccess;

    std::shared_ptr<detail::GroupState> state_;
};

// Collectives. Every rank calls the same one, which evaluates its array and waits for the others.
// If they disagree on the call, or one cannot do its part, all throw the same Error, and the group
// goes on working. A result is in the session of `x`, or without one in the group's.

/// As add(), multiply(), minimum() and maximum(): the dtype stays, integers wrap, and NaN wins.
enum class Reduction : std::uint8_t { Sum, Prod, Min, Max };

struct ReductionOptions {
    Reduction reduction = Reduction::Sum;
};

struct RootOptions {
    int root = 0;
};

/// Combines the ranks' arrays element by element, and gives each rank the result.
KEEL_API Array all_reduce(const Array& x, const Group& group, const ReductionOptions& options = {});
/// The same for each array of a list, such as a model's gradients. They are evaluated together.
KEEL_API std::vector<Array> all_reduce(const std::vector<Array>& arrays, const Group& group,
                                       const ReductionOptions& options = {});
/// Gives each rank only its part of that result, cut as by scatter().
KEEL_API Array reduce_scatter(const Array& x, const Group& group, Axis axis = 0,
                              const ReductionOptions& options = {});

/// Joins the ranks' arrays as concat() does, so they may differ in length along the axis. Single
/// values become a 1-D array.
KEEL_API Array all_gather(const Array& x, const Group& group, Axis axis = 0);
/// The same for the root alone. The others get an empty handle.
KEEL_API Array gather(const Array& x, const Group& group, Axis axis = 0,
                      const RootOptions& options = {});

/// The root's array. The others pass `Array()`, or one of its shape and dtype, which is not read.
KEEL_API Array broadcast(const Array& x, const Group& group, const RootOptions& options = {});
/// Likewise, but each rank gets one part of the axis. Where that does not divide evenly, the first
/// ranks get one more than the others.
KEEL_API Array scatter(const Array& x, const Group& group, Axis axis = 0,
                       const RootOptions& options = {});

// The same three along axis 0. They also keep `{1}` from passing for an axis where a root was
// meant.
inline Array reduce_scatter(const Array& x, const Group& group, const ReductionOptions& options) {
    return reduce_scatter(x, group, 0, options);
}
inline Array gather(const Array& x, const Group& group, const RootOptions& options) {
    return gather(x, group, 0, options);
}
inline Array scatter(const Array& x, const Group& group, const RootOptions& options) {
    return scatter(x, group, 0, options);
}

/// Waits until every rank is here, and its session's launched kernels are done.
KEEL_API void barrier(const Group& group);

// From one rank to one. Arrays with the same source and tag arrive in the order they were sent in.

struct SendOptions {
    int tag = 0;  ///< From 0 to 32767.
    /// Returns only when the elements have left, which may need the matching receive(). Otherwise a
    /// large array may move only during the sender's later calls to MPI.
    bool wait = false;
};

struct ReceiveOptions {
    int tag = 0;
};

/// Evaluates the array and posts it, so ranks may all send before they receive. It waits only while
/// the rank's earlier arrays that have yet to leave hold over 256 MiB. If `x` cannot be evaluated,
/// both this and the matching receive() throw.
KEEL_API void send(const Array& x, const Group& group, int destination,
                   const SendOptions& options = {});
/// The next array from `source`, in the group's session. If there is no memory for it, this throws,
/// and the array stays next.
KEEL_API Array receive(const Group& group, int source, const ReceiveOptions& options = {});

}  // namespace keel::distributed
