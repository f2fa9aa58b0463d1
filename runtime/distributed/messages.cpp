#include "base/failure.hpp"
#include "base/try.hpp"
#include "distributed/group_state.hpp"
#include "distributed/inbox.hpp"
#include "distributed/mpi_status.hpp"
#include "distributed/staging.hpp"
#include "distributed/transport.hpp"

#include <keel/distributed.hpp>
#include <keel/evaluation.hpp>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace keel::distributed {
namespace {

constexpr std::size_t most_bytes_under_way = std::size_t{256} << 20;

void require_address(std::string_view function, std::string_view role, int rank, int tag,
                     const Group& group) {
    constexpr int largest_tag = 32767;  // What every MPI allows.
    if (rank < 0 || rank >= group.size()) {
        fail(StatusCode::OutOfRange, "{}: the {} is {}, and the group has ranks 0 to {}", function,
             role, rank, group.size() - 1);
    }
    if (tag < 0 || tag > largest_tag) {
        fail(StatusCode::OutOfRange, "{}: the tag is {}, and must be from 0 to {}", function, tag,
             largest_tag);
    }
}

// Runs a step of send(), and gives its failure in the words that both ends get.
template <typename Step>
Status sending(const Array& x, int rank, const Step& step) {
    const Status status = catching([&] {
        require_sendable(x);
        step();
        return Status();
    });
    return status.ok() ? status : in_context(fmt::format("send: on rank {}", rank), status);
}

/// An array, or the reason why there is none, in memory that lasts until it has left.
struct Letter {
    Envelope envelope;
    std::optional<ReadGuard> elements;
    std::string failure;

    transport::Source contents() const {
        return elements ? bytes_of(*elements) : std::as_bytes(std::span(failure));
    }
};

Status send_to_other(const Array& x, Communicator& ranks, int destination,
                     const SendOptions& options) {
    std::unique_lock turn = ranks.take_turn_when(
        "send", [&] { return ranks.outbox().bytes() <= most_bytes_under_way; });
    const auto letter = std::make_shared<Letter>();
    Envelope& envelope = letter->envelope;
    Status status = sending(x, ranks.rank(), [&] { letter->elements.emplace(x); });
    if (status.ok()) {
        envelope.dtype = static_cast<std::int64_t>(x.dtype());
        envelope.ndim = x.ndim();
        std::ranges::copy(x.shape(), envelope.sizes.begin());
    } else {
        letter->failure = encode(status);
        envelope.failure_bytes = std::ssize(letter->failure);
    }

    std::vector<MPI_Request>& requests =
        ranks.outbox().add(letter, sizeof(Letter) + letter->contents().size()).requests;
    transport::post(ranks, std::as_bytes(std::span(&envelope, 1)), destination, options.tag,
                    requests);
    transport::post(ranks, letter->contents(), destination, options.tag, requests);
    ranks.count_sent();
    ranks.outbox().sweep();
    turn.unlock();
    // The outbox lets go of a letter when it has left.
    if (options.wait) turn = ranks.take_turn_when("send", [&] { return letter.use_count() == 1; });
    return status;
}

Status send_to_self(const Array& x, detail::GroupState& state, int tag) {
    const std::unique_lock turn = state.ranks->take_turn("send");
    Status status = sending(x, state.ranks->rank(), [&] { eval(x); });
    state.inbox.from_self[tag].push_back(status.ok() ? Result<Array>(x) : status);
    state.ranks->count_sent();
    return status;
}

// Each step is remembered, so after a lack of memory the next call goes on from there.
Result<Array> receive_from_other(detail::GroupState& state, int source, int tag) {
    const Communicator& ranks = *state.ranks;
    const auto [place, is_new] = state.inbox.arrivals.try_emplace({source, tag});
    auto& [envelope, elements] = place->second;
    if (is_new) {
        transport::receive(ranks, std::as_writable_bytes(std::span(&envelope, 1)), source, tag);
    }
    if (envelope.failure_bytes > 0) {
        std::string text(static_cast<std::size_t>(envelope.failure_bytes), '\0');
        transport::receive(ranks, std::as_writable_bytes(std::span(text)), source, tag);
        state.inbox.arrivals.erase(place);
        return decode_failure(text);
    }
    if (!elements) {
        elements.emplace(std::span(envelope.sizes).first(static_cast<std::size_t>(envelope.ndim)),
                         static_cast<DType>(envelope.dtype), state.session);
        transport::receive(ranks, elements->bytes(), source, tag);
    }
    Array array = elements->finish();
    state.inbox.arrivals.erase(place);
    return array;
}

Result<Array> receive_from_self(detail::GroupState& state, int tag) {
    std::deque<Result<Array>>& queue = state.inbox.from_self[tag];
    if (queue.empty()) {
        fail(StatusCode::InvalidArgument,
             "receive: rank {} would wait for itself, and has sent itself nothing with tag {}",
             state.ranks->rank(), tag);
    }
    Result<Array> next = queue.front() ? queue.front()->to(state.session) : queue.front();
    queue.pop_front();
    return next;
}

}  // namespace

void send(const Array& x, const Group& group, int destination, const SendOptions& options) {
    require_address("send", "destination", destination, options.tag, group);
    detail::GroupState& state = detail::GroupAccess::state(group);
    throw_if_failed(destination == group.rank()
                        ? send_to_self(x, state, options.tag)
                        : send_to_other(x, *state.ranks, destination, options));
}

Array receive(const Group& group, int source, const ReceiveOptions& options) {
    require_address("receive", "source", source, options.tag, group);
    detail::GroupState& state = detail::GroupAccess::state(group);
    const std::unique_lock turn = state.ranks->take_turn_when("receive", [&] {
        return source == group.rank() || state.inbox.arrivals.contains({source, options.tag}) ||
               transport::has_arrived(*state.ranks, source, options.tag);
    });
    Result<Array> next = source == group.rank() ? receive_from_self(state, options.tag)
                                                : receive_from_other(state, source, options.tag);
    state.ranks->count_received();
    return *std::move(next);
}

}  // namespace keel::distributed
