#include "dispatch/formula_builder.hpp"

#include "base/dtype_traits.hpp"

#include <algorithm>
#include <limits>

namespace keel::graph {

using kernels::Access;
using kernels::Opcode;
using kernels::ValueId;

namespace {

Access access_of(const Shape& shape, const Layout& layout) noexcept {
    if (is_dense(shape, layout.strides)) return Access::Dense;
    const auto is_zero = [](std::int64_t stride) { return stride == 0; };
    return std::ranges::all_of(layout.strides, is_zero) ? Access::Uniform : Access::Strided;
}

// The axes of a dense or a uniform operand merge into one, and a single element has none.
void set_merged(Dims& dims, std::int64_t size, std::int64_t value) {
    if (size > 1 && dims.size() == 1) {
        dims.back() = value;
    } else {
        dims = size > 1 ? Dims{value} : Dims{};
    }
}

}  // namespace

std::size_t arguments_for(const Node& node) noexcept {
    return is_complex(node.dtype()) ? 2 : 1;
}

bool FormulaBuilder::build(std::span<Node* const> nodes) {
    start();
    for (Node* node : nodes) {
        if (!add_result(*node)) return false;
    }
    bind(nodes.front()->shape(), nodes.front()->size(), nullptr);
    return true;
}

bool FormulaBuilder::build_write(Node& value, const Layout& destination) {
    start();
    if (!add_result(value)) return false;
    bind(value.shape(), value.size(), &destination);
    return true;
}

void FormulaBuilder::build_copy(Node& whole, Region part) {
    start();
    add_result(whole);
    for (Input& input : inputs_) input.layout = &part.layout;
    is_strided_ = true;
    bind(part.shape, element_count(part.shape), &part.layout);
}

void FormulaBuilder::start() noexcept {
    ++stamp_;
    launch_.reset_all_but_bindings(kernels::KernelKind::Map);
    arguments_ = 0;
    is_strided_ = false;
    inputs_.clear();
    stack_.clear();
    fused_.clear();
}

bool FormulaBuilder::add_result(Node& root) {
    const Stamp stamp = stamp_;
    if (root.marks().build.stamp != stamp) {
        if (root.is<Elementwise>()) {
            stack_.push_back(&root);
        } else if (is_term(root)) {
            add_term(root);
        } else {
            return false;
        }
    }
    while (!stack_.empty()) {
        Node& node = *stack_.back();
        Node* missing = nullptr;
        for (const NodeRef& input : node.inputs()) {
            if (input->marks().build.stamp == stamp) continue;
            if (input->is<Elementwise>()) {
                missing = input.get();
                break;
            }
            if (!is_term(*input)) return false;
            add_term(*input);
            if (is_too_large()) return false;
        }
        if (missing != nullptr) {
            stack_.push_back(missing);
            continue;
        }
        if (fused_.size() > std::numeric_limits<ValueId>::max() / 2) return false;
        ValueId* operand = emit(node, node.as<Elementwise>().opcode).operands.data();
        for (const NodeRef& input : node.inputs()) *operand++ = input->marks().build.value;
        fused_.push_back(&node);
        stack_.pop_back();
    }
    launch_.kernel.body.results.push_back(root.marks().build.value);
    kernels::Parameter& output = launch_.kernel.outputs.emplace_back();
    output.dtype = root.dtype();
    output.access = Access::Dense;
    arguments_ += arguments_for(root);
    return !is_too_large();
}

void FormulaBuilder::add_term(Node& node) {
    if (node.is<Constant>()) {
        emit(node, Opcode::Scalar).operands[0] =
            static_cast<ValueId>(launch_.kernel.scalars.size());
        launch_.kernel.scalars.push_back(node.dtype());
        launch_.arguments.scalars.push_back(node.as<Constant>().bits);
        ++arguments_;
        return;
    }
    if (!node.is<View>()) {
        add_input(node, node.is<Iota>() ? nullptr : &node, nullptr);
        return;
    }
    Node& source = node.input(0);
    const Layout& layout = node.as<View>().layout;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        const Layout* const other = inputs_[i].layout;
        if (launch_.sources[i] == &source && other != nullptr && other->offset == layout.offset &&
            other->strides == layout.strides) {
            node.marks().build.stamp = stamp_;
            node.marks().build.value = inputs_[i].value;
            return;
        }
    }
    add_input(node, &source, &layout);
    const Access access = access_of(node.shape(), layout);
    launch_.kernel.inputs.back().access = access;
    is_strided_ = is_strided_ || access == Access::Strided;
}

void FormulaBuilder::add_input(Node& node, Node* source, const Layout* layout) {
    emit(node, source != nullptr ? Opcode::Load : Opcode::Position).operands[0] =
        static_cast<ValueId>(inputs_.size());
    Input& input = inputs_.emplace_back();
    input.layout = layout;
    input.value = node.marks().build.value;
    kernels::Parameter& parameter = launch_.kernel.inputs.emplace_back();
    parameter.dtype = node.dtype();
    parameter.access = Access::Dense;
    parameter.in_memory = source != nullptr;
    launch_.sources.push_back(source);
    arguments_ += arguments_for(node);
}

// Here and above, fields are set in place. Copying what was just built a byte at a time stalls.
kernels::Instruction& FormulaBuilder::emit(Node& node, Opcode opcode) {
    std::vector<kernels::Instruction>& code = launch_.kernel.body.code;
    node.marks().build.stamp = stamp_;
    node.marks().build.value = static_cast<ValueId>(code.size());
    kernels::Instruction& instruction = code.emplace_back();
    instruction.opcode = opcode;
    instruction.dtype = node.dtype();
    return instruction;
}

void FormulaBuilder::bind(const Shape& shape, std::int64_t size, const Layout* destination) {
    const bool is_strided =
        is_strided_ || (destination != nullptr && !is_dense(shape, destination->strides));
    const auto set = [&](kernels::Binding& binding, const Layout* layout, Access access) {
        binding.memory = {};
        binding.offset = layout != nullptr ? layout->offset : 0;
        binding.size = 0;
        if (!is_strided) {
            set_merged(binding.strides, size, access == Access::Dense ? 1 : 0);
        } else if (layout != nullptr) {
            binding.strides = layout->strides;
        } else {
            binding.strides = dense_layout(shape).strides;
        }
    };
    kernels::Arguments& arguments = launch_.arguments;
    arguments.inputs.resize(inputs_.size());
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
        set(arguments.inputs[i], inputs_[i].layout, launch_.kernel.inputs[i].access);
    }
    arguments.outputs.resize(launch_.kernel.outputs.size());
    for (kernels::Binding& output : arguments.outputs) set(output, destination, Access::Dense);
    if (is_strided) {
        arguments.extents = shape;
        launch_.canonicalize(0);
    } else {
        set_merged(arguments.extents, size, size);
    }
}

}  // namespace keel::graph
