#include "base/failure.hpp"
#include "distributed/agreement.hpp"
#include "distributed/group_state.hpp"
#include "distributed/reducer.hpp"
#include "distributed/staging.hpp"
#include "distributed/transport.hpp"

#include <keel/distributed.hpp>
#include <keel/elementwise.hpp>
#include <keel/evaluation.hpp>
#include <keel/manipulation.hpp>

#include <deque>
#include <numeric>
#include <optional>

// All that can fail on one rank alone happens in a step of an Agreement, before any element moves.
// Arrays travel with the axis that is cut or joined in front, so that each rank's part is one run.

namespace keel::distributed {
namespace {

Communicator& ranks_of(const Group& group) {
    return *detail::GroupAccess::state(group).ranks;
}

void require_root(int root, const Group& group) {
    if (root >= 0 && root < group.size()) return;
    fail(StatusCode::OutOfRange, "the root is {}, and the group has ranks 0 to {}", root,
         group.size() - 1);
}

std::size_t index_of(Axis axis, const Shape& shape) {
    const std::int64_t index = axis.value() + (axis.value() < 0 ? std::ssize(shape) : 0);
    if (index >= 0 && index < std::ssize(shape)) return static_cast<std::size_t>(index);
    fail(StatusCode::InvalidAxis, "axis {} is out of range for shape {}", axis.value(), shape);
}

Array to_front(const Array& x, Axis axis) {
    return moveaxis(x, {index_of(axis, x.shape())}, {0});
}

Array from_front(const Array& x, Axis axis) {
    return moveaxis(x, {0}, {axis.value()});
}

/// A whole, of which each rank has a part along one axis.
class Partition {
public:
    /// `shape` is right but for that axis.
    Partition(const Shape& shape, Axis axis, std::vector<std::int64_t> lengths)
        : lengths_(std::move(lengths)) {
        const std::size_t index = index_of(axis, shape);
        for (std::size_t each = 0; each < shape.size(); ++each) {
            if (each != index) slice_.push_back(shape[each]);
        }
    }

    static Partition even(const Shape& shape, Axis axis, int ranks) {
        const std::int64_t length = shape[index_of(axis, shape)];
        std::vector<std::int64_t> lengths(ranks, length / ranks);
        for (std::int64_t rank = 0; rank < length % ranks; ++rank) ++lengths[rank];
        return {shape, axis, std::move(lengths)};
    }

    // With the axis in front.
    Shape part(int rank) const { return with_length(lengths_[rank]); }
    Shape whole() const { return with_length(std::reduce(lengths_.begin(), lengths_.end())); }

    transport::Cuts cuts(DType dtype) const {
        return transport::cuts_of(lengths_, bytes_of(with_length(1), dtype));
    }

private:
    Shape with_length(std::int64_t length) const {
        Shape shape = slice_;
        shape[0] = length;
        return shape;
    }

    Shape slice_{1};
    std::vector<std::int64_t> lengths_;
};

/// One array of an all_reduce. Making it is a step of the agreement.
class Contribution {
public:
    Contribution(Agreement& agreement, const Array& x, const Group& group) : x_(x) {
        require_sendable(x);
        agreement.describe(x);
        const Reduction reduction = *agreement.call().reduction;
        const DType dtype = working_dtype(reduction, x.dtype());
        // A job of one, which is the usual way to use one GPU, should not pay for transfers.
        if (group.size() == 1) {
            eval(x);
            return;
        }
        reducer_.emplace(reduction, dtype);
        elements_.emplace(astype(x, dtype));
    }

    void combine(const Communicator& ranks) const {
        if (elements_) transport::all_reduce(ranks, elements_->bytes(), *reducer_);
    }
    Array result() { return elements_ ? astype(elements_->finish(), x_.dtype()) : x_; }

private:
    Array x_;
    std::optional<Reducer> reducer_;
    std::optional<Landing> elements_;
};

// The first step of broadcast and scatter, in which the others learn the root's dtype and shape.
std::optional<ReadGuard> offer_from_root(Agreement& agreement, const Array& x, const Group& group,
                                         std::optional<Axis> axis) {
    const Call& call = agreement.call();
    std::optional<ReadGuard> elements;
    agreement.after([&] {
        require_root(*call.root, group);
        const bool is_root = group.rank() == call.root;
        if (is_root) require_sendable(x);
        if (x.valid()) agreement.describe(x);
        if (is_root) elements.emplace(axis ? to_front(x, *axis) : x);
    });
    return elements;
}

Session destination_of(const Array& x, const Group& group) {
    return x.valid() ? x.session() : group.session();
}

// Gives the whole to the root, or without one to all.
Array join(const Array& x, const Group& group, Axis axis, std::optional<int> root) {
    Communicator& ranks = ranks_of(group);
    Agreement agreement(ranks, {.collective = root ? Collective::Gather : Collective::AllGather,
                                .root = root,
                                .lengths_may_differ = true});
    std::optional<ReadGuard> part;
    Shape shape;
    agreement.after([&] {
        if (root) require_root(*root, group);
        require_sendable(x);
        agreement.describe(x);
        const Array with_axis = x.ndim() == 0 ? ravel(x) : x;
        shape = with_axis.shape();
        agreement.call().axis = index_of(axis, shape);
        part.emplace(to_front(with_axis, axis));
    });

    const Partition partition(shape, axis, transport::all_gather(ranks, part->view().shape[0]));
    std::optional<Landing> whole;
    agreement.after([&] {
        if (!root || root == group.rank()) whole.emplace(partition.whole(), x.dtype(), x.session());
    });

    const transport::Target target = whole ? whole->bytes() : transport::Target();
    if (root) {
        transport::gather(ranks, bytes_of(*part), target, partition.cuts(x.dtype()), *root);
    } else {
        transport::all_gather(ranks, bytes_of(*part), target, partition.cuts(x.dtype()));
    }
    return whole ? from_front(whole->finish(), axis) : Array();
}

}  // namespace

Array all_reduce(const Array& x, const Group& group, const ReductionOptions& options) {
    Communicator& ranks = ranks_of(group);
    Agreement agreement(ranks, {Collective::AllReduce, options.reduction});
    std::optional<Contribution> own;
    agreement.after([&] { own.emplace(agreement, x, group); });
    own->combine(ranks);
    return own->result();
}

std::vector<Array> all_reduce(const std::vector<Array>& arrays, const Group& group,
                              const ReductionOptions& options) {
    Communicator& ranks = ranks_of(group);
    Agreement agreement(ranks, {.collective = Collective::AllReduceList,
                                .reduction = options.reduction,
                                .arrays = arrays.size()});
    agreement.after([&] {
        name_of(options.reduction);
        for (const Array& x : arrays) require_sendable(x);
        eval(arrays);
    });
    std::deque<Contribution> own;
    for (const Array& x : arrays) {
        agreement.call().index = own.size();
        agreement.after([&] { own.emplace_back(agreement, x, group); });
    }

    for (const Contribution& each : own) each.combine(ranks);
    std::vector<Array> results;
    results.reserve(own.size());
    for (Contribution& each : own) results.push_back(each.result());
    return results;
}

Array reduce_scatter(const Array& x, const Group& group, Axis axis,
                     const ReductionOptions& options) {
    Communicator& ranks = ranks_of(group);
    Agreement agreement(ranks,
                        {.collective = Collective::ReduceScatter, .reduction = options.reduction});
    std::optional<Reducer> reducer;
    std::optional<ReadGuard> whole;
    std::optional<Landing> part;
    transport::Cuts cuts;
    agreement.after([&] {
        require_sendable(x);
        agreement.describe(x);
        const DType dtype = working_dtype(options.reduction, x.dtype());
        agreement.call().axis = index_of(axis, x.shape());
        const Partition partition = Partition::even(x.shape(), axis, group.size());
        cuts = partition.cuts(dtype);
        reducer.emplace(options.reduction, dtype);
        whole.emplace(astype(to_front(x, axis), dtype));
        part.emplace(partition.part(group.rank()), dtype, x.session());
    });
    transport::reduce_scatter(ranks, bytes_of(*whole), part->bytes(), cuts, *reducer);
    return astype(from_front(part->finish(), axis), x.dtype());
}

Array all_gather(const Array& x, const Group& group, Axis axis) {
    return join(x, group, axis, std::nullopt);
}

Array gather(const Array& x, const Group& group, Axis axis, const RootOptions& options) {
    return join(x, group, axis, options.root);
}

Array broadcast(const Array& x, const Group& group, const RootOptions& options) {
    Communicator& ranks = ranks_of(group);
    Agreement agreement(ranks, {.collective = Collective::Broadcast, .root = options.root});
    const std::optional<ReadGuard> original = offer_from_root(agreement, x, group, std::nullopt);
    const Call& call = agreement.call();
    std::optional<Landing> copy;
    agreement.after([&] {
        if (!original) copy.emplace(*call.shape, *call.dtype, destination_of(x, group));
    });
    transport::broadcast(ranks, original ? bytes_of(*original) : transport::Source(),
                         copy ? copy->bytes() : transport::Target(), options.root);
    return copy ? copy->finish() : x;
}

Array scatter(const Array& x, const Group& group, Axis axis, const RootOptions& options) {
    Communicator& ranks = ranks_of(group);
    Agreement agreement(ranks, {.collective = Collective::Scatter, .root = options.root});
    const std::optional<ReadGuard> whole = offer_from_root(agreement, x, group, axis);
    Call& call = agreement.call();
    std::optional<Landing> part;
    transport::Cuts cuts;
    agreement.after([&] {
        call.axis = index_of(axis, *call.shape);
        const Partition partition = Partition::even(*call.shape, axis, group.size());
        cuts = partition.cuts(*call.dtype);
        part.emplace(partition.part(group.rank()), *call.dtype, destination_of(x, group));
    });
    transport::scatter(ranks, whole ? bytes_of(*whole) : transport::Source(), part->bytes(), cuts,
                       options.root);
    return from_front(part->finish(), axis);
}

void barrier(const Group& group) {
    Agreement(ranks_of(group), {Collective::Barrier}).after([&] { group.session().synchronize(); });
}

}  // namespace keel::distributed
