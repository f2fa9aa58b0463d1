#pragma once

#include <keel/backend.hpp>
#include <keel/kernel.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace keel {

/// A kernel or a copy that has finished.
struct Activity {
    using Clock = std::chrono::steady_clock;

    std::string_view device{};  ///< The id of the one that did the work.
    Clock::time_point start{};
    Clock::time_point end{};

    /// Null for a copy.
    const kernels::Kernel* kernel = nullptr;
    const kernels::Arguments* arguments = nullptr;
    std::int64_t serial = 0;      ///< Tells a session's compiled kernels apart.
    Clock::duration compiling{};  ///< Spent before `start`.

    bool is_upload = false;
    std::size_t bytes_copied = 0;
};

/// Is told of all that a session's device does, by one thread at a time.
class Observer : public Interface {
public:
    /// What it throws is ignored, since the work is done.
    virtual void observe(const Activity& activity) = 0;
};

}  // namespace keel
