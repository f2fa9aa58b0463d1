#include "dispatch/evaluator.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/gemm_builder.hpp"
#include "dispatch/slice_write.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

namespace keel::graph {
namespace {

std::string describe(const Launch& launch) {
    const kernels::Arguments& arguments = launch.arguments;
    std::string text = fmt::format("{} over {}", title(launch.kernel), arguments.extents);
    if (arguments.reduced_rank > 0 && arguments.reduced_rank < arguments.extents.size()) {
        text += fmt::format(", combining the last {}", arguments.reduced_rank);
    }
    return text + "\n" + listing(simplified(launch.kernel));
}

}  // namespace

bool Evaluator::evaluate(std::span<Node* const> roots, ShouldPause should_pause, Need need,
                         std::span<Node* const> preferred) {
    return try_shortcuts(roots) || run_all(planner_.plan(roots, need, preferred), should_pause);
}

bool Evaluator::evaluate_below(Node& root, ShouldPause should_pause) {
    const std::array roots{&root};
    const std::span<const Step> steps = planner_.plan(roots, Need::Resident);
    return run_all(steps.first(steps.empty() ? 0 : steps.size() - 1), should_pause);
}

std::string Evaluator::explain(Node& root) {
    const std::array roots{&root};
    const auto end_dry_run = [&] {
        explaining_ = false;
        planner_.collect(roots);  // Clears the marks that stood in for buffers.
    };
    explanation_.clear();
    const std::span<const Step> steps = planner_.plan(roots, Need::Resident);
    explaining_ = true;
    try {
        run_all(steps, [] { return false; });
    } catch (...) {
        end_dry_run();
        throw;
    }
    end_dry_run();

    std::string text = explanation_.empty() ? "nothing to run\n" : "";
    for (std::size_t i = 0; i < explanation_.size(); ++i) {
        text += fmt::format("kernel {}: {}", i + 1, explanation_[i]);
    }
    return text;
}

bool Evaluator::run_all(std::span<const Step> steps, ShouldPause should_pause) {
    const auto let_go = [](std::vector<NodeRef>* nodes) { nodes->clear(); };
    const std::unique_ptr<std::vector<NodeRef>, decltype(let_go)> at_exit(&kept_, let_go);
    while (!steps.empty()) {
        const std::span<const Step> next = first_merged(steps);
        steps = steps.subspan(next.size());
        // Pausing only after real work means that planning again always gets further.
        if (next.size() == 1 && is_satisfied(next.front().first())) continue;
        run_merged(next);
        if (!steps.empty() && should_pause()) return false;
    }
    return true;
}

void Evaluator::run_merged(std::span<const Step> steps) {
    if (steps.size() == 1) {
        run(steps.front());
    } else if (!try_as_rows(steps)) {
        run_merged(steps.first(steps.size() / 2));
        run_merged(steps.subspan(steps.size() / 2));
    }
}

bool Evaluator::try_as_rows(std::span<const Step> steps) {
    const RowSpace& space = *steps.front().merge().space;
    const std::vector<Node*> outputs = outputs_of_rows(steps, liveness_);
    if (outputs.empty()) return false;
    while (!builder_.build_rows(space, outputs)) {
        if (builder_.obstacles().empty()) return false;
        store(builder_obstacles());
    }
    // Apart, only the steps that need float64 leave a device that lacks it.
    if (!executor_.device().info().has_float64 &&
        (uses_dtype(launch_.kernel, float64) || uses_dtype(launch_.kernel, complex128))) {
        return false;
    }

    std::vector<Buffer> buffers;
    auto binding = launch_.arguments.outputs.begin();
    for (const Node* node : outputs) {
        const MemoryHandle memory = buffers.emplace_back(allocate(*node)).memory();
        for (auto parts = space.fit(*node).parts; parts > 0; --parts) (binding++)->memory = memory;
    }
    launch();
    for (std::size_t i = 0; i < outputs.size(); ++i) commit(*outputs[i], std::move(buffers[i]));
    return true;
}

void Evaluator::run(const Step& step) {
    for (Obstacles waiting = attempt(step); !waiting.empty(); waiting = attempt(step)) {
        store(std::move(waiting));
    }
}

void Evaluator::store(Obstacles waiting) {
    while (!waiting.empty()) {
        waiting.back()->marks().plan.need = Need::Dense;
        const Obstacles more = attempt(Step(*waiting.back()));
        if (more.empty()) waiting.pop_back();
        waiting.insert(waiting.end(), more.begin(), more.end());
    }
}

Evaluator::Obstacles Evaluator::attempt(const Step& step) {
    Node& node = step.first();
    if (is_satisfied(node)) return {};
    if (node.is<Matmul>()) return attempt_matmul(node);
    if (node.is<Concat>()) return attempt_concat(node);
    if (node.is<Update>() || node.is<Scatter>()) return attempt_update(node);
    if (node.is<Scan>() || node.is<Sort>()) return attempt_along_axis(node);
    return attempt_fused(step);
}

Evaluator::Obstacles Evaluator::attempt_fused(Step step) {
    builder_.build(step.nodes());
    if (!builder_.obstacles().empty()) return builder_obstacles();

    liveness_.start();
    for (const Node* node : step.nodes()) liveness_.add_output(*node);
    // A reduction is small to keep and costly to repeat.
    Node* const reduction = builder_.reduction();
    if (reduction != nullptr && reduction != &step.first() && !liveness_.dies(*reduction)) {
        builder_.also_store_reduction();
        step.add(*reduction);
    }
    launch_dense(step.nodes(), builder_.fused());
    return {};
}

Evaluator::Obstacles Evaluator::attempt_matmul(Node& node) {
    if (Node* awkward = build_gemm(node, launch_)) return {NodeRef(*awkward)};
    launch_into_new_buffer(node);
    return {};
}

Evaluator::Obstacles Evaluator::attempt_along_axis(Node& node) {
    builder_.build_along_axis(node);
    if (!builder_.obstacles().empty()) return builder_obstacles();
    launch_into_new_buffer(node);
    return {};
}

Evaluator::Obstacles Evaluator::attempt_concat(Node& node) {
    Layout place = dense_layout(node.shape());
    Obstacles obstacles;
    for (const NodeRef& piece : node.inputs()) {
        if (is_stored(*piece)) continue;
        builder_.build_write(*piece, place);
        for (Node* obstacle : builder_.obstacles()) obstacles.emplace_back(*obstacle);
    }
    if (!obstacles.empty()) return obstacles;

    const std::size_t axis = node.as<Concat>().axis;
    Buffer buffer = allocate(node);
    for (const NodeRef& piece : node.inputs()) {
        write(*piece, place, buffer.memory());
        place.offset += piece->shape()[axis] * place.strides[axis];
    }
    commit(node, std::move(buffer));
    return {};
}

Evaluator::Obstacles Evaluator::attempt_update(Node& node) {
    Node& base = node.input(0);
    const auto build = [&] {
        if (node.is<Scatter>()) {
            builder_.build_scatter(node);
        } else {
            builder_.build_write(node.input(1), node.as<Update>().layout);
        }
    };
    build();
    if (!builder_.obstacles().empty()) return builder_obstacles();
    if (explaining_ && is_stored(base)) {
        // Who else will hold the base by then cannot be told without running what comes before.
        launch();
        explanation_.back() += "  (in place; what else still sees this memory is copied first)\n";
        commit(node, {});
        return {};
    }

    liveness_.start();
    liveness_.add_output(node);
    std::optional<InPlaceWrite> in_place = plan_in_place_write(node, launch_, liveness_);
    if (!in_place) {
        Buffer buffer = allocate(node);
        const std::optional<std::vector<Margin>> margins = margins_of(node);
        if (margins && (base.is<Data>() || base.is<Constant>())) {
            launch_with_margins(base, *margins, buffer.memory(), builder_.fused());
        } else {
            write(base, dense_layout(base.shape()), buffer.memory());
            build();
            launch_.arguments.outputs[0].memory = buffer.memory();
            launch();
        }
        commit(node, std::move(buffer));
        return {};
    }
    kept_.insert(kept_.end(), in_place->kept.begin(), in_place->kept.end());
    if (!in_place->store_first.empty()) return std::move(in_place->store_first);

    launch_.arguments.outputs[0].memory = base.memory();
    launch();
    commit(node, base.take_buffer());
    for (const NodeRef& view : in_place->untouched_views) view->move_view_to(node);
    return {};
}

Evaluator::Obstacles Evaluator::builder_obstacles() const {
    Obstacles obstacles;
    for (Node* node : builder_.obstacles()) obstacles.emplace_back(*node);
    return obstacles;
}

// An input that dies with the kernel, and whose elements are each read only where they are written.
Node* Evaluator::find_donor(const Node& output, std::span<Node* const> taken) const {
    if (explaining_ || &output == redirected_ || launch_.kernel.kind != kernels::KernelKind::Map) {
        return nullptr;
    }
    for (std::size_t i = 0; i < launch_.sources.size(); ++i) {
        Node* const source = launch_.sources[i];
        if (source != nullptr && liveness_.dies(*source) && source->owns_buffer() &&
            source->size() == output.size() && source->bytes() == output.bytes() &&
            launch_.kernel.inputs[i].access == kernels::Access::Dense &&
            std::ranges::count(launch_.sources, source) == 1 &&
            std::ranges::count(taken, source) == 0) {
            return source;
        }
    }
    return nullptr;
}

Buffer Evaluator::allocate(const Node& node) {
    if (&node == redirected_) return Buffer::unowned({redirection_, 0, node.bytes()});
    return explaining_ ? Buffer() : *executor_.allocator().allocate(node.bytes());
}

void Evaluator::write(Node& value, const Layout& destination, MemoryHandle memory) {
    builder_.build_write(value, destination);
    launch_.arguments.outputs[0].memory = memory;
    launch();
}

void Evaluator::launch_into_new_buffer(Node& node) {
    Buffer buffer = allocate(node);
    launch_.arguments.outputs[0].memory = buffer.memory();
    launch();
    commit(node, std::move(buffer));
}

void Evaluator::launch_dense(std::span<Node* const> outputs, std::span<Node* const> fused) {
    const auto let_go = [](std::vector<Buffer>* buffers) { buffers->clear(); };
    const std::unique_ptr<std::vector<Buffer>, decltype(let_go)> at_exit(&buffers_, let_go);
    donors_.clear();
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        Node* const donor = donors_.emplace_back(find_donor(*outputs[i], donors_));
        Buffer& buffer = buffers_.emplace_back(donor != nullptr ? Buffer() : allocate(*outputs[i]));
        launch_.arguments.outputs[i].memory = donor != nullptr ? donor->memory() : buffer.memory();
    }
    launch(fused);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
        if (donors_[i] != nullptr) buffers_[i] = donors_[i]->take_buffer();
    }
    // Backwards, because committing the first output may drop all but one reference to a later one,
    // and another thread may hold that.
    for (std::size_t i = outputs.size(); i-- > 0;) commit(*outputs[i], std::move(buffers_[i]));
}

void Evaluator::launch_with_margins(Node& base, std::span<const Margin> margins,
                                    MemoryHandle memory, std::span<Node* const> fused) {
    launch_.arguments.outputs[0].memory = memory;
    launch(fused);
    for (const Margin& margin : margins) {
        formula_.build_copy(base, {margin.shape, margin.layout});
        launch_.arguments.outputs[0].memory = memory;
        launch({});
    }
}

void Evaluator::launch(std::span<Node* const> fused) {
    if (explaining_) {
        explanation_.push_back(describe(launch_));
        return;
    }
    for (std::size_t i = 0; i < launch_.sources.size(); ++i) {
        if (const Node* source = launch_.sources[i]) {
            launch_.arguments.inputs[i].memory = source->memory();
        }
    }
    throw_if_failed(launcher_.launch(launch_.kernel, launch_.arguments));
    if (!fused.empty() && launch_.kernel.kind != kernels::KernelKind::Gemm) {
        // A launch costs as much as a few thousand elements, however few it has.
        const std::int64_t computed =
            std::max<std::int64_t>(element_count(launch_.arguments.extents), 4096);
        for (Node* node : fused) {
            node->marks().computed_elements =
                std::min(node->size(), node->marks().computed_elements + computed);
        }
    }
}

void Evaluator::commit(Node& node, Buffer&& buffer) const noexcept {
    if (explaining_) {
        node.marks().plan.explained = true;
    } else {
        node.become_data(std::move(buffer));
    }
}

}  // namespace keel::graph
