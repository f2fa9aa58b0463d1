#include "dispatch/node.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>

namespace keel::graph {

Loan::~Loan() {
    if (lender_->engine()->executor().wait_for(borrower_.executor()).ok()) return;
    // If this fails too, the device is lost, and reads nothing any more.
    std::ignore = borrower_.executor().synchronize();
}

void NodeRef::drop(Node* node) noexcept {
    Node* dead = nullptr;
    const auto let_go = [&](Node* held) {
        if (held != nullptr && held->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            held->next_dead_ = std::exchange(dead, held);
        }
    };
    let_go(node);
    while (dead != nullptr) {
        Node* const doomed = std::exchange(dead, dead->next_dead_);
        doomed->unlink();
        for (NodeRef& input : doomed->inputs_) let_go(input.release());
        if (auto* concat = std::get_if<Concat>(&doomed->operation_)) {
            for (NodeRef& piece : concat->pieces) let_go(piece.release());
        }
        delete doomed;
    }
}

NodeRef Node::make(std::shared_ptr<Engine> engine, DType dtype, const Shape& shape,
                   Operation operation, Inputs inputs) {
    return NodeRef::adopt(
        new Node(std::move(engine), dtype, shape, std::move(operation), std::move(inputs)));
}

Node::Node(std::shared_ptr<Engine> engine, DType dtype, const Shape& shape, Operation&& operation,
           Inputs&& inputs)
    : engine_(std::move(engine)),
      dtype_(dtype),
      shape_(shape),
      size_(element_count(shape)),
      operation_(std::move(operation)),
      inputs_(std::move(inputs)),
      checks_(inherited_checks(this->inputs())) {
    std::int64_t total = own_weight();
    for (std::size_t i = 0; i < this->inputs().size(); ++i) {
        if (!repeats_input(*this, i)) total += input(i).weight();
    }
    set_weight(total);
    link();
}

void Node::add_check(std::shared_ptr<DeferredCheck> check) {
    auto more = std::make_shared<Checks>(checks_ ? *checks_ : Checks());
    more->push_back(std::move(check));
    checks_ = std::move(more);
}

// A maths function of complex numbers is lowered to a hundred instructions or two.
std::int64_t Node::own_weight() const noexcept {
    if (is<Data>()) return 0;
    const auto* elementwise = std::get_if<Elementwise>(&operation_);
    return elementwise != nullptr && is_complex(dtype_) && traits(elementwise->opcode).cost > 1 ? 24
                                                                                                : 1;
}

std::size_t Node::bytes() const noexcept {
    return static_cast<std::size_t>(size_) * traits(dtype_).bytes;
}

MemoryHandle Node::memory() const {
    const Data& data = as<Data>();
    if (data.foreign) throw_if_failed(data.foreign->loss);
    return (data.loan ? data.loan->lender().as<Data>() : data).buffer.memory();
}

Buffer Node::take_buffer() {
    return std::move(std::get<Data>(operation_).buffer);
}

void Node::become_data(Buffer buffer) noexcept {
    unlink();
    operation_ = Operation(Data{.buffer = std::move(buffer)});
    inputs_ = {};
    set_weight(0);
}

bool Node::try_retain() noexcept {
    int count = references_.load(std::memory_order_relaxed);
    while (count != 0 && !references_.compare_exchange_weak(count, count + 1)) {
    }
    return count != 0;
}

std::vector<NodeRef> Node::retain_list(Engine& engine, Node* const& head, Links Node::* links) {
    std::vector<NodeRef> found;  // Before the lock, which dropping a node takes too.
    const std::lock_guard lock(engine.list_mutex());
    for (Node* node = head; node != nullptr; node = (node->*links).next) {
        found.emplace_back();
        // A node without references is being destroyed on another thread.
        if (node->try_retain()) {
            found.back() = NodeRef::adopt(node);
        } else {
            found.pop_back();
        }
    }
    std::ranges::reverse(found);
    return found;
}

std::vector<NodeRef> Node::all_pending(Engine& engine) {
    return retain_list(engine, engine.first_pending(), &Node::among_pending_);
}

std::vector<NodeRef> Node::views() const {
    return retain_list(*engine_, first_view_, &Node::among_views_);
}

void Node::move_view_to(Node& source) noexcept {
    unlink();
    inputs_[0] = NodeRef(source);
    link();
}

void Node::link() noexcept {
    if (inputs().empty() || engine_->is_inherited()) return;
    const auto join = [this](Node*& head, Links Node::* links) {
        this->*links = {nullptr, head};
        if (head != nullptr) (head->*links).previous = this;
        head = this;
    };
    const std::lock_guard lock(engine_->list_mutex());
    join(engine_->first_pending(), &Node::among_pending_);
    if (is<View>() || is<Gather>()) join(inputs_[0]->first_view_, &Node::among_views_);
}

void Node::unlink() noexcept {
    if (inputs().empty() || engine_->is_inherited()) return;
    const auto leave = [this](Node*& head, Links Node::* links) {
        const auto [previous, next] = this->*links;
        (previous != nullptr ? (previous->*links).next : head) = next;
        if (next != nullptr) (next->*links).previous = previous;
    };
    const std::lock_guard lock(engine_->list_mutex());
    leave(engine_->first_pending(), &Node::among_pending_);
    if (is<View>() || is<Gather>()) leave(inputs_[0]->first_view_, &Node::among_views_);
}

}  // namespace keel::graph
