#include "dispatch/slice_write.hpp"

#include "dispatch/margins.hpp"

#include <utility>

namespace keel::graph {
namespace {

// Where indices decide what is read or written, it may be anything.
bool may_see(const Node& reader, const Node& update) {
    return !reader.is<View>() || !update.is<Update>() ||
           may_overlap(update.shape(), {reader.shape(), reader.as<View>().layout},
                       {update.input(1).shape(), update.as<Update>().layout});
}

// A gather can be stored ahead of its turn only if its positions come from a short graph with no
// write, which could be this very one, and no product, which must be planned. Appends its nodes.
bool collect_positions(const Node& gather, std::vector<NodeRef>& nodes) {
    constexpr std::size_t longest = 256;
    std::size_t next = nodes.size();
    const std::size_t limit = next + longest;
    for (nodes.emplace_back(gather.input(1)); next < nodes.size(); ++next) {
        const Node& node = *nodes[next];
        if (node.is<Update>() || node.is<Scatter>() || node.is<Matmul>() || next == limit)
            return false;
        nodes.insert(nodes.end(), node.inputs().begin(), node.inputs().end());
    }
    return true;
}

}  // namespace

bool reads_what_it_writes(const Node& base, const Launch& write) {
    const Shape& extents = write.arguments.extents;
    const kernels::Binding& output = write.arguments.outputs[0];
    for (std::size_t i = 0; i < write.sources.size(); ++i) {
        if (write.sources[i] != &base) continue;
        const kernels::Binding& input = write.arguments.inputs[i];
        if (output.size > 0 || input.size > 0) return true;  // Indexed.
        if (input.offset == output.offset && input.strides == output.strides) continue;
        const Layout read{input.strides, input.offset};
        const Layout written{output.strides, output.offset};
        if (may_overlap(base.shape(), {extents, read}, {extents, written})) return true;
    }
    return false;
}

std::optional<InPlaceWrite> plan_in_place_write(Node& update, const Launch& write,
                                                const Liveness& liveness) {
    const Node& base = update.input(0);
    Node& value = update.input(1);
    if (!base.owns_buffer()) return std::nullopt;
    // That takes one pass, where storing the value and copying it back takes two.
    if (margins_of(update) && reads_what_it_writes(base, write)) return std::nullopt;

    std::vector<NodeRef> views = base.views();
    std::erase_if(views, [&](const NodeRef& view) { return liveness.dies(*view); });
    const auto view_count = static_cast<std::int64_t>(views.size());
    if (base.references() != liveness.released_references(base) + view_count) return std::nullopt;

    InPlaceWrite plan;
    std::int64_t copied = 0;
    for (NodeRef& view : views) {
        const bool sees_write = may_see(*view, update);
        if (sees_write) copied += view->size();
        if (copied >= base.size()) return std::nullopt;
        if (view->is<Gather>() && !collect_positions(*view, plan.kept)) return std::nullopt;
        // A view that is held for long is cheaper copied once than looked at by every write.
        const bool has_stayed = ++view->marks().moves > 16 + view->size() / 256;
        (sees_write || has_stayed ? plan.store_first : plan.untouched_views)
            .push_back(std::move(view));
    }
    if (plan.store_first.empty() && reads_what_it_writes(base, write)) {
        if (value.size() >= base.size()) return std::nullopt;
        // Once a Scatter's values are stored, it can only be its positions.
        plan.store_first.emplace_back(value.is<Data>() ? *update.inputs().back() : value);
    }
    return plan;
}

}  // namespace keel::graph
