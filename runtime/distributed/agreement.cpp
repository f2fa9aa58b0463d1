#include "distributed/agreement.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"
#include "distributed/mpi_status.hpp"
#include "distributed/reducer.hpp"
#include "distributed/transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

namespace keel::distributed {
namespace {

using Ballot = Communicator::Ballot;

std::string_view name_of(Collective collective) {
    constexpr std::array names{"Group",  "all_reduce", "all_reduce", "reduce_scatter", "all_gather",
                               "gather", "broadcast",  "scatter",    "barrier"};
    return names.at(static_cast<std::size_t>(collective));
}

// A ballot holds the lowest rank that has failed, and then each term as itself and its complement.
// So the count gives a term's largest and smallest value, in one message whatever the group's size.
constexpr std::size_t failure_field = Communicator::leaver_field + 1;

enum Term : std::uint8_t { Which, How, Root, Along, Arrays, Type, Rank, FirstSize };
constexpr std::array topics{"operation",        "reduction", "root", "axis",
                            "number of arrays", "dtype",     "shape"};
constexpr std::size_t terms = FirstSize + max_ndim;

constexpr std::size_t field_of(std::size_t term) {
    return failure_field + 1 + (2 * term);
}
static_assert(field_of(terms) <= Ballot().size());

Ballot ballot_for(const Call& call) {
    Ballot ballot;
    ballot.fill(Communicator::abstention);
    const auto state = [&](std::size_t term, const auto& value) {
        if (!value) return;
        ballot[field_of(term)] = static_cast<std::int64_t>(*value);
        ballot[field_of(term) + 1] = ~ballot[field_of(term)];
    };
    state(Which, std::optional(call.collective));
    state(How, call.reduction);
    state(Root, call.root);
    state(Along, call.axis);
    state(Arrays, call.arrays);
    state(Type, call.dtype);
    if (!call.shape) return ballot;
    state(Rank, std::optional(call.shape->size()));
    for (std::size_t axis = 0; axis < call.shape->size(); ++axis) {
        if (call.lengths_may_differ && axis == call.axis) continue;
        state(FirstSize + axis, std::optional((*call.shape)[axis]));
    }
    return ballot;
}

bool is_stated(const Ballot& count, std::size_t term) {
    return count[field_of(term)] != Communicator::abstention;
}

std::optional<std::string_view> disputed_topic(const Ballot& count) {
    for (std::size_t term = 0; term < terms; ++term) {
        if (is_stated(count, term) && count[field_of(term)] != ~count[field_of(term) + 1]) {
            return topics.at(std::min<std::size_t>(term, Rank));
        }
    }
    return std::nullopt;
}

void learn_array(Call& call, const Ballot& count) {
    if (call.shape || !is_stated(count, Rank)) return;
    call.dtype = static_cast<DType>(count[field_of(Type)]);
    Shape& shape = call.shape.emplace();
    while (std::ssize(shape) < count[field_of(Rank)]) {
        shape.push_back(count[field_of(FirstSize + shape.size())]);
    }
}

// As in "all_reduce(float32 (3, 4), sum)".
std::string to_string(const Call& call) {
    std::vector<std::string> arguments;
    if (call.shape) arguments.push_back(fmt::format("{} {}", *call.dtype, *call.shape));
    if (call.index) {
        arguments.push_back(fmt::format("at index {} of a list", *call.index));
    } else if (call.arrays) {
        arguments.push_back(fmt::format("a list of {}", *call.arrays));
    }
    if (call.axis) arguments.push_back(fmt::format("axis {}", *call.axis));
    if (call.reduction) arguments.emplace_back(name_of(*call.reduction));
    if (call.root) arguments.push_back(fmt::format("root {}", *call.root));
    return fmt::format("{}({})", name_of(call.collective), fmt::join(arguments, ", "));
}

// As in "rank 1 calls", or "ranks 0, 2, 3, 4 and 60 more call".
std::string who_calls(std::span<const int> ranks) {
    constexpr std::size_t most_named = 4;
    if (ranks.size() == 1) return fmt::format("rank {} calls", ranks[0]);
    const bool names_all = ranks.size() <= most_named + 1;
    const std::span named = ranks.first(names_all ? ranks.size() - 1 : most_named);
    return fmt::format("ranks {} and {} call", fmt::join(named, ", "),
                       names_all ? std::to_string(ranks.back())
                                 : fmt::format("{} more", ranks.size() - most_named));
}

}  // namespace

Agreement::Agreement(Communicator& ranks, Call call)
    : ranks_(ranks), call_(std::move(call)), turn_(ranks.take_turn(name_of(call_.collective))) {}

void Agreement::describe(const Array& x) {
    call_.dtype = x.dtype();
    call_.shape = x.shape();
}

void Agreement::after(FunctionRef<void()> step) {
    const Status own = catching([&] {
        step();
        return Status();
    });
    Ballot count = ballot_for(call_);
    if (!own.ok()) count[failure_field] = -ranks_.rank();
    if (const std::optional<int> leaver = ranks_.vote(count)) {
        throw Error(
            {StatusCode::CommunicationError,
             fmt::format("{}: rank {} has left the group", name_of(call_.collective), *leaver),
             "Its own output may say why."});
    }
    if (count[failure_field] != Communicator::abstention) {
        fail_with_rank(static_cast<int>(-count[failure_field]), own);
    }
    if (const std::optional<std::string_view> topic = disputed_topic(count)) fail_over(*topic);
    learn_array(call_, count);
}

void Agreement::fail_with_rank(int rank, const Status& own) const {
    const std::string context = fmt::format("{}: on rank {}", name_of(call_.collective), rank);
    const std::string text = rank == ranks_.rank() ? encode(in_context(context, own)) : "";
    throw Error(decode_failure(transport::all_gather(ranks_, text)[rank]));
}

void Agreement::fail_over(std::string_view topic) const {
    std::vector<std::pair<std::string, std::vector<int>>> parties;
    int rank = 0;
    for (const std::string& call : transport::all_gather(ranks_, to_string(call_))) {
        auto party = std::ranges::find(parties, call, [](const auto& each) { return each.first; });
        if (party == parties.end()) party = parties.insert(party, {call, {}});
        party->second.push_back(rank++);
    }

    constexpr std::size_t most_shown = 8;
    std::string message = fmt::format("the ranks disagree on the {}:", topic);
    for (const auto& [call, ranks] :
         std::span(parties).first(std::min(parties.size(), most_shown))) {
        message += fmt::format("\n  {} {}", who_calls(ranks), call);
    }
    if (parties.size() > most_shown) {
        message += fmt::format("\n  and {} more ways", parties.size() - most_shown);
    }
    fail(topic == topics[Type] ? StatusCode::InvalidType : StatusCode::InvalidArgument, "{}",
         message);
}

}  // namespace keel::distributed
