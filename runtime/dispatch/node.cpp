#include "dispatch/node.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/deferred_check.hpp"
#include "dispatch/engine.hpp"

#include <algorithm>
#include <mutex>
#include <new>
#include <tuple>

namespace keel::graph {
namespace {

// Fails in a forked child that has lost the device, where the holder may be a thread of the parent.
bool acquire(NodeStore& store, const Engine& engine) noexcept {
    if (store.lock.try_lock()) return true;
    if (engine.is_inherited()) return false;
    store.lock.lock();
    return true;
}

// A maths function of complex numbers is lowered to a hundred instructions or two.
std::uint8_t weight_of(const Operation& operation, DType dtype) noexcept {
    if (std::holds_alternative<Data>(operation)) return 0;
    const auto* elementwise = std::get_if<Elementwise>(&operation);
    const bool is_long =
        elementwise != nullptr && is_complex(dtype) && traits(elementwise->opcode).cost > 1;
    return is_long ? 24 : 1;
}

template <typename Kind>
std::shared_ptr<const Checks> checks_for(const Kind& operation, const Inputs& inputs) {
    if constexpr (std::is_same_v<Kind, Operation>) {
        if (const auto* concat = std::get_if<Concat>(&operation)) {
            return inherited_checks(concat->pieces);
        }
    }
    std::size_t count = 0;
    bool has_checks = false;
    for (; count < inputs.size() && inputs[count].get() != nullptr; ++count) {
        has_checks = has_checks || inputs[count]->checks();
    }
    return has_checks ? inherited_checks(std::span(inputs).first(count)) : nullptr;
}

}  // namespace

Loan::~Loan() {
    if (lender_->engine()->executor().wait_for(borrower_.executor()).ok()) return;
    // If this fails too, the device is lost, and reads nothing any more.
    std::ignore = borrower_.executor().synchronize();
}

template <typename Kind>
Node::Node(NodeStore& store, DType dtype, const Shape& shape, Kind&& operation, Inputs&& inputs)
    : store_(store),
      dtype_(dtype),
      width_(static_cast<std::uint8_t>(traits(dtype).bytes)),
      size_(std::is_same_v<Kind, Elementwise&> ? inputs[0]->size_ : element_count(shape)),
      shape_(shape),
      operation_(std::forward<Kind>(operation)) {
    kind_.store(static_cast<std::uint8_t>(operation_.index()), std::memory_order_relaxed);
    own_weight_ = weight_of(operation_, dtype);
    std::size_t count = 0;
    for (; count < inputs.size() && inputs[count].get() != nullptr; ++count) {
        own_inputs_[count] = std::move(inputs[count]);
    }
    auto* const concat = std::get_if<Concat>(&operation_);
    inputs_ = concat != nullptr ? std::span(concat->pieces) : std::span(own_inputs_).first(count);
    if (std::holds_alternative<Update>(operation_)) {
        constexpr int most = 1 << 30;  // An endless loop starts its count again.
        writes_in_a_row_ = 1 + (input(0).is<Update>() ? input(0).writes_in_a_row_ % most : 0);
    }
}

template <typename Kind>
NodeRef Node::create(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                     Kind&& operation, Inputs&& inputs) {
    std::shared_ptr<const Checks> checks = checks_for(operation, inputs);
    NodeStore& store = engine->nodes();
    if (!acquire(store, *engine)) throw Error(inherited_failure(engine->executor().device()));
    const std::lock_guard lock(store.lock, std::adopt_lock);
    const auto give_back = [&](void* unused) { store.give_back(unused); };
    std::unique_ptr<void, decltype(give_back)> memory(store.take(), give_back);
    NodeRef node = NodeRef::adopt(new (memory.get()) Node(
        store, dtype, shape, std::forward<Kind>(operation), std::move(inputs)));
    std::ignore = memory.release();
    node->checks_.swap(checks);
    if (store.node_count++ == 0) store.engine = engine;
    store.weight += node->own_weight_;

    // The sum counts shared inputs once for each path to them, and so may double at every step.
    std::int64_t weight = node->own_weight_;
    for (const NodeRef& input : node->inputs_) weight += input->weight();
    node->set_weight(std::min(weight, store.weight));
    node->link();
    return node;
}

NodeRef Node::make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                   Operation&& operation, Inputs&& inputs) {
    return create(engine, dtype, shape, std::move(operation), std::move(inputs));
}

NodeRef Node::make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                   Constant operation, Inputs&& inputs) {
    return create(engine, dtype, shape, operation, std::move(inputs));
}

NodeRef Node::make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                   Elementwise operation, Inputs&& inputs) {
    return create(engine, dtype, shape, operation, std::move(inputs));
}

NodeRef Node::make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                   View&& operation, Inputs&& inputs) {
    return create(engine, dtype, shape, std::move(operation), std::move(inputs));
}

void Node::destroy(Node* node) noexcept {
    NodeStore& store = node->store_;
    Node* dead = nullptr;
    if (!node->inputs_.empty()) {
        if (!acquire(store, *store.engine)) return;
        dead = node->release_inputs();
        store.lock.unlock();
    }
    node->next_dead_ = dead;
    bury(node);
}

Node* Node::release_inputs() noexcept {
    Node* waiting = nullptr;
    const auto release = [&](Node& user) {
        if (user.inputs_.empty()) return;
        user.unlink();
        for (NodeRef& reference : std::exchange(user.inputs_, {})) {
            Node* const input = reference.release();
            // Only try_retain() can add to a last reference, and that needs the lock too.
            if (input->references() > 1 &&
                input->references_.fetch_sub(1, std::memory_order_acq_rel) > 1) {
                continue;
            }
            input->next_dead_ = std::exchange(waiting, input);
        }
    };
    release(*this);
    Node* dead = nullptr;
    while (waiting != nullptr) {
        Node* const node = std::exchange(waiting, waiting->next_dead_);
        release(*node);
        node->next_dead_ = std::exchange(dead, node);
    }
    return dead;
}

void Node::bury(Node* dead) noexcept {
    struct Remains {
        Remains* next;
    };
    NodeStore& store = dead->store_;
    Remains* remains = nullptr;
    std::int64_t weight = 0;
    // Without the lock, since buffers, loans and checks take locks and drop other nodes.
    while (dead != nullptr) {
        Node* const node = std::exchange(dead, dead->next_dead_);
        weight += node->own_weight_;
        node->~Node();
        remains = new (static_cast<void*>(node)) Remains{remains};
    }

    std::shared_ptr<Engine> last_use;  // It may own the store, so it goes after the lock.
    if (!acquire(store, *store.engine)) return;
    const std::lock_guard lock(store.lock, std::adopt_lock);
    store.weight -= weight;
    while (remains != nullptr) {
        store.give_back(std::exchange(remains, remains->next));
        --store.node_count;
    }
    if (store.node_count == 0) last_use = std::move(store.engine);
}

void Node::add_check(std::shared_ptr<DeferredCheck> check) {
    auto more = std::make_shared<Checks>(checks_ ? *checks_ : Checks());
    more->push_back(std::move(check));
    checks_ = std::move(more);
}

MemoryHandle Node::others_memory() const {
    const Data& data = as<Data>();
    if (data.foreign) throw_if_failed(data.foreign->loss);
    return (data.loan ? data.loan->lender().as<Data>() : data).buffer.memory();
}

Buffer Node::take_buffer() {
    return std::move(std::get<Data>(operation_).buffer);
}

// NOLINTNEXTLINE(bugprone-exception-escape): making an empty Data cannot fail.
void Node::become_data(Buffer&& buffer) noexcept {
    Node* dead = nullptr;
    {
        const std::lock_guard lock(store_.lock);
        dead = release_inputs();
        store_.weight -= std::exchange(own_weight_, 0);
    }
    operation_.emplace<Data>().buffer = std::move(buffer);
    kind_.store(index_of<Data>(), std::memory_order_relaxed);
    set_weight(0);
    if (dead != nullptr) bury(dead);
}

bool Node::try_retain() noexcept {
    int count = references_.load(std::memory_order_relaxed);
    while (count != 0 && !references_.compare_exchange_weak(count, count + 1)) {
    }
    return count != 0;
}

std::vector<NodeRef> Node::retain_list(NodeStore& store, Node* const& head, Links Node::* links) {
    std::vector<NodeRef> found;  // Before the lock, which dropping a node takes too.
    const std::lock_guard lock(store.lock);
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
    return retain_list(engine.nodes(), engine.nodes().first_pending, &Node::among_pending_);
}

std::vector<NodeRef> Node::views() const {
    return retain_list(store_, first_view_, &Node::among_views_);
}

void Node::move_view_to(Node& source) noexcept {
    NodeRef other(source);  // Before the lock, which dropping the old source may take.
    const std::lock_guard lock(store_.lock);
    unlink();
    std::swap(inputs_[0], other);
    link();
}

void Node::link() noexcept {
    if (inputs_.empty()) return;
    const auto join = [this](Node*& head, Links Node::* links) {
        this->*links = {nullptr, head};
        if (head != nullptr) (head->*links).previous = this;
        head = this;
    };
    join(store_.first_pending, &Node::among_pending_);
    if (is<View>() || is<Gather>()) join(inputs_[0]->first_view_, &Node::among_views_);
}

void Node::unlink() noexcept {
    if (inputs_.empty()) return;
    const auto leave = [this](Node*& head, Links Node::* links) {
        const auto [previous, next] = this->*links;
        (previous != nullptr ? (previous->*links).next : head) = next;
        if (next != nullptr) (next->*links).previous = previous;
    };
    leave(store_.first_pending, &Node::among_pending_);
    if (is<View>() || is<Gather>()) leave(inputs_[0]->first_view_, &Node::among_views_);
}

}  // namespace keel::graph
