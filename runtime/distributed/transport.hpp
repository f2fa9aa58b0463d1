#pragma once

#include "distributed/communicator.hpp"
#include "distributed/reducer.hpp"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// MPI's calls on host memory of any size. The ranks must have agreed on the sizes, and hold the
// communicator's turn.

namespace keel::distributed::transport {

using Source = std::span<const std::byte>;
using Target = std::span<std::byte>;

/// Where each rank's part of a whole begins, in bytes, and then where the last one ends.
using Cuts = std::vector<std::size_t>;
Cuts cuts_of(std::span<const std::int64_t> lengths, std::size_t unit);

void all_reduce(const Communicator& ranks, Target elements, const Reducer& reducer);
void reduce_scatter(const Communicator& ranks, Source whole, Target part, const Cuts& cuts,
                    const Reducer& reducer);
void all_gather(const Communicator& ranks, Source part, Target whole, const Cuts& cuts);

// The whole is empty except on the root.
void gather(const Communicator& ranks, Source part, Target whole, const Cuts& cuts, int root);
void scatter(const Communicator& ranks, Source whole, Target part, const Cuts& cuts, int root);

/// The root gives `from`, and the others give `to`.
void broadcast(const Communicator& ranks, Source from, Target to, int root);

/// Each rank's number, or text. These need no agreement.
std::vector<std::int64_t> all_gather(const Communicator& ranks, std::int64_t number);
std::vector<std::string> all_gather(const Communicator& ranks, std::string_view text);

/// Starts to send, and adds to `requests` what must finish before the bytes may change.
void post(const Communicator& ranks, Source bytes, int destination, int tag,
          std::vector<MPI_Request>& requests);
bool has_arrived(const Communicator& ranks, int source, int tag);
void receive(const Communicator& ranks, Target bytes, int source, int tag);

}  // namespace keel::distributed::transport
