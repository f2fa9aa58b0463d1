#include "session/share.hpp"

#include <mutex>

namespace keel::detail {
namespace {

constinit std::mutex mutex;
constinit Share own_share;

}  // namespace

void set_process_share(const Share& share) {
    const std::lock_guard lock(mutex);
    own_share = share;
}

Share process_share() {
    const std::lock_guard lock(mutex);
    return own_share;
}

}  // namespace keel::detail
