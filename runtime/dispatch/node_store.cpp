#include "dispatch/node_store.hpp"

#include "base/sanitizers.hpp"
#include "dispatch/node.hpp"

#include <new>
#include <utility>

namespace keel::graph {
namespace {

// Enough for the largest graph that the budget allows. The sanitizer sees a use of a dead node only
// if its memory goes back to the heap.
constexpr std::size_t most_spares = has_address_sanitizer ? 0 : 1024;

}  // namespace

NodeStore::~NodeStore() {
    while (first_spare_ != nullptr) ::operator delete(take());
}

void* NodeStore::take() {
    if (first_spare_ == nullptr) return ::operator new(sizeof(Node));
    --spare_count_;
    return std::exchange(first_spare_, first_spare_->next);
}

void NodeStore::give_back(void* memory) noexcept {
    if (spare_count_ == most_spares) {
        ::operator delete(memory);
    } else {
        first_spare_ = new (memory) Spare{first_spare_};
        ++spare_count_;
    }
}

}  // namespace keel::graph
