#include "dispatch/kernel_builder.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/planner.hpp"
#include "kernels/combiner.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace keel::graph {

using kernels::KernelKind;
using kernels::Opcode;
using kernels::ValueId;

void KernelBuilder::build(std::span<Node* const> nodes) {
    start(nodes[0]->shape());
    may_reduce_ = nodes.size() == 1 && (nodes[0]->is<Reduce>() || may_follow_reduction(*nodes[0]));
    for (Node* node : nodes) {
        program_->results.push_back(lower(*node, true));
        add_output(node->dtype(), maps_[0]);
    }
    if (reduction_ != nullptr) build_reduction();
    finish();
}

void KernelBuilder::build_write(Node& value, const Layout& destination) {
    start(value.shape());
    program_->results.push_back(lower(value, false));
    add_output(value.dtype(), destination);
    finish();
}

void KernelBuilder::build_along_axis(Node& node) {
    const bool is_scan = node.is<Scan>();
    const std::size_t axis = is_scan ? node.as<Scan>().axis : node.as<Sort>().axis;
    Shape extents = node.shape();
    Layout map = dense_layout(extents);
    for (Dims* dims : {&extents, &map.strides}) {
        std::rotate(dims->begin() + axis, dims->begin() + axis + 1, dims->end());
    }
    start(extents);
    launch_.kernel.kind = is_scan ? KernelKind::Scan : KernelKind::Sort;
    if (is_scan) launch_.kernel.combiner = node.as<Scan>().combiner;
    launch_.arguments.reduced_rank = 1;
    maps_[0] = map;
    program_->results.push_back(lower(node.input(0), false));
    add_output(node.dtype(), map);
    finish();
}

void KernelBuilder::build_scatter(Node& node) {
    start(node.input(1).shape());
    launch_.kernel.kind = KernelKind::Scatter;
    launch_.kernel.combiner = node.as<Scatter>().combiner;
    program_->results.push_back(lower(node.input(2), false));
    program_->results.push_back(lower(node.input(1), false));
    add_output(node.dtype(), {});
    launch_.kernel.outputs.back().access = kernels::Access::Indexed;
    launch_.arguments.outputs.back().size = node.size();
    finish();
}

bool KernelBuilder::build_rows(const RowSpace& space, std::span<Node* const> nodes) {
    start(space.extents());
    rows_ = &space;
    launch_.kernel.kind = KernelKind::Rows;
    launch_.arguments.reduced_rank = space.row_rank();
    for (Node* node : nodes) {
        const RowSpace::Fit fit = space.fit(*node);
        for (std::int64_t part = 0; part < fit.parts; ++part) {
            const Layout map = space.map(fit, part);
            program_->results.push_back(lower(*node, true, intern(map)));
            add_output(node->dtype(), map);
        }
    }
    if (!obstacles_.empty() || argument_count() > max_arguments_) return false;
    launch_.canonicalize(0);
    return !launch_.reads_across_rows();
}

void KernelBuilder::also_store_reduction() {
    launch_.kernel.finish.results.push_back(reduced_value_);
    launch_.kernel.outputs.push_back({reduction_->dtype(), kernels::Access::Dense});
    launch_.arguments.outputs.push_back(launch_.arguments.outputs.front());
}

void KernelBuilder::start(const Shape& extents) {
    ++stamp_;
    launch_.reset(KernelKind::Map);
    launch_.arguments.extents = extents;
    program_ = &launch_.kernel.body;
    maps_.clear();
    maps_.push_back(dense_layout(extents));
    stack_.clear();
    obstacles_.clear();
    fused_.clear();
    rows_ = nullptr;
    may_reduce_ = false;
    reduction_ = nullptr;
    finish_inputs_ = 0;
    complex_operands_ = 0;
    cut_ = nullptr;
    cut_arguments_ = 0;
}

// What has been built so far turns out to be the program that follows a reduction.
void KernelBuilder::build_reduction() {
    const auto& reduce = reduction_->as<Reduce>();
    Node& operand = reduction_->input(0);
    launch_.kernel.kind = KernelKind::Reduce;
    launch_.kernel.combiner = reduce.combiner;
    std::swap(launch_.kernel.body, launch_.kernel.finish);
    finish_inputs_ = launch_.sources.size();

    // The index space becomes the result's axes, followed by the reduced ones.
    const Dims dense = dense_layout(operand.shape()).strides;
    const bool keeps_axes = reduction_->shape().size() == dense.size();
    Layout map;
    for (std::size_t axis = 0; axis < dense.size(); ++axis) {
        if (!reduce.axes[axis] || keeps_axes) map.strides.push_back(dense[axis]);
    }
    for (std::size_t axis = 0; axis < dense.size(); ++axis) {
        if (!reduce.axes[axis]) continue;
        launch_.arguments.extents.push_back(operand.shape()[axis]);
        map.strides.push_back(dense[axis]);
    }
    launch_.arguments.reduced_rank = reduce.axes.count();

    ++stamp_;
    maps_.assign(1, map);
    program_->results.push_back(lower(operand, false));
}

void KernelBuilder::add_output(DType dtype, const Layout& layout) {
    launch_.add_output(dtype, layout);
    if (is_complex(dtype)) ++complex_operands_;
}

void KernelBuilder::finish() {
    // One argument stays free for also_store_reduction().
    if (obstacles_.empty() && argument_count() >= max_arguments_ && cut_ != nullptr) {
        obstruct(*cut_);
    }
    if (obstacles_.empty()) launch_.canonicalize(finish_inputs_);
}

ValueId KernelBuilder::lower(Node& root, bool is_output, int root_map) {
    enter(root, root_map, nullptr, is_output);
    while (!stack_.empty()) {
        const Visit& visit = stack_.back();
        Node& node = *visit.node;
        if (visit.next_input == visit.input_count) {
            leave();
        } else if (node.is<Reduce>()) {
            enter_terms(visit);
        } else if (node.is<Gather>() && visit.next_input == 0) {
            const ValueId table = add_table(node.input(0));
            stack_.back().values[stack_.back().next_input++] = table;
        } else if (!node.is<View>()) {
            enter(node.input(visit.next_input), visit.map, visit.viewed, false);
        } else if (const std::optional<Layout> map =
                       compose(launch_.arguments.extents, maps_[visit.map], node.shape(),
                               node.as<View>().layout)) {
            enter(node.input(0), intern(*map), &node.input(0), false);
        } else {
            // The first map composes with any view, so there is a view above, and it can read
            // its source once that is dense.
            deliver(node.input(0), -1, obstruct(*visit.viewed));
        }
    }
    return result_;
}

void KernelBuilder::enter(Node& node, int map, Node* viewed, bool is_output) {
    const Marks& marks = node.marks();
    const bool may_fuse = marks.plan.need != Need::Dense || is_output || rows_ != nullptr;
    if (marks.build.stamp == stamp_ && (marks.build.map == map || node.is<Constant>())) {
        deliver(node, map, marks.build.value);
    } else if (is_stored(node)) {
        deliver(node, map, load(node, map));
    } else if (may_fuse && node.is<Constant>()) {
        const auto number = static_cast<ValueId>(launch_.kernel.scalars.size());
        launch_.kernel.scalars.push_back(node.dtype());
        launch_.arguments.scalars.push_back(node.as<Constant>().bits);
        deliver(node, map, emit(Opcode::Scalar, node.dtype(), {number}));
    } else if (may_fuse && node.is<Iota>()) {
        const auto number = static_cast<ValueId>(launch_.add_input(nullptr, int64, maps_[map]));
        deliver(node, map, emit(Opcode::Position, int64, {number}));
    } else if (may_fuse && (node.is<Elementwise>() || node.is<View>() || node.is<Gather>())) {
        stack_.push_back({&node, map, viewed, argument_count(), node.inputs().size()});
    } else if (rows_ != nullptr && node.is<Reduce>()) {
        enter_reduction(node, map, viewed);
    } else if (may_fuse && node.is<Reduce>() && may_reduce_ && viewed == nullptr) {
        may_reduce_ = false;
        reduction_ = &node;
        reduced_value_ = emit(Opcode::Reduced, node.dtype());
        deliver(node, map, reduced_value_);
    } else {
        deliver(node, map, obstruct(node));
    }
}

// A Rows kernel can compute a reduction only for the row, or the point, that it is at.
void KernelBuilder::enter_reduction(Node& node, int map, Node* viewed) {
    const bool of_rows = rows_->combines_rows(node);
    const RowSpace::Fit fit = rows_->fit(node);
    if ((of_rows || rows_->combines_parts(node)) &&
        maps_[map] == rows_->map(fit, maps_[map].offset / fit.part_stride)) {
        const std::int64_t inputs = of_rows ? 1 : rows_->fit(node.input(0)).parts;
        stack_.push_back({&node, map, viewed, argument_count(), static_cast<std::size_t>(inputs)});
    } else {
        deliver(node, map, obstruct(node));
    }
}

void KernelBuilder::enter_terms(const Visit& visit) {
    Node& terms = visit.node->input(0);
    // Either the node's own part, or the next of those that it combines: the other is 0.
    const std::int64_t part = maps_[visit.map].offset / rows_->fit(*visit.node).part_stride +
                              static_cast<std::int64_t>(visit.next_input);
    enter(terms, intern(rows_->map(rows_->fit(terms), part)), visit.viewed, false);
}

ValueId KernelBuilder::combine(const Visit& visit) {
    const kernels::Combiner combiner = visit.node->as<Reduce>().combiner;
    const DType dtype = visit.node->dtype();
    auto values = visit.values;
    if (visit.input_count == 1) return emit(kernels::row_opcode(combiner), dtype, {values[0]});
    for (std::size_t width = 1; width < visit.input_count; width *= 2) {
        for (std::size_t i = 0; i + width < visit.input_count; i += 2 * width) {
            values[i] = emit(kernels::opcode_of(combiner), dtype, {values[i], values[i + width]});
        }
    }
    return values[0];
}

void KernelBuilder::leave() {
    const Visit visit = stack_.back();
    stack_.pop_back();
    Node& node = *visit.node;
    fused_.push_back(&node);
    if (node.is<View>() || node.is<Reduce>()) {
        deliver(node, visit.map, node.is<View>() ? visit.values[0] : combine(visit));
        return;
    }
    const std::size_t arguments = argument_count() - visit.arguments_before;
    if (node.marks().plan.need == Need::Nothing && arguments >= cut_arguments_ &&
        arguments + 2 <= max_arguments_) {
        cut_ = &node;
        cut_arguments_ = arguments;
    }
    const auto& values = visit.values;
    deliver(node, visit.map,
            node.is<Gather>() ? emit(Opcode::Gather, node.dtype(), {values[1], values[0]})
                              : emit(node.as<Elementwise>().opcode, node.dtype(),
                                     {values[0], values[1], values[2]}));
}

// Hands a node's value to the node that is waiting for it.
void KernelBuilder::deliver(Node& node, int map, ValueId value) {
    node.marks().build = {stamp_, map, value};
    if (stack_.empty()) {
        result_ = value;
    } else {
        Visit& user = stack_.back();
        user.values[user.next_input++] = value;
    }
}

ValueId KernelBuilder::emit(Opcode opcode, DType dtype, std::array<ValueId, 3> operands) {
    // The budget keeps graphs far smaller than this.
    if (program_->code.size() >= std::numeric_limits<ValueId>::max()) {
        fail(StatusCode::Internal, "a fused kernel has too many instructions");
    }
    program_->code.push_back({opcode, dtype, operands});
    return static_cast<ValueId>(program_->code.size() - 1);
}

ValueId KernelBuilder::load(Node& node, int map) {
    // The node's mark remembers one map only, but this program may have loaded it by this one too.
    if (node.marks().build.stamp == stamp_) {
        for (std::size_t value = 0; value < program_->code.size(); ++value) {
            const kernels::Instruction& earlier = program_->code[value];
            if (earlier.opcode != Opcode::Load) continue;
            const kernels::Binding& binding = launch_.arguments.inputs[earlier.operands[0]];
            if (launch_.sources[earlier.operands[0]] == &node &&
                binding.offset == maps_[map].offset && binding.strides == maps_[map].strides) {
                return static_cast<ValueId>(value);
            }
        }
    }
    const auto number = static_cast<ValueId>(launch_.add_input(&node, node.dtype(), maps_[map]));
    if (is_complex(node.dtype())) ++complex_operands_;
    return emit(Opcode::Load, node.dtype(), {number});
}

// Gives the input's number.
ValueId KernelBuilder::add_table(Node& table) {
    if (!is_stored(table)) return obstruct(table);
    return static_cast<ValueId>(launch_.add_table(table, finish_inputs_));
}

// The walk goes on with a made-up value, so that one pass finds all the obstacles.
ValueId KernelBuilder::obstruct(Node& node) {
    node.marks().plan.need = Need::Dense;
    obstacles_.push_back(&node);
    return 0;
}

int KernelBuilder::intern(const Layout& map) {
    const auto known = std::ranges::find(maps_, map);
    const auto number = static_cast<int>(known - maps_.begin());
    if (known == maps_.end()) maps_.push_back(map);
    return number;
}

std::size_t KernelBuilder::argument_count() const noexcept {
    const kernels::Kernel& kernel = launch_.kernel;
    return kernel.inputs.size() + kernel.outputs.size() + kernel.scalars.size() + complex_operands_;
}

}  // namespace keel::graph
