#include "dispatch/lease.hpp"

#include "base/failure.hpp"
#include "base/try.hpp"
#include "dispatch/engine.hpp"
#include "dispatch/evaluator.hpp"
#include "dispatch/graph.hpp"

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

namespace keel::graph {
namespace {

/// The leased memory of the process.
class Register {
public:
    // Never destroyed, since a lease may be a global.
    static Register& get() {
        static auto* const instance = new Register;
        return *instance;
    }

    void add(const Stretch& stretch) {
        const std::lock_guard lock(mutex_);
        stretches_.push_back(&stretch);
        is_empty_ = false;
    }
    void remove(const Stretch& stretch) noexcept {
        const std::lock_guard lock(mutex_);
        std::erase(stretches_, &stretch);
        is_empty_ = stretches_.empty();
    }
    bool overlaps(std::span<const std::byte> memory) {
        if (is_empty_ || memory.empty()) return false;
        const std::lock_guard lock(mutex_);
        return std::ranges::any_of(stretches_, [&](const Stretch* stretch) {
            return std::less()(stretch->start, memory.data() + memory.size()) &&
                   std::less()(memory.data(), stretch->start + stretch->bytes());
        });
    }

private:
    std::mutex mutex_;
    std::vector<const Stretch*> stretches_;
    std::atomic<bool> is_empty_ = true;
};

// The pending nodes that someone holds and that read `data`, if storing them all would leave it
// unused and take less memory than a copy of it. The lease has one reference to `data`.
std::vector<NodeRef> small_results_of(const Node& data) {
    Engine& engine = *data.engine();
    const std::vector<NodeRef> pending = Node::all_pending(engine);
    std::vector<Node*> roots;
    roots.reserve(pending.size());
    for (const NodeRef& node : pending) roots.push_back(node.get());
    const std::span<Node* const> order = engine.evaluator().planner().collect(roots);

    std::unordered_map<const Node*, int> uses{{&data, 0}};  // Of `data`, and of what reads it.
    for (const Node* node : order) {
        for (const NodeRef& input : node->inputs()) {
            if (!uses.contains(input.get())) continue;
            ++uses[input.get()];
            uses.try_emplace(node, 0);
        }
    }
    std::vector<NodeRef> results;
    std::size_t bytes = 0;
    for (Node* node : order) {
        if (!uses.contains(node) || node->references() - 1 == uses[node]) continue;
        bytes += node->bytes();
        if (bytes >= data.bytes()) return {};
        results.emplace_back(*node);
    }
    return results;
}

// The caller did not ask for these results. Whoever reads one that fails here gets the error.
void store_small_results(const Node& data) {
    std::ignore = catching([&] {
        const std::vector<NodeRef> results = small_results_of(data);
        std::vector<Node*> roots;
        roots.reserve(results.size());
        for (const NodeRef& result : results) roots.push_back(result.get());
        data.engine()->evaluator().evaluate(roots, [] { return false; }, Need::Dense);
        return Status();
    });
}

}  // namespace

Lease::Lease(const Stretch& stretch, const std::shared_ptr<Engine>& engine) : stretch_(stretch) {
    if (!can_share(stretch, *engine)) {
        data_ = copy_from_host(stretch, engine);
        return;
    }
    terms_ = std::make_shared<Foreign>();
    data_ = foreign_data(stretch, engine, terms_);
    Register::get().add(stretch_);
}

Lease::~Lease() {
    const Status ended = catching([&] {
        end();
        return Status();
    });
    if (ended.ok()) return;
    Register::get().remove(stretch_);
    std::ignore = catching([&] {
        const std::lock_guard lock(data_->engine()->mutex());
        terms_->loss = ended;  // In case there is no memory for the words either.
        terms_->loss = in_context("borrowed elements were lost when their borrow ended", ended);
        return Status();
    });
}

NodeRef Lease::elements() const {
    return terms_ ? view(data_, stretch_.shape, stretch_.layout) : data_;
}

void Lease::end() {
    if (!terms_) return;
    Executor& executor = data_->engine()->executor();
    const std::lock_guard lock(data_->engine()->mutex());
    if (data_->references() > 1) store_small_results(*data_);
    if (data_->references() > 1) {
        Buffer copy = *executor.allocator().allocate(data_->bytes());
        throw_if_failed(executor.upload(copy.span(), stretch_.start));
        data_->become_data(std::move(copy));
    }
    Register::get().remove(stretch_);
    terms_.reset();
}

void check_not_leased(std::string_view function, std::span<const std::byte> destination) {
    if (!Register::get().overlaps(destination)) return;
    fail(StatusCode::InvalidArgument,
         "{}: the destination overlaps borrowed memory, which Keel never writes to. End the borrow "
         "first",
         function);
}

}  // namespace keel::graph
