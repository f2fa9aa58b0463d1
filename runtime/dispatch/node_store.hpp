#pragma once

#include "base/spin_lock.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>

namespace keel::graph {

class Engine;
class Node;

/// What the nodes of one engine share, so that making or freeing one takes a single lock and seldom
/// calls the heap. Only Node uses it, and with `lock`, which is never held while another is taken.
struct NodeStore {
    NodeStore() noexcept = default;
    NodeStore(const NodeStore&) = delete;
    NodeStore& operator=(const NodeStore&) = delete;
    ~NodeStore();

    /// Memory for a node.
    void* take();
    void give_back(void* memory) noexcept;

    SpinLock lock;
    /// Set while there are nodes, which thus keep their engine alive. So whoever has a node may
    /// read it without the lock.
    std::shared_ptr<Engine> engine;
    std::size_t node_count = 0;
    std::int64_t weight = 0;  ///< The sum of Node::own_weight().
    Node* first_pending = nullptr;

private:
    struct Spare {
        Spare* next;
    };

    Spare* first_spare_ = nullptr;
    std::size_t spare_count_ = 0;
};

}  // namespace keel::graph
