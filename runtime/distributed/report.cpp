#include "distributed/report.hpp"

#include "base/environment.hpp"
#include "base/one_line.hpp"
#include "distributed/mpi_status.hpp"
#include "distributed/transport.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>
#include <sstream>

namespace keel::distributed {
namespace {

// A line for each member of a RankReport.
std::string encode_own(const Session& session) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    int length = 0;
    check(MPI_Get_processor_name(host.data(), &length), "MPI_Get_processor_name");
    const DeviceInfo& device = session.device();
    std::string text = fmt::format("{}\n{}\n{}\n{}\n", one_line(host.data()), device.id,
                                   one_line(device.name), device.threads);
    for (const Candidate& candidate : session.report().devices) {
        if (candidate.state != DeviceState::Broken) continue;
        text += fmt::format("{}: {}\n", candidate.id, one_line(candidate.reason));
    }
    return text;
}

RankReport decode(const std::string& text) {
    std::istringstream lines(text);
    RankReport report;
    std::string line;
    for (std::string* member : {&report.host, &report.device, &report.name, &line}) {
        std::getline(lines, *member);
    }
    report.threads = parse_count(line).value_or(0);
    while (std::getline(lines, line)) report.broken.push_back(line);
    return report;
}

}  // namespace

GroupReport exchange_reports(const Communicator& ranks, const Session& session) {
    GroupReport report;
    for (const std::string& text : transport::all_gather(ranks, encode_own(session))) {
        report.ranks.push_back(decode(text));
    }
    return report;
}

std::string to_string(const GroupReport& report) {
    std::size_t host_width = 0;
    std::size_t device_width = 0;
    for (const RankReport& each : report.ranks) {
        host_width = std::max(host_width, each.host.size());
        device_width = std::max(device_width, each.device.size());
    }
    const std::size_t rank_width = std::to_string(std::ssize(report.ranks) - 1).size();
    std::string text;
    int rank = 0;
    for (const RankReport& each : report.ranks) {
        text += fmt::format("rank {:{}}  {:{}}  {:{}}  {}", rank++, rank_width, each.host,
                            host_width, each.device, device_width, each.name);
        if (each.threads > 0) {
            text += fmt::format(", {} thread{}", each.threads, each.threads == 1 ? "" : "s");
        }
        text += '\n';
        for (const std::string& line : each.broken) text += fmt::format("  broken: {}\n", line);
    }
    return text;
}

std::ostream& operator<<(std::ostream& out, const GroupReport& report) {
    return out << to_string(report);
}

}  // namespace keel::distributed
