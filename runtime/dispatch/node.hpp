#pragma once

#include "base/layout.hpp"
#include "base/shape_rules.hpp"
#include "device/allocator.hpp"
#include "dispatch/marks.hpp"
#include "dispatch/node_store.hpp"
#include "kernels/kernel.hpp"

#include <keel/dtype.hpp>
#include <keel/shape.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace keel::graph {

class DeferredCheck;
class Engine;
class Node;

/// A counted reference to a node. Dropping the last one frees a graph of any depth in a loop.
class NodeRef {
public:
    NodeRef() noexcept = default;
    explicit NodeRef(Node& node) noexcept;
    NodeRef(const NodeRef& other) noexcept;
    NodeRef(NodeRef&& other) noexcept : node_(other.release()) {}
    NodeRef& operator=(NodeRef other) noexcept {
        std::swap(node_, other.node_);
        return *this;
    }
    ~NodeRef();

    /// Takes over a reference that release() gave up.
    static NodeRef adopt(Node* node) noexcept {
        NodeRef ref;
        ref.node_ = node;
        return ref;
    }
    Node* release() noexcept { return std::exchange(node_, nullptr); }

    Node* get() const noexcept { return node_; }
    Node& operator*() const noexcept { return *node_; }
    Node* operator->() const noexcept { return node_; }

private:
    Node* node_ = nullptr;
};

/// The use of another session's memory on the same device. When it ends, the lender's later work
/// is made to wait for the borrower's, which may still be reading.
class Loan {
public:
    Loan(NodeRef lender, Engine& borrower) noexcept
        : lender_(std::move(lender)), borrower_(borrower) {}
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;
    ~Loan();

    Node& lender() const noexcept { return *lender_; }

private:
    NodeRef lender_;
    Engine& borrower_;
};

/// The terms on which a node uses memory that no allocator gave it. Nothing writes to such memory.
struct Foreign {
    /// Keeps the memory. Without one it stays only until a Lease ends, so nothing outside the
    /// engine's lock may keep its address.
    std::shared_ptr<const void> owner{};
    Status loss{};  ///< Why the elements are gone, if they are.
};

// What a node is. Inputs are named in order.

/// Row-major elements from the start of a buffer, its own, another session's or foreign. An empty
/// array has none.
struct Data {
    Buffer buffer{};
    std::unique_ptr<Loan> loan{};
    std::shared_ptr<Foreign> foreign{};
};
/// One value, everywhere.
struct Constant {
    std::uint64_t bits;
};
/// Each element's row-major position, as int64.
struct Iota {};
/// (operands…), all of the node's shape.
struct Elementwise {
    kernels::Opcode opcode;
};
/// (source): the layout picks row-major positions of the source.
struct View {
    Layout layout;
};
/// (operand). The node's shape either drops the axes or has size 1 along them.
struct Reduce {
    kernels::Combiner combiner;
    AxisSet axes;
};
/// (a, b), each of the node's rank, with batch axes of the node's size or of size 1.
struct Matmul {};
/// Has its inputs in `pieces`, none of them empty.
struct Concat {
    std::size_t axis;
    std::vector<NodeRef> pieces;
};
/// (base, value): the base, with the value at the positions that the layout picks.
struct Update {
    Layout layout;
};

/// (table, positions): the table's elements at these int64 row-major positions, or 0 beyond it.
struct Gather {};
/// (base, values, positions): the base, with each value combined into the element at its position.
struct Scatter {
    kernels::Combiner combiner;
};
/// (operand), of the node's shape.
struct Scan {
    kernels::Combiner combiner;
    std::size_t axis;
};
/// (keys), of the node's shape. An int64 node has their places, and any other the keys.
struct Sort {
    std::size_t axis;
};

using Operation = std::variant<Data, Constant, Iota, Elementwise, View, Reduce, Matmul, Concat,
                               Update, Gather, Scatter, Scan, Sort>;
using Inputs = std::array<NodeRef, 3>;
using Checks = std::vector<std::shared_ptr<DeferredCheck>>;

/// The name by which tapes know a node, and which no other node of the process ever has.
using TraceId = std::uint64_t;
inline constexpr TraceId untraced = 0;

/// An immutable value: either its elements, or how to compute them from other nodes of the same
/// engine. Evaluation turns the second into the first, and drops the inputs.
///
/// The engine, dtype, shape, weight, checks and trace may be read at any time, and so may the kind,
/// which changes only to Data. Everything else needs the engine's lock, once another thread may
/// have the node.
class Node {
public:
    /// Unused inputs are null, and come last.
    static NodeRef make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                        Operation&& operation, Inputs&& inputs = {});
    // The commonest kinds are built in place.
    static NodeRef make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                        Constant operation, Inputs&& inputs = {});
    static NodeRef make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                        Elementwise operation, Inputs&& inputs);
    static NodeRef make(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                        View&& operation, Inputs&& inputs);
    Node(const Node&) = delete;
    Node& operator=(const Node&) = delete;

    const std::shared_ptr<Engine>& engine() const noexcept { return store_.engine; }
    DType dtype() const noexcept { return dtype_; }
    const Shape& shape() const noexcept { return shape_; }
    std::int64_t size() const noexcept { return size_; }
    std::size_t bytes() const noexcept { return static_cast<std::size_t>(size_) * width_; }

    /// What must hold for the elements to be right: its inputs' checks, and its own. Null for none.
    const std::shared_ptr<const Checks>& checks() const noexcept { return checks_; }
    /// Only for a node that nothing else has seen.
    void add_check(std::shared_ptr<DeferredCheck> check);

    TraceId trace() const noexcept { return trace_.load(std::memory_order_relaxed); }
    void set_trace(TraceId id) noexcept { trace_.store(id, std::memory_order_relaxed); }

    /// What the node counts for in the budget: 1 if it is pending, or more if it is much code.
    std::int64_t own_weight() const noexcept { return own_weight_; }
    /// An upper bound on the sum of that over this node's graph.
    std::int64_t weight() const noexcept { return weight_.load(std::memory_order_relaxed); }
    void set_weight(std::int64_t weight) noexcept {
        weight_.store(weight, std::memory_order_relaxed);
    }
    /// How many pending Update nodes, each the base of the next, ended with this one when it was
    /// made.
    int writes_in_a_row() const noexcept { return writes_in_a_row_; }
    /// From handles and from other nodes. Another thread can raise it only if it holds one.
    int references() const noexcept { return references_.load(std::memory_order_acquire); }

    template <typename Kind>
    bool is() const noexcept {
        return kind_.load(std::memory_order_relaxed) == index_of<Kind>();
    }
    template <typename Kind>
    const Kind& as() const {
        return std::get<Kind>(operation_);
    }
    std::span<const NodeRef> inputs() const noexcept { return inputs_; }
    Node& input(std::size_t index) const noexcept { return *inputs_[index]; }

    /// Of a Data node. Throws if its elements were lost.
    MemoryHandle memory() const {
        const Data& data = as<Data>();
        return data.buffer ? data.buffer.memory() : others_memory();
    }
    bool is_leased() const noexcept {
        const Data* data = std::get_if<Data>(&operation_);
        return data != nullptr && data->foreign && !data->foreign->owner;
    }
    bool owns_buffer() const noexcept {
        const Data* data = std::get_if<Data>(&operation_);
        return data != nullptr && data->buffer;
    }
    /// Leaves a Data node without its elements, so nothing may read it afterwards.
    Buffer take_buffer();
    void become_data(Buffer&& buffer) noexcept;

    /// The nodes of an engine that have inputs, oldest first.
    static std::vector<NodeRef> all_pending(Engine& engine);
    /// The View nodes that have this node as their source, and the Gather nodes as their table.
    std::vector<NodeRef> views() const;
    /// Gives a View another source, which must have the same values where the view looks.
    void move_view_to(Node& source) noexcept;

    Marks& marks() const noexcept { return marks_; }

private:
    friend class NodeRef;

    /// A node's place in a list. Lists have the store's lock, because nodes die on any thread.
    struct Links {
        Node* previous = nullptr;
        Node* next = nullptr;
    };

    template <typename Kind, std::uint8_t Index = 0>
    static constexpr std::uint8_t index_of() noexcept {
        if constexpr (std::is_same_v<Kind, std::variant_alternative_t<Index, Operation>>) {
            return Index;
        } else {
            return index_of<Kind, Index + 1>();
        }
    }

    template <typename Kind>
    static NodeRef create(const std::shared_ptr<Engine>& engine, DType dtype, const Shape& shape,
                          Kind&& operation, Inputs&& inputs);
    template <typename Kind>
    Node(NodeStore& store, DType dtype, const Shape& shape, Kind&& operation, Inputs&& inputs);
    ~Node() = default;

    /// Frees a node that has no references, and all that only it has kept.
    static void destroy(Node* node) noexcept;
    /// Frees a list of nodes that have let go of their inputs.
    static void bury(Node* dead) noexcept;
    MemoryHandle others_memory() const;
    static std::vector<NodeRef> retain_list(NodeStore& store, Node* const& head,
                                            Links Node::* links);

    // These need the store's lock.
    bool try_retain() noexcept;
    /// Returns the nodes that die of it, as a list for bury().
    Node* release_inputs() noexcept;
    /// Joins or leaves the engine's pending nodes and, for a view, its source's views.
    void link() noexcept;
    void unlink() noexcept;

    // What every walk reads comes first.
    NodeStore& store_;
    std::atomic<int> references_{1};
    std::atomic<std::uint8_t> kind_{0};  // The index of `operation_`.
    DType dtype_;
    std::uint8_t width_;
    std::uint8_t own_weight_ = 0;
    std::span<NodeRef> inputs_;  // Of `own_inputs_`, or of a Concat's pieces.
    std::int64_t size_;
    mutable Marks marks_;

    std::atomic<std::int64_t> weight_{0};
    int writes_in_a_row_ = 0;
    std::shared_ptr<const Checks> checks_;
    std::atomic<TraceId> trace_{untraced};
    Node* first_view_ = nullptr;
    Links among_views_;
    Links among_pending_;
    Node* next_dead_ = nullptr;
    Shape shape_;  // Its copy alone can throw, and so comes before anything is taken over.
    Inputs own_inputs_;
    Operation operation_;
};

inline NodeRef::NodeRef(Node& node) noexcept : node_(&node) {
    node.references_.fetch_add(1, std::memory_order_relaxed);
}

inline NodeRef::NodeRef(const NodeRef& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) node_->references_.fetch_add(1, std::memory_order_relaxed);
}

inline NodeRef::~NodeRef() {
    if (node_ != nullptr && node_->references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
        Node::destroy(node_);
    }
}

/// Whether the node is a view of so little that a copy is better kept than its whole source.
inline bool is_small_view(const Node& node) noexcept {
    return node.is<View>() && node.size() <= node.input(0).size() / 4;
}

/// Whether an earlier input of the node is the same as the one at `index`, as in `x * x`.
inline bool repeats_input(const Node& node, std::size_t index) noexcept {
    return index > 0 &&
           (&node.input(index) == &node.input(index - 1) || &node.input(index) == &node.input(0));
}

}  // namespace keel::graph
