#include "distributed/transport.hpp"

#include "distributed/mpi_status.hpp"

#include <algorithm>

namespace keel::distributed::transport {
namespace {

// Calls `move(offset, bytes)` for each window of a run of bytes.
template <typename Move>
void for_each_window(std::size_t total, std::size_t window, const Move& move) {
    for (std::size_t offset = 0; offset < total; offset += window) {
        move(offset, static_cast<int>(std::min(window, total - offset)));
    }
}

/// What the ranks' parts have in common with one window of the whole.
struct Overlap {
    std::size_t in_whole;  ///< Where the window begins.
    std::size_t in_part;   ///< Where this rank's share of it begins in its own part.
    std::vector<int> bytes{};
    std::vector<int> starts{};  ///< Within the window.
};

template <typename Move>
void for_each_overlap(const Communicator& ranks, const Cuts& cuts, const Move& move) {
    const std::size_t own_start = cuts[ranks.rank()];
    const std::size_t own_end = cuts[ranks.rank() + 1];
    for_each_window(cuts.back(), ranks.window(), [&](std::size_t offset, int bytes) {
        const auto within = [&](std::size_t cut) {
            return static_cast<int>(std::clamp(cut, offset, offset + bytes) - offset);
        };
        Overlap overlap{offset, std::clamp(offset, own_start, own_end) - own_start};
        for (int rank = 0; rank < ranks.size(); ++rank) {
            overlap.starts.push_back(within(cuts[rank]));
            overlap.bytes.push_back(within(cuts[rank + 1]) - overlap.starts.back());
        }
        move(overlap);
    });
}

// A whole that only the root has is null elsewhere, and has no offsets.
template <typename Byte>
Byte* at(std::span<Byte> bytes, std::size_t offset) {
    return bytes.empty() ? nullptr : bytes.data() + offset;
}

}  // namespace

Cuts cuts_of(std::span<const std::int64_t> lengths, std::size_t unit) {
    Cuts cuts{0};
    for (const std::int64_t length : lengths) {
        cuts.push_back(cuts.back() + (static_cast<std::size_t>(length) * unit));
    }
    return cuts;
}

void all_reduce(const Communicator& ranks, Target elements, const Reducer& reducer) {
    // MPI allocates working space as large as the call, and fresh pages cost more than more calls.
    const std::size_t window = std::min(ranks.window(), std::size_t{8} << 20);
    for_each_window(elements.size(), window, [&](std::size_t offset, int bytes) {
        check(MPI_Allreduce(MPI_IN_PLACE, at(elements, offset), reducer.count_of(bytes),
                            reducer.type(), reducer.operation(), ranks.handle()),
              "MPI_Allreduce");
    });
}

void reduce_scatter(const Communicator& ranks, Source whole, Target part, const Cuts& cuts,
                    const Reducer& reducer) {
    for_each_overlap(ranks, cuts, [&](const Overlap& overlap) {
        std::vector<int> counts = overlap.bytes;
        for (int& count : counts) count = reducer.count_of(count);
        check(
            MPI_Reduce_scatter(at(whole, overlap.in_whole), at(part, overlap.in_part),
                               counts.data(), reducer.type(), reducer.operation(), ranks.handle()),
            "MPI_Reduce_scatter");
    });
}

void all_gather(const Communicator& ranks, Source part, Target whole, const Cuts& cuts) {
    for_each_overlap(ranks, cuts, [&](const Overlap& overlap) {
        check(MPI_Allgatherv(at(part, overlap.in_part), overlap.bytes[ranks.rank()], MPI_BYTE,
                             at(whole, overlap.in_whole), overlap.bytes.data(),
                             overlap.starts.data(), MPI_BYTE, ranks.handle()),
              "MPI_Allgatherv");
    });
}

void gather(const Communicator& ranks, Source part, Target whole, const Cuts& cuts, int root) {
    for_each_overlap(ranks, cuts, [&](const Overlap& overlap) {
        check(MPI_Gatherv(at(part, overlap.in_part), overlap.bytes[ranks.rank()], MPI_BYTE,
                          at(whole, overlap.in_whole), overlap.bytes.data(), overlap.starts.data(),
                          MPI_BYTE, root, ranks.handle()),
              "MPI_Gatherv");
    });
}

void scatter(const Communicator& ranks, Source whole, Target part, const Cuts& cuts, int root) {
    for_each_overlap(ranks, cuts, [&](const Overlap& overlap) {
        check(MPI_Scatterv(at(whole, overlap.in_whole), overlap.bytes.data(), overlap.starts.data(),
                           MPI_BYTE, at(part, overlap.in_part), overlap.bytes[ranks.rank()],
                           MPI_BYTE, root, ranks.handle()),
              "MPI_Scatterv");
    });
}

void broadcast(const Communicator& ranks, Source from, Target to, int root) {
    // MPI has one parameter for both, and only reads it on the root.
    const Target buffer =
        ranks.rank() == root ? Target(const_cast<std::byte*>(from.data()), from.size()) : to;
    for_each_window(buffer.size(), ranks.window(), [&](std::size_t offset, int bytes) {
        check(MPI_Bcast(at(buffer, offset), bytes, MPI_BYTE, root, ranks.handle()), "MPI_Bcast");
    });
}

std::vector<std::int64_t> all_gather(const Communicator& ranks, std::int64_t number) {
    std::vector<std::int64_t> numbers(ranks.size());
    check(MPI_Allgather(&number, 1, MPI_INT64_T, numbers.data(), 1, MPI_INT64_T, ranks.handle()),
          "MPI_Allgather");
    return numbers;
}

std::vector<std::string> all_gather(const Communicator& ranks, std::string_view text) {
    const Cuts cuts = cuts_of(all_gather(ranks, std::ssize(text)), 1);
    std::string whole(cuts.back(), '\0');
    all_gather(ranks, std::as_bytes(std::span(text)), std::as_writable_bytes(std::span(whole)),
               cuts);
    std::vector<std::string> texts;
    texts.reserve(ranks.size());
    for (int rank = 0; rank < ranks.size(); ++rank) {
        texts.push_back(whole.substr(cuts[rank], cuts[rank + 1] - cuts[rank]));
    }
    return texts;
}

void post(const Communicator& ranks, Source bytes, int destination, int tag,
          std::vector<MPI_Request>& requests) {
    for_each_window(bytes.size(), ranks.window(), [&](std::size_t offset, int count) {
        check(MPI_Isend(at(bytes, offset), count, MPI_BYTE, destination, tag, ranks.handle(),
                        &requests.emplace_back(MPI_REQUEST_NULL)),
              "MPI_Isend");
    });
}

bool has_arrived(const Communicator& ranks, int source, int tag) {
    int flag = 0;
    check(MPI_Iprobe(source, tag, ranks.handle(), &flag, MPI_STATUS_IGNORE), "MPI_Iprobe");
    return flag != 0;
}

void receive(const Communicator& ranks, Target bytes, int source, int tag) {
    for_each_window(bytes.size(), ranks.window(), [&](std::size_t offset, int count) {
        check(MPI_Recv(at(bytes, offset), count, MPI_BYTE, source, tag, ranks.handle(),
                       MPI_STATUS_IGNORE),
              "MPI_Recv");
    });
}

}  // namespace keel::distributed::transport
