// A rank that takes the steps which its arguments name. An error in the step after `try` is
// printed, and any other ends it.

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

#include <mpi.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace {

using keel::distributed::Group;

class Rank {
public:
    void take(const std::string& step) { steps_.at(step)(); }

    void say(std::ostream& out, const std::string& text) const {
        out << "rank " + std::to_string(number_) + ": " + text + '\n' << std::flush;
    }

private:
    void join(const Group& group) {
        group_ = group;
        number_ = group.rank();
    }

    void sum() const {
        const keel::Array own = keel::full({1000}, number_, keel::float32, group_->session()) + 1;
        say(std::cout, "sum " + std::to_string(keel::max(all_reduce(own, *group_)).item<int>()));
    }

    void say_if_finalised() const {
        int flag = 0;
        MPI_Finalized(&flag);
        say(std::cout, "finalised " + std::to_string(flag));
    }

    void fork_and_exit() {
        const pid_t child = fork();
        if (child == 0) {
            group_.reset();
            std::exit(0);
        }
        int status = 1;
        if (waitpid(child, &status, 0) != child || status != 0) throw std::runtime_error("child");
    }

    std::optional<Group> group_;
    int number_ = 0;
    std::map<std::string, std::function<void()>> steps_{
        {"init", [] { MPI_Init(nullptr, nullptr); }},
        {"finalise", [] { MPI_Finalize(); }},
        {"finalised", [this] { say_if_finalised(); }},
        {"world", [this] { join(Group::world()); }},
        {"duplicate", [this] { join(Group(MPI_COMM_WORLD)); }},
        {"drop", [this] { group_.reset(); }},
        {"report",
         [this] { std::cout << (number_ == 0 ? to_string(group_->report()) : "") << std::flush; }},
        {"sum", [this] { sum(); }},
        {"default",
         [this] {
             const keel::DeviceInfo device = keel::zeros({}).session().device();
             say(std::cout, "default " + device.id + " " + std::to_string(device.threads));
         }},
        {"alone", [this] { group_.emplace(MPI_COMM_SELF); }},
        {"send", [this] { send(keel::ones({1 << 20}), *group_, 0); }},
        {"receive", [this] { receive(*group_, 1); }},
        {"fork", [this] { fork_and_exit(); }},
        {"exit", [] { std::exit(0); }},
        {"fail", [] { throw std::runtime_error("failed on purpose"); }},
    };
};

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): an exception should fail the run.
int main(int argc, char** argv) {
    Rank rank;
    bool may_fail = false;
    for (int i = 1; i < argc; ++i) {
        const std::string step = argv[i];
        const bool goes_on = std::exchange(may_fail, step == "try");
        try {
            if (!may_fail) rank.take(step);
        } catch (const std::exception& error) {
            rank.say(goes_on ? std::cout : std::cerr, error.what());
            if (!goes_on) return 1;
        }
    }
}
