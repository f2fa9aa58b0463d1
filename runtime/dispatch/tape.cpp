#include "dispatch/tape.hpp"

#include "base/dtype_traits.hpp"

#include <algorithm>
#include <mutex>

namespace keel::graph {
namespace {

using kernels::Combiner;
using kernels::Opcode;

struct OpenTapes {
    std::mutex mutex;  // Also for their contents.
    std::vector<Tape*> tapes;
    TraceId last_id = untraced;
};

// Never destroyed, since a thread may still be making nodes at exit.
OpenTapes& open_tapes() {
    static auto* const instance = new OpenTapes;
    return *instance;
}

/// Which floats the gradient of a step depends on, besides the cotangent.
enum class Dependence : std::uint8_t { None, OtherFactor, All };

Dependence dependence_of(const Origin& origin) noexcept {
    using enum Dependence;
    if (const auto* elementwise = std::get_if<Elementwise>(&origin)) {
        switch (elementwise->opcode) {
            case Opcode::Cast:
            case Opcode::Select:
            case Opcode::Add:
            case Opcode::Subtract:
            case Opcode::Negative: return None;
            case Opcode::Multiply: return OtherFactor;
            default: return All;
        }
    }
    if (const auto* reduce = std::get_if<Reduce>(&origin)) {
        return reduce->combiner == Combiner::Sum ? None : All;
    }
    if (const auto* scatter = std::get_if<Scatter>(&origin)) {
        return scatter->combiner == Combiner::Min || scatter->combiner == Combiner::Max ? All
                                                                                        : None;
    }
    if (std::holds_alternative<Matmul>(origin)) return OtherFactor;
    return std::holds_alternative<Custom>(origin) ? All : None;
}

Record::Operand describe(Node& node, bool is_kept) {
    return {node.trace(), node.dtype(), node.shape(), is_kept ? NodeRef(node) : NodeRef()};
}

}  // namespace

Tape::Tape() {
    OpenTapes& open = open_tapes();
    const std::lock_guard lock(open.mutex);
    open.tapes.push_back(this);
}

void Tape::watch(Node& node) {
    OpenTapes& open = open_tapes();
    const std::lock_guard lock(open.mutex);
    if (node.trace() == untraced) node.set_trace(++open.last_id);
    ids_.insert(node.trace());
}

void Tape::close() noexcept {
    OpenTapes& open = open_tapes();
    const std::lock_guard lock(open.mutex);
    std::erase(open.tapes, this);
}

bool Tape::any_open_follows(TraceId id) {
    if (id == untraced) return false;
    OpenTapes& open = open_tapes();
    const std::lock_guard lock(open.mutex);
    return std::ranges::any_of(open.tapes, [id](const Tape* tape) { return tape->follows(id); });
}

void Recorder::start(std::span<const NodeRef> inputs, Origin origin) {
    const Dependence dependence = dependence_of(origin);
    record_ = std::make_unique<Record>(Record{std::move(origin), {}});
    for (std::size_t i = 0; i < inputs.size() && inputs[i].get() != nullptr; ++i) {
        const bool is_kept =
            dependence == Dependence::All || !is_inexact(inputs[i]->dtype()) ||
            (dependence == Dependence::OtherFactor && inputs[1 - i]->trace() != untraced);
        record_->inputs.push_back(describe(*inputs[i], is_kept));
    }
}

void Recorder::publish(Node& result) {
    if (!is_inexact(result.dtype()) || result.size() == 0) return;
    record_->result = describe(result, dependence_of(record_->origin) == Dependence::All);
    const std::shared_ptr<Record> record = std::move(record_);  // Its nodes outlive the lock.

    OpenTapes& open = open_tapes();
    const std::lock_guard lock(open.mutex);
    record->result.id = ++open.last_id;
    for (Tape* tape : open.tapes) {
        const auto is_followed = [&](const Record::Operand& input) {
            return tape->follows(input.id);
        };
        if (std::ranges::none_of(record->inputs, is_followed)) continue;
        tape->records_.push_back(record);
        tape->ids_.insert(record->result.id);
        result.set_trace(record->result.id);
    }
}

}  // namespace keel::graph
