#include "distributed/placement.hpp"

#include "base/environment.hpp"
#include "distributed/mpi_status.hpp"
#include "session/share.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <numeric>
#include <string>
#include <vector>

namespace keel::distributed {
namespace {

/// The ranks that are on this machine.
class Neighbours {
public:
    explicit Neighbours(const Communicator& ranks) {
        check(MPI_Comm_split_type(ranks.handle(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &handle_),
              "MPI_Comm_split_type");
    }
    Neighbours(const Neighbours&) = delete;
    Neighbours& operator=(const Neighbours&) = delete;
    ~Neighbours() { MPI_Comm_free(&handle_); }

    MPI_Comm handle() const noexcept { return handle_; }

private:
    MPI_Comm handle_ = MPI_COMM_NULL;
};

// Each core counts for one over the number of ranks that may run on it. So ranks that a launcher
// has bound to cores of their own keep them all.
double fraction_of_cores(const Neighbours& neighbours) {
    cpu_set_t mask;
    const bool is_known = sched_getaffinity(0, sizeof(mask), &mask) == 0;
    std::vector<int> own(CPU_SETSIZE);
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        own[core] = !is_known || CPU_ISSET(core, &mask) ? 1 : 0;
    }
    std::vector<int> users(CPU_SETSIZE);
    check(
        MPI_Allreduce(own.data(), users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, neighbours.handle()),
        "MPI_Allreduce");
    double cores = 0;
    for (int core = 0; core < CPU_SETSIZE; ++core) cores += own[core] != 0 ? 1.0 / users[core] : 0;
    return cores / std::accumulate(own.begin(), own.end(), 0);
}

// The same for ranks that choose among the same devices. Those that are kept to the CPU, or to
// which a scheduler shows other cards, then take no one's place.
std::uint64_t view_of_devices(const SessionOptions& options) {
    std::string view = normalize_setting(options.device);
    if (view == "auto") view = normalize_setting(read_variable("KEEL_DEVICE").value_or(view));
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "ZE_AFFINITY_MASK"}) {
        const char* const value = std::getenv(name);
        view += value != nullptr ? std::string("\n=") + value : "\n";
    }
    return std::hash<std::string>()(view);
}

}  // namespace

void claim_share_of_machine(const Communicator& ranks, const SessionOptions* options) {
    const Neighbours neighbours(ranks);
    int place = 0;
    int count = 0;
    check(MPI_Comm_rank(neighbours.handle(), &place), "MPI_Comm_rank");
    check(MPI_Comm_size(neighbours.handle(), &count), "MPI_Comm_size");
    const std::uint64_t own = options != nullptr ? view_of_devices(*options) : 0;
    std::vector<std::uint64_t> views(count);
    check(MPI_Allgather(&own, 1, MPI_UINT64_T, views.data(), 1, MPI_UINT64_T, neighbours.handle()),
          "MPI_Allgather");
    const keel::detail::Share share{
        .place = static_cast<int>(std::count(views.begin(), views.begin() + place, own)),
        .processes = static_cast<int>(std::ranges::count(views, own)),
        .cores = fraction_of_cores(neighbours)};

    static std::mutex mutex;
    static int most_neighbours = 0;
    const std::lock_guard lock(mutex);
    if (options == nullptr || count < most_neighbours) return;
    most_neighbours = count;
    keel::detail::set_process_share(share);
}

}  // namespace keel::distributed
