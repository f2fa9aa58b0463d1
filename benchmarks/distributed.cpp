// Times keel::distributed on ranks of one thread each. The two sides of a ratio take turns, and
// each figure is the median of the rounds.

#include "examples/distributed/sharded_kmeans.hpp"

#include <keel/distributed.hpp>
#include <keel/keel.hpp>

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace keel::bench {
namespace {

using distributed::Group;
using Work = std::function<void()>;

// Ranks that wait in MPI spin, which would slow a rank that works alone.
void wait_asleep() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    for (int is_over = 0; is_over == 0; MPI_Test(&request, &is_over, MPI_STATUS_IGNORE)) {
        std::this_thread::sleep_for(std::chrono::microseconds(500));
    }
}

// The slowest rank's.
double seconds_for(const Work& work) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work();
    double seconds = MPI_Wtime() - start;
    wait_asleep();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

std::vector<double> median_seconds(const std::vector<Work>& contestants, int rounds) {
    std::vector<std::vector<double>> times(contestants.size());
    for (const Work& warm_up : contestants) seconds_for(warm_up);
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < times.size(); ++i) {
            times[i].push_back(seconds_for(contestants[i]));
        }
    }
    std::vector<double> medians;
    for (std::vector<double>& each : times) {
        std::ranges::sort(each);
        medians.push_back(each[each.size() / 2]);
    }
    return medians;
}

std::string time_all_reduce(const Group& world, std::int64_t count, int calls, int rounds) {
    const Array x = eval(astype(arange(count) % 1000 + world.rank(), float32));
    const std::vector<float> input = x.to_vector<float>();
    std::vector<float> output(input.size());
    Array result;
    const Work through_keel = [&] {
        for (int call = 0; call < calls; ++call) result = eval(all_reduce(x, world));
    };
    const auto direct_in_pieces_of = [&](std::int64_t piece) -> Work {
        return [&, piece] {
            for (int call = 0; call < calls; ++call) {
                for (std::int64_t done = 0; done < count; done += piece) {
                    MPI_Allreduce(&input[done], &output[done],
                                  static_cast<int>(std::min(piece, count - done)), MPI_FLOAT,
                                  MPI_SUM, MPI_COMM_WORLD);
                }
            }
        };
    };
    // The last is MPI called as Keel calls it, which shows what Keel adds.
    const std::vector seconds = median_seconds(
        {through_keel, direct_in_pieces_of(count), direct_in_pieces_of(2 << 20)}, rounds);
    if (result.to_vector<float>() != output) throw std::runtime_error("the sums differ");
    const auto against = [&](double baseline) {
        return fmt::format("{:.1f} us, ratio {:.2f}", 1e6 * baseline / calls,
                           seconds[0] / baseline);
    };
    return fmt::format(
        "all_reduce of {} bytes: {:.1f} us\n  MPI_Allreduce in calls of 8 MiB: {}\n"
        "  MPI_Allreduce in one call: {}",
        4 * count, 1e6 * seconds[0] / calls, against(seconds[2]), against(seconds[1]));
}

// Whole numbers, as Fashion-MNIST's pixels are, so that the order of the sums changes nothing.
std::string time_kmeans(const Group& world, std::int64_t count, int rounds) {
    const Group alone(MPI_COMM_SELF, world.session());
    const Array points = eval(floor(256 * random::uniform(1, {count, 784}, float32)));
    const Array centres = points(slice(0, kmeans::clusters));
    const Array shard = scatter(points, world);
    std::vector<std::int64_t> by_one;
    std::vector<std::int64_t> by_all;
    const Work one_rank = [&] {
        if (world.rank() != 0) return;
        by_one = kmeans::cluster(points, centres, alone).sizes.to_vector<std::int64_t>();
    };
    const Work all_ranks = [&] {
        by_all = kmeans::cluster(shard, centres, world).sizes.to_vector<std::int64_t>();
    };
    // The same work with no exchange, which shows how well the machine's cores work side by side.
    const Work apart = [&] { eval(kmeans::cluster(shard, centres, alone).sizes); };
    const std::vector seconds = median_seconds({one_rank, all_ranks, apart}, rounds);
    if (world.rank() == 0 && by_one != by_all) throw std::runtime_error("the clusters differ");
    const auto speed_up = [&](double time) {
        return fmt::format("{:.3f} s, speed-up {:.2f}", time, seconds[0] / time);
    };
    return fmt::format(
        "k-means of {} x 784 on one rank: {:.3f} s\n  each shard apart: {}\n"
        "  {} ranks together: {}",
        count, seconds[0], speed_up(seconds[2]), world.size(), speed_up(seconds[1]));
}

}  // namespace
}  // namespace keel::bench

int main(int argc, char** argv) {
    try {
        int rounds = 9;
        std::int64_t megabytes = 64;
        std::int64_t points = 20'000;
        CLI::App flags(
            "Times all_reduce beside MPI_Allreduce, and k-means on all ranks beside one.");
        flags.option_defaults()->always_capture_default();
        flags.add_option("--rounds", rounds)->check(CLI::Range(1, 1000));
        flags.add_option("--megabytes", megabytes)->check(CLI::Range(1, 4096));
        flags.add_option("--points", points)->check(CLI::Range(10, 60'000));
        CLI11_PARSE(flags, argc, argv);

        const auto world = keel::distributed::Group::world({.device = "cpu", .threads = 1});
        const keel::Session::Scope scope(world.session());
        const auto show = [&](const std::string& line) {
            if (world.rank() == 0) fmt::print("{}\n", line);
        };
        show(to_string(world.report()));
        show(keel::bench::time_all_reduce(world, 16, 1000, rounds));
        show(keel::bench::time_all_reduce(world, megabytes << 18, 4, rounds) +
             " (target: at most 1.1)");
        show(keel::bench::time_kmeans(world, points, rounds) + " (target on two: at least 1.7)");
    } catch (const std::exception& error) {
        fmt::print(stderr, "keel_bench_distributed: {}\n", error.what());
        return 1;
    }
}
