#include "distributed/lifetime.hpp"

#include "base/environment.hpp"
#include "base/failure.hpp"
#include "distributed/mpi_status.hpp"

#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <list>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace keel::distributed {
namespace {

using Clock = std::chrono::steady_clock;

/// Owns the process's communicators, each until all its ranks have left it.
class Registry {
public:
    // Never destroyed, since a group may be a global.
    static Registry& get() {
        static auto* const instance = new Registry;
        return *instance;
    }

    std::shared_ptr<Communicator> add(std::unique_ptr<Communicator> communicator) {
        std::unique_lock lock(mutex_);
        Entry& entry = entries_.emplace_back(Entry{std::move(communicator)});
        lock.unlock();
        return {entry.communicator.get(), [this, &entry](Communicator*) { drop(entry); }};
    }

    /// Leaves them all, and waits for the other ranks to do so too.
    void close_all(Clock::time_point deadline) noexcept {
        while (is_own_process() && Clock::now() < deadline) {
            bool all_are_closed = true;
            {
                const std::lock_guard lock(mutex_);
                for (const Entry& entry : entries_)
                    all_are_closed &= entry.communicator->try_close();
            }
            if (all_are_closed) return;
            std::this_thread::sleep_for(std::chrono::microseconds(50));
        }
    }

    /// A forked child is no rank, and must leave MPI to its parent.
    bool is_own_process() const noexcept { return getpid() == process_; }

private:
    struct Entry {
        std::unique_ptr<Communicator> communicator;
        bool is_dropped = false;
    };

    void drop(Entry& dropped) noexcept {
        if (!is_own_process()) return;
        const std::lock_guard lock(mutex_);
        dropped.is_dropped = true;
        entries_.remove_if([](const Entry& entry) {
            return entry.is_dropped && entry.communicator->try_close() &&
                   !entry.communicator->is_in_use_by_mpi();
        });
    }

    pid_t process_ = getpid();
    std::mutex mutex_;
    std::list<Entry> entries_;
};

/// Gives variables a value, unless they have one, for as long as it lives.
class DefaultVariables {
public:
    DefaultVariables(std::initializer_list<std::array<const char*, 2>> settings) {
        for (const auto [name, value] : settings) {
            if (std::getenv(name) == nullptr && setenv(name, value, 0) == 0) names_.push_back(name);
        }
    }
    DefaultVariables(const DefaultVariables&) = delete;
    DefaultVariables& operator=(const DefaultVariables&) = delete;
    ~DefaultVariables() {
        for (const char* name : names_) unsetenv(name);
    }

private:
    std::vector<const char*> names_;
};

bool is_initialised() noexcept {
    int flag = 0;
    return MPI_Initialized(&flag) == MPI_SUCCESS && flag != 0;
}

bool is_finalised() noexcept {
    int flag = 0;
    return MPI_Finalized(&flag) == MPI_SUCCESS && flag != 0;
}

void require_not_finalised() {
    if (is_finalised()) fail(StatusCode::Unavailable, "Group: MPI has been finalised");
}

// MPI_Finalize waits for every rank, and after a failure the others may never come. So they get a
// while to find out, a moment to print their own errors, and then the launcher ends the job.
void finalise_at_exit(int exit_status, void* /*unused*/) {
    Registry& registry = Registry::get();
    if (!registry.is_own_process() || is_finalised()) return;
    int size = 1;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (exit_status == 0 || size == 1) {
        MPI_Finalize();
        return;
    }
    registry.close_all(Clock::now() + std::chrono::seconds(5));
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

void initialise() {
    const DefaultVariables defaults{
        // MPI maps the machine with hwloc, which would load the GPU drivers that may be broken.
        {"HWLOC_COMPONENTS", "-opencl,-cuda,-nvml,-rsmi,-levelzero,-gl"},
        // Without a launcher, Open MPI would start a daemon, and abort if it could not.
        {"OMPI_MCA_ess_singleton_isolated", "1"}};
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided), "MPI_Init_thread");
    Registry::get();
    on_exit(finalise_at_exit, nullptr);
}

// Under another MPI's launcher, each process would silently do the whole job alone.
void require_matching_launcher() {
    int size = 0;
    check(MPI_Comm_size(MPI_COMM_WORLD, &size), "MPI_Comm_size");
    for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
        const int started = parse_count(read_variable(name).value_or("")).value_or(1);
        if (size > 1 || started <= 1) continue;
        throw Error({StatusCode::Unavailable,
                     fmt::format("Group: {} says that {} processes were started, but MPI finds "
                                 "this one alone",
                                 name, started),
                     "Use the launcher of the MPI that Keel was built with."});
    }
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
void close_all_on_finalising() {
    const auto close_all = [](MPI_Comm, int, void*, void*) {
        Registry::get().close_all(Clock::time_point::max());
        return MPI_SUCCESS;
    };
    int key = MPI_KEYVAL_INVALID;
    check(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &key, nullptr),
          "MPI_Comm_create_keyval");
    check(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), "MPI_Comm_set_attr");
    check(MPI_Comm_free_keyval(&key), "MPI_Comm_free_keyval");
}

void require_usable(MPI_Comm communicator) {
    if (!is_initialised()) {
        throw Error({StatusCode::InvalidArgument, "Group: MPI has not been initialised",
                     "Call MPI_Init first, or use Group::world()."});
    }
    require_not_finalised();
    if (communicator == MPI_COMM_NULL || communicator == MPI_Comm{}) {
        fail(StatusCode::InvalidArgument, "Group: the communicator is null");
    }
    int is_between_groups = 0;
    check(MPI_Comm_test_inter(communicator, &is_between_groups), "MPI_Comm_test_inter");
    if (is_between_groups != 0) {
        throw Error({StatusCode::InvalidArgument, "Group: the communicator is an intercommunicator",
                     "Merge it with MPI_Intercomm_merge."});
    }
}

}  // namespace

MPI_Comm initialised_world() {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    require_not_finalised();
    if (!is_initialised()) initialise();
    require_matching_launcher();
    return MPI_COMM_WORLD;
}

std::shared_ptr<Communicator> duplicate(MPI_Comm original) {
    require_usable(original);
    static std::once_flag once;
    std::call_once(once, close_all_on_finalising);
    return Registry::get().add(std::make_unique<Communicator>(original));
}

}  // namespace keel::distributed
