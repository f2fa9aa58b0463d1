#pragma once

#include "dispatch/node.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

// Evaluation drops a node's inputs, so gradients need a record of their own. Only a node that
// depends on the input of an open tape is traced, and only the users of such nodes are recorded.

namespace keel::graph {

struct CustomRule;

/// (pieces…), as a Concat.
struct Join {
    std::size_t axis;
};
/// (source): the same value, from another engine.
struct Move {
    std::shared_ptr<Engine> from;
};
/// (operands…) of a function that has a gradient rule of its own, or none.
struct Custom {
    std::shared_ptr<const CustomRule> rule;
};

using Origin = std::variant<Elementwise, View, Reduce, Matmul, Join, Update, Gather, Scatter, Scan,
                            Move, Custom>;

/// How one node was made.
struct Record {
    struct Operand {
        TraceId id;
        DType dtype;
        Shape shape;
        NodeRef value;  ///< Null if no gradient needs it, so that its buffer can go or be reused.
    };

    Origin origin;
    std::vector<Operand> inputs;
    Operand result{};
};

/// Records, from any thread, how nodes are made from those that it watches, until it is closed.
class Tape {
public:
    Tape();
    Tape(const Tape&) = delete;
    Tape& operator=(const Tape&) = delete;
    ~Tape() { close(); }

    /// The node must be one that nothing else has seen.
    void watch(Node& node);
    void close() noexcept;

    static bool any_open_follows(TraceId id);

    // These two are for a closed tape.
    bool follows(TraceId id) const noexcept { return ids_.contains(id); }
    /// Each comes after those of its inputs.
    std::span<const std::shared_ptr<const Record>> records() const noexcept { return records_; }

private:
    friend class Recorder;

    std::unordered_set<TraceId> ids_;
    std::vector<std::shared_ptr<const Record>> records_;
};

/// Takes the making of one node to the tapes that follow its inputs.
class Recorder {
public:
    /// Unused inputs are null, and come last.
    template <typename Kind>
    Recorder(std::span<const NodeRef> inputs, const Kind& kind) {
        for (const NodeRef& input : inputs) {
            if (input.get() != nullptr && input->trace() != untraced) [[unlikely]] {
                start(inputs, kind);
                return;
            }
        }
    }

    /// While recording, the result must be a node that nothing else has seen.
    NodeRef finish(NodeRef result) {
        if (record_) [[unlikely]] {
            publish(*result);
        }
        return result;
    }

private:
    void start(std::span<const NodeRef> inputs, Origin origin);
    void publish(Node& result);

    std::unique_ptr<Record> record_;
};

}  // namespace keel::graph
